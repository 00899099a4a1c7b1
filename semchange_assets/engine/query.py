"""Read-only SQL over a project's tables, for the command and for notebooks."""

import glob
import os
import re
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from semchange_assets.engine.catalog import open_catalog
from semchange_assets.engine.store import Store
from semchange_assets.project.errors import SettingsError
from semchange_assets.project.folder import DATA_FOLDER

if TYPE_CHECKING:
    import pandas as pd

    from semchange_assets.engine.pipeline import Pipeline
    from semchange_assets.engine.table import Table

_READ_ONLY = "The tables are read-only. Give one query, such as: select * from documents"
_QUOTED = re.compile(r"'((?:[^']|'')+)'" + r'|"([^"]+)"')
_EXPLAIN = re.compile(r"\s*explain(?:\s+analy[sz]e\b|\s*\((?:analy[sz]e|format)\b[^()]*\))?", re.IGNORECASE)


class StaleWarning(UserWarning):
    """A query has read a table that `semchange run` would change."""


class ProjectTables(ABC):
    """A project's published tables. No connection stays open, so a notebook never holds up a run."""

    def __init__(self, root: Path) -> None:
        self.root = root

    @abstractmethod
    def lineage(self) -> "Pipeline": ...

    @abstractmethod
    def known_tables(self) -> "Sequence[type[Table]]": ...

    def sql(self, query: str, parameters: Sequence[object] = ()) -> "pd.DataFrame":
        """The query's result as a pandas data frame. `parameters` fill its `?` marks."""
        with self.execute(query, parameters) as result:
            frame = result.df()
        if warning := self.stale_warning(query):
            warnings.warn(warning, StaleWarning, stacklevel=2)
        return frame

    def stale_warning(self, query: str) -> str | None:
        """About the tables that the query names."""
        with open_catalog(Store(self.root / DATA_FOLDER), self.known_tables) as connection:
            views = connection.execute(
                "select lower(view_name) from duckdb_views where not internal"
            ).fetchall()
        if not (named := {name for (name,) in views} & set(re.findall(r"\w+", query.lower()))):
            return None
        from semchange_assets.engine.staleness import stale_warning  # slow to import

        return stale_warning(self.lineage, named)

    @contextmanager
    def execute(self, query: str, parameters: Sequence[object] = ()) -> Iterator[duckdb.DuckDBPyConnection]:
        store = Store(self.root / DATA_FOLDER)
        with open_catalog(store, self.known_tables) as connection:
            try:
                _close_other_files(connection, store, query, parameters)
                _require_a_query(connection, query, parameters)
                yield connection.execute(query, parameters or None)
            except duckdb.PermissionException as error:
                raise SettingsError(f"{error}\n{_READ_ONLY}") from None
            except duckdb.Error as error:
                raise SettingsError(
                    f"{error}\n`show tables` lists the tables, and `describe NAME` a table's columns."
                ) from None


def _close_other_files(
    connection: duckdb.DuckDBPyConnection, store: Store, query: str, parameters: Sequence[object]
) -> None:
    """All but the store's, and those of the researcher's own that the query names."""
    quoted = [text.replace("''", "'") or name for text, name in _QUOTED.findall(query)]
    own = []
    for name in (*quoted, *parameters):
        if isinstance(name, str) and re.search(r"\.\w+$", name):
            matches = glob.glob(os.path.expanduser(name), recursive=True)  # noqa: PTH111, PTH207
            own += [name, *matches] if matches else []
    folder = str(store.data / "store")
    connection.execute("set allowed_directories = ?", [[folder, glob.escape(folder)]])
    connection.execute("set allowed_paths = ?", [own])
    connection.execute("set enable_external_access = false")


def _require_a_query(connection: duckdb.DuckDBPyConnection, query: str, parameters: Sequence[object]) -> None:
    """DuckDB binds nothing that writes as a subquery."""
    connection.extract_statements(query)  # a slip in the syntax is reported as such
    inner = query[found.end() :] if (found := _EXPLAIN.match(query)) else query
    tokens = [at for at, kind in duckdb.tokenize(inner) if kind.name != "comment"]
    while tokens and inner.encode()[tokens[-1] : tokens[-1] + 1] == b";":
        inner = inner.encode()[: tokens.pop()].decode()
    try:
        connection.execute(f"describe from ({inner}\n)", parameters or None)
    except duckdb.ParserException:
        raise SettingsError(_READ_ONLY) from None
    except duckdb.BinderException as error:
        if "must be at the top level" in str(error):
            raise SettingsError(_READ_ONLY) from None
        raise
