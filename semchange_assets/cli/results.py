"""A query's result as a table, CSV or JSON on standard output."""

import io
import json
import sys
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

from semchange_assets.engine.exports import as_json, write_csv
from semchange_assets.report.terminal import console, grid

if TYPE_CHECKING:
    import duckdb
    import polars as pl

MOST_TABLE_ROWS = 200


def print_result(result: "duckdb.DuckDBPyConnection", style: str) -> None:
    _print_rows(_distinct([column[0] for column in result.description]), fetch_rows(result), style)


def print_frame(frame: "pl.DataFrame", style: str) -> None:
    _print_rows(frame.columns, frame.iter_rows(), style)


def _print_rows(names: list[str], every: Iterator[tuple[Any, ...]], style: str) -> None:
    if style == "table":
        rows = list(islice(every, MOST_TABLE_ROWS + 1))
        console().print(grid(names, rows[:MOST_TABLE_ROWS]))
        if len(rows) > MOST_TABLE_ROWS:
            console(stderr=True).print(f"The first {MOST_TABLE_ROWS} rows are shown. --format csv gives all.")
        return
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    if style == "csv":
        write_csv(sys.stdout, names, every)
        return
    sys.stdout.write("[")
    for number, row in enumerate(every):
        record = json.dumps(dict(zip(names, map(as_json, row), strict=True)), ensure_ascii=False, default=str)
        sys.stdout.write(f",\n{record}" if number else record)
    sys.stdout.write("]\n")


def _distinct(names: list[str]) -> list[str]:
    """A join may repeat a column's name, and a JSON object would keep only the last."""
    return [
        f"{name}_{names[:at].count(name)}" if name in names[:at] else name for at, name in enumerate(names)
    ]


def fetch_rows(result: "duckdb.DuckDBPyConnection") -> Iterator[tuple[Any, ...]]:
    while rows := result.fetchmany(10_000):
        yield from rows
