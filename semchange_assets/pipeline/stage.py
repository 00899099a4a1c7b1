"""A stage: what it makes, what it reads, and everything else that its result depends on."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from semchange_assets.warehouse.table import Table

if TYPE_CHECKING:
    from semchange_assets.pipeline.build import Build
    from semchange_assets.warehouse.file_hashes import FileHashes


@dataclass(frozen=True, eq=False, kw_only=True)
class Stage:
    makes: tuple[type[Table], ...]
    reads: tuple[type[Table], ...] = ()
    build: "Callable[[Build], None]"
    version: str  # raise it whenever the same inputs would give another result
    group: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    per_bin: bool = False
    study: str | None = None
    observe: "Callable[[FileHashes], dict[str, str]] | None" = None  # hashes of inputs outside the store
    cautions: Mapping[str, str] = field(default_factory=dict)  # warning checks, and what each asks
    shows_warnings: bool = False  # those of its inputs, which can change while their rows do not
    built_by_dbt: bool = False

    @property
    def key(self) -> str:
        return "/".join(self.asset_path(self.makes[0]))

    def asset_path(self, table: type[Table]) -> list[str]:
        return [self.study, table.table_name()] if self.study else [table.table_name()]
