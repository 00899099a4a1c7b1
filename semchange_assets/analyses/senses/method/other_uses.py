"""Is a change of company one of sense? Then the word's uses outside lists move the same way."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
from scipy.stats import ttest_ind_from_stats

from semchange_assets.analyses.senses.method.confirmation import FEWEST_AUTHORS
from semchange_assets.analyses.senses.method.events import RISES
from semchange_assets.analyses.senses.method.term_vectors import TermVectors
from semchange_assets.inference.significance import ALPHA, benjamini_hochberg
from semchange_assets.vectors.geometry import unit
from semchange_assets.vectors.ordinary import centres_of, numbered

MOST_ALIKE = 0.5  # the cosine of the event's terms with the word's company on the other side
LEAST_SHIFT = 0.09  # a new topic moves the other uses a little too
_SAME = "the terms are like the word's company on the other side"
_UNMOVED = "the word's other uses do not move with it"
_TOO_RARE = "`use_vectors` has too few uses of its terms, or of the word outside lists on each side"
_PLACE = ["doc_id", "position"]


def _with_sides(events: pl.DataFrame, uses: pl.DataFrame) -> pl.DataFrame:
    """For each event, its word's uses before and after. `is_near` marks the side that has its terms."""
    is_after = pl.col("year") >= pl.col("after_from")
    return (
        uses.join(events.select("event_id", "word", "kind", "before_until", "after_from"), on="word")
        .filter(is_after | (pl.col("year") <= pl.col("before_until")))
        .with_columns(is_near=is_after == pl.col("kind").is_in(RISES))
    )


def companions_by_side(events: pl.DataFrame, listings: pl.DataFrame, evidence: pl.DataFrame) -> pl.DataFrame:
    """By `event_id`: the terms in its lists, `near`, and those in the other side's, `far`."""
    others = _with_sides(events, listings).filter(is_near=False)
    near, far = (
        each.explode("companions").group_by("event_id").agg(pl.col("companions").sort().alias(name))
        for each, name in ((evidence, "near"), (others, "far"))
    )
    return events.select("event_id").join(near, on="event_id").join(far, on="event_id").sort("event_id")


def likeness(sides: pl.DataFrame, vectors: TermVectors) -> dict[str, float]:
    return {name: float(vectors.centre(near) @ vectors.centre(far)) for name, near, far in sides.rows()}


def measure_other_uses(
    events: pl.DataFrame, sides: pl.DataFrame, listings: pl.DataFrame, uses: pl.DataFrame, vectors: np.ndarray
) -> Iterator[dict[str, Any]]:
    """Along the line from the other side's companions to the event's, each as the mean of its own uses.

    `uses` are those of the words and their companions, with `word`, `year`, `author_id` and their place.
    """
    centres, rows = centres_of(vectors, numbered(uses["word"])), uses.select(pl.col("word").unique().sort())
    known = {word: row for row, word in enumerate(rows["word"])}
    unlisted = _with_sides(events, uses.with_row_index().join(listings, on=_PLACE, how="anti"))
    for name, *terms in sides.rows():
        near, far = ([known[term] for term in own if term in known] for own in terms)
        if near and far:
            own = unlisted.filter(event_id=name)
            direction = unit(centres[near].mean(axis=0) - centres[far].mean(axis=0))
            yield {"event_id": name} | _shift(own.with_columns(score=vectors[own["index"]] @ direction))


def _shift(scored: pl.DataFrame) -> dict[str, float]:
    """With Welch's one-sided test on authors."""
    sides = [
        scored.filter(is_near=side).group_by("author_id").agg(pl.mean("score"))["score"].sort().to_numpy()
        for side in (True, False)
    ]
    if min(map(len, sides)) < FEWEST_AUTHORS:
        return {}
    # The floor on a side's deviation is for formulaic texts, in which all uses score alike.
    own, other = ((side.mean(), max(side.std(ddof=1), 1e-6), len(side)) for side in sides)
    welch = ttest_ind_from_stats(*own, *other, equal_var=False, alternative="greater")
    return {"other_uses_shift": float(own[0] - other[0]), "other_uses_p": float(welch.pvalue)}


def with_other_uses(events: pl.DataFrame, measured: list[dict[str, Any]]) -> pl.DataFrame:
    """Not yet confirmed, since that takes the other words."""
    schema = {"event_id": pl.String, "other_uses_shift": pl.Float64, "other_uses_p": pl.Float64}
    reason = (
        pl.when(pl.col("likeness") > MOST_ALIKE)
        .then(pl.lit(_SAME))
        .when(pl.col("other_uses_p").is_null())
        .then(pl.lit(_TOO_RARE))
        .otherwise(pl.lit(_UNMOVED))
    )
    joined = events.join(pl.DataFrame(measured, schema), on="event_id", how="left", maintain_order="left")
    return joined.with_columns(reason=pl.coalesce("reason", reason), confirmed=False)


def confirmed_across_words(changes: pl.DataFrame) -> pl.DataFrame:
    moves = ((pl.col("other_uses_p") <= ALPHA) & (pl.col("other_uses_shift") >= LEAST_SHIFT)).fill_null(False)
    adjusted = changes.with_columns(other_uses_p=benjamini_hochberg(changes["other_uses_p"]))
    return adjusted.with_columns(confirmed=moves, reason=pl.when(~moves).then("reason"))
