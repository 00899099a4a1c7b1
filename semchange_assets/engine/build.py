"""What a stage is handed while it builds one step: its inputs, and places for its results."""

import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import polars as pl

from semchange_assets.engine.records import Fingerprint, Record, Shard, Step
from semchange_assets.engine.scan import Scan, scan_files
from semchange_assets.engine.shards import Batch, find_shard, write_shard
from semchange_assets.engine.stage import Stage
from semchange_assets.engine.table import Table
from semchange_assets.engine.workers import Workers
from semchange_assets.project.hashing import hash_value


class Piece(NamedTuple):
    """One shard's file of a table."""

    path: Path
    hash: str


class ShardJob(NamedTuple):
    inputs: object  # all that decides the shard's content, besides the stage's version
    compute: Callable[[], Iterable[Batch]]  # pure, and able to be sent to another process


@dataclass(frozen=True)
class Services:
    """What the runner lends to a step."""

    workers: Workers
    progress: Callable[[float], None] = lambda share: None


class _Inputs(dict[type[Table], Sequence[Path]]):
    def __missing__(self, table: type[Table]) -> NoReturn:
        raise LookupError(
            f"the stage does not declare that it reads {table.table_name()}; add it to its `reads`"
        )


class Declared(dict[str, Any]):
    """A stage's settings, as keys and as attributes."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"the stage does not declare the setting {name}; add it to its `settings`")
        return self[name]


@dataclass
class Build:
    stage: Stage
    step: Step
    fingerprint: Fingerprint
    inputs: Mapping[type[Table], Sequence[Record]]
    sources: Mapping[str, Any]
    failures: Mapping[str, str]  # the stages that it does without, and why each failed
    services: Services
    folder_of: Callable[[Step], Path]
    scratch: Path  # emptied before each try
    shards: list[Shard] = field(default_factory=list)
    bin_hashes: dict[str, str] | None = None
    notes: list[str] = field(default_factory=list)
    cautions: dict[str, str] = field(default_factory=dict)

    @cached_property
    def settings(self) -> Declared:
        return Declared(self.fingerprint.settings)

    def pieces(self, table: type[Table], kept_with: type[Table] | None = None) -> list[Piece]:
        """The input's files. `kept_with` names the input whose shards hold a table that is not published."""
        name = table.table_name()
        return [
            Piece(shard.path(self.folder_of(record.step), name), shard.files[name].hash)
            for record in self.inputs[kept_with or table]
            for shard in record.shards
            if name in shard.files
        ]

    @cached_property
    def scan(self) -> Scan:
        """Of its inputs. It can be sent to a worker."""
        return Scan(
            _Inputs({table: [each.path for each in self.pieces(table)] for table in self.inputs}),
            self.step.bin,
        )

    def scan_kept(self, table: type[Table], kept_with: type[Table]) -> pl.LazyFrame:
        return scan_files([piece.path for piece in self.pieces(table, kept_with)], table)

    def read(self, table: type[Table], *columns: str) -> pl.DataFrame:
        return self.scan(table).select(columns or pl.all()).collect()

    def scan_shards(self, table: type[Table], shards: Iterable[Shard] | None = None) -> pl.LazyFrame:
        """What this step has written so far."""
        name, folder = table.table_name(), self.folder_of(self.step)
        chosen = self.shards if shards is None else shards
        return scan_files([each.path(folder, name) for each in chosen if name in each.files], table)

    def earlier(self, table: type[Table]) -> Scan:
        """The undamaged rows that this step has stored before, to reuse any that would come out the same."""
        folder, name = self.folder_of(self.step), table.table_name()
        paths = (path for path in sorted(folder.glob(f"*/{name}.parquet")) if find_shard(path.parent))
        return Scan({table: [path for path in paths if not path.parent.name.startswith("unfinished")]})

    def compute(
        self, jobs: Sequence[ShardJob], here: bool = False, among_studies: bool = False
    ) -> list[Shard]:
        """A shard for each job, in order. Those that are already finished are not computed again.

        With `here`, they run in this process, for work that needs a large model or a GPU. With
        `among_studies`, a shard that this stage has made for another study serves too.
        """
        folder = self.folder_of(self.step)
        names = [hash_value(self.stage.version, self.stage.schemas, job.inputs) for job in jobs]
        for name in names if among_studies else ():
            self._borrow(folder / name)
        done = {name: shard for name in names if (shard := find_shard(folder / name))}
        tasks = [
            partial(_compute_shard, folder / name, job.compute)
            for name, job in dict(zip(names, jobs, strict=True)).items()
            if name not in done
        ]
        for shard in (task() for task in tasks) if here else self.services.workers.map(tasks):
            done[shard.name] = shard
            self.services.progress(len(done) / len(names))
        self.shards += (done[name] for name in names)
        return [done[name] for name in names]

    def _borrow(self, wanted: Path) -> None:
        pattern = f"*.{self.stage.makes[0].table_name()}/{wanted.parent.name}/{wanted.name}"
        for other in wanted.parents[2].glob(pattern):
            if not find_shard(wanted) and find_shard(other):
                with suppress(OSError):  # its own study may be deleting it; half a copy is no shard
                    shutil.copytree(other, wanted, dirs_exist_ok=True)

    def write(self, table: type[Table], frame: pl.DataFrame) -> None:
        """Add a whole result, filling in the step's study and bin."""
        own: dict[str, Any] = {"study": self.stage.study, "bin": self.step.bin}
        frame = frame.with_columns(**{name: pl.lit(value) for name, value in own.items() if value})
        name = hash_value(self.fingerprint.digest(), table.table_name())
        self.shards.append(write_shard(self.folder_of(self.step) / name, [(table, frame)]))

    def note(self, message: str) -> None:
        """Say why a result is empty or smaller than expected."""
        self.notes.append(message)

    def caution(self, check: str, message: str) -> None:
        """Fail one of the stage's warning checks."""
        assert check in self.stage.cautions
        self.cautions[check] = f"{self.cautions.get(check, '')} {message}".strip()


def _compute_shard(folder: Path, compute: Callable[[], Iterable[Batch]]) -> Shard:
    return write_shard(folder, compute())
