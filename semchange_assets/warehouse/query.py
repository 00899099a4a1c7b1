"""Read-only SQL over a project's tables, for the command and for notebooks."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from semchange_assets.project.errors import SettingsError
from semchange_assets.project.folder import DATA_FOLDER
from semchange_assets.warehouse.catalog import open_catalog
from semchange_assets.warehouse.store import Store

if TYPE_CHECKING:
    import pandas as pd

_READING = (duckdb.StatementType.SELECT, duckdb.StatementType.EXPLAIN)


@dataclass(frozen=True)
class ProjectTables:
    """A project's published tables. No connection stays open, so a notebook never holds up a run."""

    root: Path

    def sql(self, query: str, parameters: Sequence[object] = ()) -> "pd.DataFrame":
        """The query's result as a pandas data frame. `parameters` fill its `?` marks."""
        with self.execute(query, parameters) as result:
            return result.df()

    @contextmanager
    def execute(self, query: str, parameters: Sequence[object] = ()) -> Iterator[duckdb.DuckDBPyConnection]:
        with open_catalog(Store(self.root / DATA_FOLDER)) as connection:
            try:
                _require_reading(connection, query)
                yield connection.execute(query, parameters or None)
            except duckdb.Error as error:
                raise SettingsError(
                    f"{error}\n`show tables` lists the tables, and `describe NAME` a table's columns."
                ) from None


def _require_reading(connection: duckdb.DuckDBPyConnection, query: str) -> None:
    kinds = [statement.type for statement in connection.extract_statements(query)]
    # DuckDB expands a PIVOT into several statements.
    is_pivot = kinds == [duckdb.StatementType.MULTI] and re.match(
        r"\s*(pivot|from|select|with)\b", query, re.IGNORECASE
    )
    if not is_pivot and (not kinds or set(kinds) - set(_READING)):
        raise SettingsError("The tables are read-only. Give a query, such as: select * from documents")
