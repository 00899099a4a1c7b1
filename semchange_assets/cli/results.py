"""A query's result as a table, CSV or JSON on standard output."""

import io
import json
import sys
from collections.abc import Iterator
from typing import Any

import duckdb

from semchange_assets.engine.exports import as_json, write_csv
from semchange_assets.report.terminal import console, grid

MOST_TABLE_ROWS = 200


def print_result(result: duckdb.DuckDBPyConnection, style: str) -> None:
    names = _distinct([column[0] for column in result.description])
    if style == "table":
        rows = result.fetchmany(MOST_TABLE_ROWS + 1)
        console().print(grid(names, rows[:MOST_TABLE_ROWS]))
        if len(rows) > MOST_TABLE_ROWS:
            console(stderr=True).print(f"The first {MOST_TABLE_ROWS} rows are shown. --format csv gives all.")
        return
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    if style == "csv":
        write_csv(sys.stdout, names, fetch_rows(result))
        return
    sys.stdout.write("[")
    for number, row in enumerate(fetch_rows(result)):
        record = json.dumps(dict(zip(names, map(as_json, row), strict=True)), ensure_ascii=False, default=str)
        sys.stdout.write(f",\n{record}" if number else record)
    sys.stdout.write("]\n")


def _distinct(names: list[str]) -> list[str]:
    """A join may repeat a column's name, and a JSON object would keep only the last."""
    return [
        f"{name}_{names[:at].count(name)}" if name in names[:at] else name for at, name in enumerate(names)
    ]


def fetch_rows(result: duckdb.DuckDBPyConnection) -> Iterator[tuple[Any, ...]]:
    while rows := result.fetchmany(10_000):
        yield from rows
