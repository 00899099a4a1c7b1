"""The frames that a notebook hands over."""

from typing import Any

import polars as pl


def as_polars(frame: Any, name: str, *columns: str) -> pl.DataFrame:
    """A pandas or polars frame, which must have these columns."""
    rows = pl.DataFrame(frame)
    if missing := [column for column in columns if column not in rows.columns]:
        raise ValueError(f"{name} lacks the column {', '.join(missing)}. It has {', '.join(rows.columns)}.")
    return rows
