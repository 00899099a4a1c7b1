"""A query's result as a table, CSV or JSON on standard output."""

import csv
import io
import json
import math
import sys
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import duckdb

from semchange_assets.cli.terminal import console, grid

MOST_TABLE_ROWS = 200
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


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
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(map(_as_cell, names))
        writer.writerows(map(_as_cell, row) for row in _rows(result))
        return
    sys.stdout.write("[")
    for number, row in enumerate(_rows(result)):
        record = json.dumps(
            dict(zip(names, map(_as_json, row), strict=True)), ensure_ascii=False, default=str
        )
        sys.stdout.write(f",\n{record}" if number else record)
    sys.stdout.write("]\n")


def _distinct(names: list[str]) -> list[str]:
    """A join may repeat a column's name, and a JSON object would keep only the last."""
    return [
        f"{name}_{names[:at].count(name)}" if name in names[:at] else name for at, name in enumerate(names)
    ]


def _rows(result: duckdb.DuckDBPyConnection) -> Iterator[tuple[Any, ...]]:
    while rows := result.fetchmany(10_000):
        yield from rows


def _as_cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula, unless an apostrophe leads."""
    if isinstance(value, list | dict):
        return json.dumps(_as_json(value), ensure_ascii=False, default=str)
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value


def _as_json(value: object) -> object:
    if isinstance(value, Decimal | float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, dict):
        return {str(key): _as_json(item) for key, item in value.items()}
    return [_as_json(item) for item in value] if isinstance(value, list | tuple) else value
