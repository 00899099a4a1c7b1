"""Reading stored tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import polars as pl

from semchange_assets.engine.store import Store
from semchange_assets.engine.table import Table


def scan_files(paths: Sequence[Path], table: type[Table]) -> pl.LazyFrame:
    if not paths:
        return table.frame().lazy()
    return pl.scan_parquet(list(paths), glob=False, hive_partitioning=False)


@dataclass(frozen=True)
class Scan:
    """Called with a table, it gives that table's rows."""

    paths: Mapping[type[Table], Sequence[Path]]
    bin: str | None = None
    stand_ins: Mapping[type[Table], pl.LazyFrame] = field(default_factory=dict)

    def __call__(self, table: type[Table]) -> pl.LazyFrame:
        rows = self.stand_ins[table] if table in self.stand_ins else scan_files(self.paths[table], table)
        return rows.filter(bin=self.bin) if self.bin and "bin" in table.polars_schema() else rows

    def with_rows(self, tables: Mapping[type[Table], pl.LazyFrame]) -> "Scan":
        return replace(self, stand_ins={**self.stand_ins, **tables})


def last_published(store: Store, stage: str, table: type[Table]) -> pl.LazyFrame:
    """Even if it is stale."""
    records = store.whole_records(stage)
    return scan_files([path for record in records for path in store.files(record, table.table_name())], table)
