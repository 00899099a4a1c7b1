"""A year typed into a cell that is formatted as a date. The sheet takes 1850 for its 1,850th day, in 1905."""

import io
import re
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from datetime import date

from semchange_assets.corpus.dates import LATEST_YEAR, years_of

EARLIEST_YEAR = 1000
NEARBY_DAYS = 5 * 365


def years_shown_as_days(column: Sequence[object], workbook: bytes) -> dict[int, str]:
    """The reason to doubt each such cell, by its row's number.

    They pass for true days only in a column that has no other kind of date, and days just before or after.
    """
    epoch = _day_zero(workbook).toordinal()
    serials = {row: cell.toordinal() - epoch for row, cell in enumerate(column, 1) if isinstance(cell, date)}
    doubted = {row: serial for row, serial in serials.items() if EARLIEST_YEAR <= serial <= LATEST_YEAR}
    has_neighbours = any(serials[row] <= LATEST_YEAR + NEARBY_DAYS for row in serials.keys() - doubted.keys())
    if has_neighbours and not years_of(str(cell) for cell in column if not isinstance(cell, date)):
        return {}
    return {
        row: f"the date in row {row}, {date.fromordinal(epoch + serial)}, may be the year {serial} in a cell "
        "that is formatted as a date; format the cell as a number, or write the day as text"
        for row, serial in doubted.items()
    }


def _day_zero(workbook: bytes) -> date:
    with suppress(zipfile.BadZipFile, KeyError), zipfile.ZipFile(io.BytesIO(workbook)) as parts:
        if re.search(rb'date1904="(1|true)"', parts.read("xl/workbook.xml")):  # as older Macs count
            return date(1904, 1, 1)
    return date(1899, 12, 30)
