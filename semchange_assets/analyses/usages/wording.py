"""The usages, summed up for reading."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from semchange_assets.analyses.usages.tables import UsageSenseUses
from semchange_assets.engine.scan import Scan
from semchange_assets.report.verdicts import state_verdict

NAMED = 4
USAGE_CAVEAT = (
    "A cluster of usages may be a sense, an inflected form, a construction or a topic. The model learnt from "
    "present-day text, and the style of a period alone can set its usages apart."
)


def state_usage_change(row: Mapping[str, Any]) -> str:
    if row["apd"] is None:
        return "Its uses lie in one bin." if row["uses"] else "No use of it was found."
    shift = "" if row["shift"] is None else f", which is {row['shift']:.3f} more than within its sides"
    if shift and row["ordinary_shift"] is not None:
        shift += f" (three in four control words stay under {row['ordinary_shift']:.3f})"
    return (
        f"Its {row['uses']:,} sampled uses differ most clearly at {row['change_bin']}: their average "
        f"distance across that cut is {row['apd']:.3f}{shift}. {state_verdict(row)}"
    )


def name_sense(row: Mapping[str, Any]) -> str:
    form = f" (the form “{row['form']}”)" if row["form"] else ""
    return f"{row['sense']}{form} {', '.join(row['keywords'][:NAMED])}".strip()


def typical_usages(scan: Scan) -> pl.LazyFrame:
    """The more typical half of each sense's uses."""
    typicality = pl.col("typicality")
    return scan(UsageSenseUses).filter(typicality >= typicality.median().over("word", "sense"))
