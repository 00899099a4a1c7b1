"""The ranking, summed up for reading."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from semchange_assets.analyses.ranking.tables import WordChange
from semchange_assets.engine.scan import Scan
from semchange_assets.inference.verdicts import (
    CHANGED,
    GENRE,
    TOO_LITTLE_DATA,
    state_verdict,
)

NAMED = 4
RANKING_CAVEAT = (
    "The ranking shows change in how a word is used, which may be its sense, its grammar or its topic. Read "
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
    before, after = (", ".join(row[side][:NAMED]) for side in ("neighbours_before", "neighbours_after"))
    return f"It is used like {before} until {int(row['change_bin'][:4])}, and then like {after}."


def state_word_change(row: Mapping[str, Any]) -> str:
    before, after = (", ".join(row[side][:NAMED]) for side in ("neighbours_before", "neighbours_after"))
    return (
        f"It moves most at {row['change_bin']}, {row['score']:.1f} times as far as with shuffled dates. "
        f"{state_verdict(row)} Nearest words before: {before}; after: {after}."
    )
