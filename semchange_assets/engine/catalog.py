"""`data/semchange.duckdb`: a read-only file of views over the published shards."""

import glob
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from semchange_assets.engine.records import Record
from semchange_assets.engine.store import Store
from semchange_assets.project.durable import move_into_place, remove, set_writable
from semchange_assets.project.hashing import hash_value

if TYPE_CHECKING:
    from semchange_assets.engine.table import Table

CATALOG_FILE = "semchange.duckdb"
OLDEST_CLIENT = "v1.0.0"  # R and DBeaver may have a DuckDB that is older than ours

Tables = Callable[
    [], "Sequence[type[Table]]"
]  # asked only on rebuilding, since their modules are slow to import


def connect(database: Path | str = ":memory:", **settings: str) -> duckdb.DuckDBPyConnection:
    return duckdb.connect(database, config={"autoinstall_known_extensions": False, **settings})


def _literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def column_types(table: "type[Table]") -> dict[str, str]:
    """The table's columns with their types as DuckDB names them."""
    relation = duckdb.from_arrow(table.frame().to_arrow())
    return dict(zip(relation.columns, map(str, relation.types), strict=True))


def create_view(
    connection: duckdb.DuckDBPyConnection, name: str, files: Sequence[Path], table: "type[Table] | None"
) -> None:
    if files:
        paths = ", ".join(_literal(glob.escape(str(path))) for path in files)
        # By name, since after an upgrade bins may differ in their columns until all are rebuilt.
        source = f"from read_parquet([{paths}], hive_partitioning = false, union_by_name = true)"
    else:
        assert table
        columns = column_types(table).items()
        source = "select " + ", ".join(f'null::{kind} as "{own}"' for own, kind in columns) + " where false"
    connection.execute(f'create view "{name}" as {source}')


def open_catalog(store: Store, tables: Tables) -> duckdb.DuckDBPyConnection:
    """A read-only connection to what is published now."""
    with suppress(OSError):  # a full or read-only disk must not keep anyone from reading
        if refresh_catalog(store, tables):
            return _attach(store.data / CATALOG_FILE)
    connection = connect()
    _create_views(connection, store, list(store.records().values()), tables)
    return connection


def refresh_catalog(store: Store, tables: Tables) -> bool:
    """Rebuild the catalog if anything was published or withdrawn, or the project has moved.

    False if another program has it open, as on Windows that keeps it from being replaced.
    """
    path = store.data / CATALOG_FILE
    with store.lock("catalog"):
        records = list(store.records().values())
        published = [(record.step, record.published_at) for record in records]
        state = hash_value(str(store.data), published, OLDEST_CLIENT)
        try:
            if _recorded_state(path) != state:
                _rebuild(store, records, state, tables)
        except duckdb.Error as error:
            raise OSError(f"{path} could not be written ({error})") from None
        except PermissionError:
            return False
    return True


def _attach(path: Path) -> duckdb.DuckDBPyConnection:
    # Opening the file itself would share a process-wide instance, which goes on showing the old catalog.
    connection = connect()
    connection.execute(f"attach {_literal(path)} as semchange (read_only); use semchange")
    return connection


def _recorded_state(path: Path) -> str | None:
    try:
        with _attach(path) as connection:
            return connection.execute("select state from store.origin").fetchall()[0][0]
    except duckdb.Error:  # missing, damaged, or held by a writer: all mended by a new file
        return None


def _rebuild(store: Store, records: list[Record], state: str, tables: Tables) -> None:
    path, staging = store.data / CATALOG_FILE, store.data / "unfinished.duckdb"
    remove(staging)
    remove(staging.with_suffix(".duckdb.wal"))
    with connect(staging, storage_compatibility_version=OLDEST_CLIENT) as connection:
        connection.execute("begin")
        _create_views(connection, store, records, tables)
        connection.execute("create schema store")
        connection.execute(f"create view store.origin as select {_literal(store.data)} root, '{state}' state")
        connection.execute("commit")
    remove(path.with_suffix(".duckdb.wal"))  # a notebook's log would be replayed onto the new file
    try:
        set_writable(path, True)  # Windows will not replace a read-only file
        move_into_place(staging, path)
    finally:
        set_writable(path, False)
        remove(staging)


def _create_views(
    connection: duckdb.DuckDBPyConnection, store: Store, records: list[Record], tables: Tables
) -> None:
    """Also of what is published by code that is gone, or cannot be loaded now."""
    whole = [record for record in records if store.is_whole(record)]
    known = {table.table_name(): table for table in tables()}
    summaries = {record.stage.rpartition("/")[2]: "" for record in whole}  # older records list no tables
    summaries |= {name: summary for record in whole for name, summary in record.tables.items()}
    for name, summary in (summaries | {name: table.summary() for name, table in known.items()}).items():
        files = [file for record in whole for file in store.files(record, name)]
        if files or (name in known and known[name].columns()):
            create_view(connection, name, files, known.get(name))
            connection.execute(f'comment on view "{name}" is {_literal(summary)}')
    _create_notes(connection, whole)


def _create_notes(connection: duckdb.DuckDBPyConnection, records: Iterable[Record]) -> None:
    connection.execute("create table notes (stage text, bin text, kind text, message text)")
    rows = [
        f"({_literal(record.stage)}, {_literal(record.bin) if record.bin else 'null'}, '{kind}', "
        f"{_literal(message)})"
        for record in records
        for kind, messages in (("note", record.notes), ("warning", record.cautions.values()))
        for message in messages
    ]
    if rows:
        connection.execute(f"insert into notes values {', '.join(rows)}")
