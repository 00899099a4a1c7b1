"""Columns that mean the same in every table."""

from typing import Any

from semchange_assets.engine.table import column

BIN_PATTERN = r"^\d{4}-\d{4}$"
FINITE: dict[str, Any] = {"gt": float("-inf"), "lt": float("inf")}
SHARE: dict[str, Any] = {"nullable": True, "ge": 0, "le": 1}
NOT_EMPTY: dict[str, Any] = {"str_length": {"min_value": 1}}


def bin_column(description: str = "The time bin, such as 1700-1749.", **checks: Any) -> Any:
    return column(description, str_matches=BIN_PATTERN, **checks)


def doc_column() -> Any:
    return column("The text, as in `documents`.")


def study_column() -> Any:
    return column("The study's name in the settings.")
