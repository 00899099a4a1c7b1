"""Rows as CSV and as Excel sheets, in which text stays text."""

import csv
import json
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any, TextIO

from semchange_assets.project.errors import SemchangeError, SettingsError

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_csv(file: TextIO, names: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A spreadsheet would run text that starts like a formula, unless an apostrophe leads."""

    def guarded(value: object) -> object:
        return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else _flat(value)

    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(guarded, names))
    writer.writerows(map(guarded, row) for row in rows)


def unguarded(cell: str) -> str:
    """The text that `write_csv` was given."""
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA_STARTS) else cell


@contextmanager
def new_workbook(path: Path) -> Iterator[Any]:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    try:
        with Workbook(path, {"constant_memory": True, "nan_inf_to_errors": True}) as workbook:
            yield workbook
    except FileCreateError as error:
        raise SemchangeError(f"The workbook could not be written: {error}") from None


def fill_sheet(
    sheet: Any, names: Sequence[str], rows: Iterable[Sequence[object]], header: Any = None
) -> None:
    for place, name in enumerate(names):
        sheet.write_string(0, place, name, header)
    number = 0
    for number, row in enumerate(rows, start=1):
        for place, value in enumerate(map(_flat, row)):
            is_plain = value is None or isinstance(value, int | float)
            failed = (
                sheet.write(number, place, value)
                if is_plain
                else sheet.write_string(number, place, str(value))
            )
            if failed:
                raise SettingsError(
                    f"Row {number:,} is more than an Excel sheet can hold. Use .csv or .parquet."
                )
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, number, len(names) - 1)


def _flat(value: object) -> object:
    return (
        json.dumps(as_json(value), ensure_ascii=False, default=str)
        if isinstance(value, list | dict)
        else value
    )


def as_json(value: object) -> object:
    if isinstance(value, Decimal | float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, dict):
        return {str(key): as_json(item) for key, item in value.items()}
    return [as_json(item) for item in value] if isinstance(value, list | tuple) else value
