"""The ranking and the usages, summed up for reading."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from semchange_assets.warehouse.table import Scan
from semchange_assets.warehouse.tables.discovery import WordChange
from semchange_assets.warehouse.tables.usages import UsageSenseUses

NAMED = 4
RANKING_CAVEAT = (
    "The ranking shows change in how a word is used, which may be its sense, its grammar or its topic. Read "
    "the sentences. They are the uses that differ most, and not a random sample."
)
USAGE_CAVEAT = (
    "A cluster of usages may be a sense, an inflected form, a construction or a topic. The model learnt from "
    "present-day text, and the style of a period alone can set its usages apart."
)
_VERDICTS = {
    "changed": "That is beyond chance",
    "genre": "That is beyond chance, but cannot be told from a change of genre",
    "no_evidence": "That is within chance",
    "too_little_data": "There are too few authors for a test",
}


def _verdict(row: Mapping[str, Any]) -> str:
    if row["verdict"] == "drift":
        return "That is beyond chance, but cannot be told from the drift of the language as a whole."
    within = "within genres, " if row["verdict"] == "genre" else ""
    p = "" if row["p_adjusted"] is None else f" ({within}adjusted p = {row['p_adjusted']:.2g})"
    return f"{_VERDICTS[row['verdict']]}{p}."


def count_verdicts(scan: Scan) -> str:
    counts = dict(scan(WordChange).group_by("verdict").len().collect().iter_rows())
    total = sum(counts.values())
    if not total or "too_little_data" in counts:
        return f"{total:,} words are ranked, and none could be tested"
    genre = (
        f", and {counts['genre']:,} more cannot be told from a change of genre" if "genre" in counts else ""
    )
    return f"{counts.get('changed', 0):,} of {total:,} ranked words changed beyond chance{genre}"


def state_word_change(row: Mapping[str, Any]) -> str:
    before, after = (", ".join(row[side][:NAMED]) for side in ("neighbours_before", "neighbours_after"))
    return (
        f"It moves most at {row['change_bin']}, {row['score']:.1f} times as far as with shuffled dates. "
        f"{_verdict(row)} Nearest words before: {before}; after: {after}."
    )


def state_usage_change(row: Mapping[str, Any]) -> str:
    if row["apd"] is None:
        return "Its uses lie in one bin." if row["uses"] else "No use of it was found."
    shift = "" if row["shift"] is None else f", which is {row['shift']:.3f} more than within its sides"
    if shift and row["ordinary_shift"] is not None:
        shift += f" (three in four control words stay under {row['ordinary_shift']:.3f})"
    return (
        f"Its {row['uses']:,} sampled uses differ most clearly at {row['change_bin']}: their average "
        f"distance across that cut is {row['apd']:.3f}{shift}. {_verdict(row)}"
    )


def name_sense(row: Mapping[str, Any]) -> str:
    form = f" (the form “{row['form']}”)" if row["form"] else ""
    return f"{row['sense']}{form} {', '.join(row['keywords'][:NAMED])}".strip()


def typical_usages(scan: Scan) -> pl.LazyFrame:
    """The more typical half of each sense's uses."""
    typicality = pl.col("typicality")
    return scan(UsageSenseUses).filter(typicality >= typicality.median().over("word", "sense"))
