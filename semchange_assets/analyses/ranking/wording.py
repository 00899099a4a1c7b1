"""The ranking, summed up for reading."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from semchange_assets.analyses.ranking.tables import WordChange
from semchange_assets.engine.scan import Scan
from semchange_assets.inference.verdicts import (
    CHANGED,
    GENRE,
    NO_EVIDENCE,
    TOO_LITTLE_DATA,
)
from semchange_assets.report.verdicts import state_word_verdict

NAMED = 4
RANKING_CAVEAT = (
    "What looks like a change of sense may be one of topic or spelling. Read "
    "the sentences. They are the uses that differ most, and not a random sample."
)


def labelled(scan: Scan) -> pl.LazyFrame:
    """`word_change` with a `label`, which has the class where a lemma is ranked in several."""
    with_class = pl.when(pl.len().over("word") > 1).then(pl.format("{}/{}", "word", "pos"))
    return scan(WordChange).with_columns(label=with_class.otherwise("word")).sort("rank")


def count_verdicts(scan: Scan) -> str:
    counts = dict(scan(WordChange).group_by("verdict").len().collect().iter_rows())
    total = sum(counts.values())
    if not total or TOO_LITTLE_DATA in counts:
        return f"{total:,} words are ranked, and none could be tested"
    genre = f", and {counts[GENRE]:,} more cannot be told from a change of genre" if GENRE in counts else ""
    return f"{counts.get(CHANGED, 0):,} of {total:,} ranked words changed beyond chance and drift{genre}"


def lead_word_change(row: Mapping[str, Any]) -> str:
    """The verdict, and what the movement consists of."""
    if row["verdict"] == NO_EVIDENCE:
        return state_word_verdict(row)
    before, after = (", ".join(row[side][:NAMED]) for side in ("neighbours_before", "neighbours_after"))
    what = f"it is used like {before}, and later like {after}"
    if row["pattern"]:
        phrase = " ".join(
            row["word"].partition("/")[0] if part == "_" else part for part in row["pattern"].split()
        )
        what = f"“{phrase}” goes from {row['share_before']:.0%} to {row['share_after']:.0%} of its uses"
    return f"{state_word_verdict(row)} That looks like a matter of {row['kind']}: {what}."


def state_word_change(row: Mapping[str, Any]) -> str:
    figures = {"adjusted p": row["p_adjusted"], "within genres, p": row["p_within_genre"]}
    tests = "".join(f"; {name} = {p:.2g}" for name, p in figures.items() if p is not None)
    return f"{lead_word_change(row)} (Score {row['score']:.1f}{tests}.)"
