"""Is a change of company one of sense? Then the word's uses outside lists move the same way."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl
from scipy.stats import ttest_ind_from_stats

from semchange_assets.analyses.senses.method.confirmation import FEWEST_AUTHORS
from semchange_assets.analyses.senses.method.events import RISES
from semchange_assets.analyses.senses.method.term_vectors import TermVectors
from semchange_assets.inference.significance import ALPHA, benjamini_hochberg
from semchange_assets.search.index import Index
from semchange_assets.search.usages import find_uses, spread_over_authors, write_usages
from semchange_assets.vectors.encoder import Encoder
from semchange_assets.vectors.geometry import unit

MOST_ALIKE = 0.5  # the cosine of the event's terms with the word's company on the other side
LISTS, OTHERS = 8, 24  # uses read on each side
# The more alike the terms, the further the other uses must move, since a new topic moves them a little too.
LEAST_SHIFT, SHIFT_FOR_LIKENESS, USUAL_LIKENESS = 0.08, 0.28, 0.35
_SAME = "the terms are like the word's company on the other side"
_UNMOVED = "the word's other uses do not move with it"
_PLACE = ["doc_id", "position"]


def _with_sides(events: pl.DataFrame, uses: pl.DataFrame) -> pl.DataFrame:
    """For each event, its word's uses before and after. `is_near` marks the side that has its terms."""
    is_after = pl.col("year") >= pl.col("after_from")
    return (
        uses.join(events.select("event_id", "word", "kind", "before_until", "after_from"), on="word")
        .filter(is_after | (pl.col("year") <= pl.col("before_until")))
        .with_columns(is_near=is_after == pl.col("kind").is_in(RISES))
    )


def likeness(
    events: pl.DataFrame, listings: pl.DataFrame, evidence: pl.DataFrame, vectors: TermVectors
) -> dict[str, float]:
    """By event: how like the companions in its lists are to those of the other side."""
    others = _with_sides(events, listings).filter(is_near=False)
    near, far = (
        dict(each.explode("companions").group_by("event_id").agg("companions").rows())
        for each in (evidence, others)
    )
    return {
        name: float(vectors.centre(near[name]) @ vectors.centre(far[name])) for name in events["event_id"]
    }


def measure_other_uses(
    events: pl.DataFrame,
    listings: pl.DataFrame,
    evidence: pl.DataFrame,
    texts: pl.DataFrame,
    indexes: Mapping[str, Index],
    encoder: Callable[[], Encoder],
    keeps_capitals: bool,
    seed: int,
) -> Iterator[dict[str, Any]]:
    """`texts` has `doc_id`, `year`, `bin` and `author_id`."""
    if events.is_empty():
        return
    key, columns = ["event_id", "is_near"], ["event_id", "is_near", "word", "bin", "author_id", *_PLACE]
    lists = _with_sides(events, listings.select("word", *_PLACE).join(texts, on="doc_id"))
    lists = pl.concat(
        [lists.filter(is_near=False), lists.join(evidence, on=["event_id", *_PLACE], how="semi")]
    )
    others = []
    for index in indexes.values():
        uses = (
            find_uses(index, sorted(events["word"].unique()))
            .filter(pos="NOUN")
            .join(listings, on=_PLACE, how="anti")
        )
        own = _with_sides(events, uses.select("word", *_PLACE).join(texts, on="doc_id"))
        others.append(spread_over_authors(own.select(columns), OTHERS, seed, key))
    chosen = pl.concat(
        spread_over_authors(uses.select(columns), most, seed, key).with_columns(is_listed=is_listed)
        for uses, most, is_listed in ((lists, LISTS, True), (pl.concat(others), OTHERS, False))
    )
    places = chosen.unique(_PLACE, maintain_order=True)
    rows = ((index, index.rows_of(places)) for index in indexes.values())
    written = pl.concat(
        write_usages(
            index,
            index.locate(own["row"].to_numpy()).hstack(own.select("word", "bin", "row", pos=pl.lit("NOUN"))),
            keeps_capitals,
        )
        for index, own in rows
    )
    vectors = encoder().embed(written)
    for own in (
        chosen.join(written.select(_PLACE).with_row_index(), on=_PLACE)
        .sort(*key, *_PLACE)
        .partition_by("event_id")
    ):
        yield {"event_id": own["event_id"][0]} | _shift(own, vectors)


def _shift(uses: pl.DataFrame, vectors: np.ndarray) -> dict[str, float]:
    """Along the line from the other side's lists to the event's, with Welch's one-sided test on authors."""
    near, far = (
        vectors[uses.filter(is_listed=True, is_near=side)["index"]].mean(axis=0) for side in (True, False)
    )
    scored = uses.with_columns(score=vectors[uses["index"]] @ unit(near - far)).filter(is_listed=False)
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
        .then(
            pl.lit(f"fewer than {FEWEST_AUTHORS} authors use the word outside lists before it, or after it")
        )
        .otherwise(pl.lit(_UNMOVED))
    )
    joined = events.join(pl.DataFrame(measured, schema), on="event_id", how="left", maintain_order="left")
    return joined.with_columns(reason=pl.coalesce("reason", reason), confirmed=False)


def confirmed_across_words(changes: pl.DataFrame) -> pl.DataFrame:
    least = LEAST_SHIFT + SHIFT_FOR_LIKENESS * pl.col("likeness").fill_null(USUAL_LIKENESS).clip(0)
    moves = ((pl.col("other_uses_p") <= ALPHA) & (pl.col("other_uses_shift") >= least)).fill_null(False)
    adjusted = changes.with_columns(other_uses_p=benjamini_hochberg(changes["other_uses_p"]))
    return adjusted.with_columns(confirmed=moves, reason=pl.when(~moves).then("reason"))
