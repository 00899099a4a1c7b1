"""A stage: what it makes, what it reads, and everything else that its result depends on."""

import inspect
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from semchange_assets.engine.file_hashes import FileHashes
from semchange_assets.engine.table import Table
from semchange_assets.project.errors import SemchangeError, SettingsError
from semchange_assets.project.hashing import hash_value


class Source(NamedTuple):
    """An input from outside the store, as it is now."""

    hash: str
    value: Any  # what the stage finds in `build.sources`


Observe = Callable[[FileHashes], Source]  # raises SettingsError if the source cannot be used


def file_source(path: Path, advice: str = "Put it there, or correct the settings.") -> Observe:
    def observe(hashes: FileHashes) -> Source:
        if not path.is_file():
            raise SettingsError(f"There is no file {path}. {advice}")
        return Source(hashes.of(path), path)

    return observe


def refusal(message: str) -> Observe:
    """For a stage that cannot be built as it stands, and should hold up no other."""

    def observe(hashes: FileHashes) -> Source:
        raise SemchangeError(message)

    return observe


@dataclass(frozen=True, eq=False, kw_only=True)
class Stage:
    """`build` is handed `reads`, `settings` and `sources`, and nothing else. All are in the fingerprint."""

    makes: tuple[type[Table], ...]
    build: Callable[[Any], None]  # is handed a `Build`
    reads: tuple[type[Table], ...] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)
    sources: Mapping[str, Observe] = field(default_factory=dict)
    version: str = "1"  # raise it whenever the same inputs would give another result
    keeps: tuple[type[Table], ...] = ()  # stored beside what it makes, and no assets
    per_bin: bool = False
    study: str | None = None
    group: str = ""  # in the UI; by default its analysis's name
    cautions: Mapping[str, str] = field(default_factory=dict)  # warning checks, and what each asks
    shows_warnings: bool = False  # those of its inputs, which can change while their rows do not
    follows_its_inputs: bool = False  # built unasked, by any run that builds all that it reads
    can_do_without: Collection[str] = ()  # stages whose failure it reports, and does not wait on
    compile: Callable[[], object] | None = None  # fills a cache on disk, so it may be called ahead, elsewhere
    module: str | None = None  # the user's, if it is theirs

    def __post_init__(self) -> None:
        if not inspect.isfunction(self.build) or self.build.__closure__:
            raise TypeError(
                "a stage's `build` must be a plain function, so that no input can pass it unseen; give it "
                "what it needs through `settings`, `sources` and `reads`"
            )

    @cached_property
    def key(self) -> str:
        return "/".join(self.asset_path(self.makes[0]))

    @cached_property
    def schemas(self) -> str:
        tables = {
            table.table_name(): [(each.name, str(each.type), each.nullable) for each in table.columns()]
            for table in (*self.makes, *self.keeps)
        }
        return hash_value(tables)

    def asset_path(self, table: type[Table]) -> list[str]:
        return [self.study, table.table_name()] if self.study else [table.table_name()]
