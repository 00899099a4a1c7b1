"""Whether one neighbour accounts for a word's change, as *road* does for *map* in a modern corpus."""

import numpy as np
import polars as pl

from semchange_assets.analyses.ranking.method.profiles import FULL_WEIGHT_USES
from semchange_assets.analyses.ranking.method.text import LEMMA
from semchange_assets.analyses.ranking.method.views import Company
from semchange_assets.search.common_uses import CONTENT_CLASSES

MOST_USES = 1000  # of one word, which are enough for a share
LEAST_GAP = 0.05
_WORD = pl.col("word")
IS_CONTENT = _WORD.str.contains(f"/({'|'.join(CONTENT_CLASSES)})$") & ~_WORD.is_in(["be/VERB", "have/VERB"])


def leading_neighbours(
    company: Company, vocabulary: pl.Series, periods: np.ndarray, cuts: np.ndarray
) -> pl.DataFrame:
    """For each `row`, the neighbours whose shares differ most across its cut: a content word, and another."""
    rows, chances = company.reading()[0], np.append(MOST_USES / company.uses[company.targets], 0)
    found, rng = [], np.random.default_rng(0)
    for block, pieces in company.by_block():
        uses = np.concatenate([_sample(ids, rows, chances, rng) for _, ids in pieces], axis=1)
        weights = 1 / np.sqrt(1 + np.bincount(uses[0])[uses[0]] / FULL_WEIGHT_USES)
        found.append(
            pl.DataFrame(uses, ["row", "left", "right"], orient="col").with_columns(
                weight=weights, is_after=periods[block] >= cuts[uses[0]]
            )
        )
    weight, is_after = pl.col("weight"), pl.col("is_after")
    neighbours = vocabulary.to_frame("word").select(
        neighbour=pl.int_range(pl.len(), dtype=pl.Int32),
        shown=LEMMA.str.to_lowercase(),
        is_content_neighbour=IS_CONTENT | _WORD.is_in(["<NAME>", "<NUM>"]),
    )
    is_left = pl.col("side") == "left"
    return (
        pl.concat(found)
        .lazy()
        .with_columns(weight / weight.sum().over("row", "is_after"))
        .unpivot(
            ["left", "right"],
            index=["row", "weight", "is_after"],
            variable_name="side",
            value_name="neighbour",
        )
        .group_by("row", "side", "neighbour")
        # Rounded, since the order of a sum follows the number of cores.
        .agg(share_before=(weight * ~is_after).sum().round(6), share_after=(weight * is_after).sum().round(6))
        .with_columns(gap=(pl.col("share_after") - pl.col("share_before")).abs())
        .filter(pl.col("gap") > LEAST_GAP)
        .join(neighbours.lazy(), on="neighbour")
        .sort("gap", "neighbour", "side", descending=True)
        .unique(["row", "is_content_neighbour"], keep="first")
        .with_columns(pattern=pl.when(is_left).then(pl.col("shown") + " _").otherwise("_ " + pl.col("shown")))
        .collect()
    )


def _sample(ids: np.ndarray, rows: np.ndarray, chances: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Three rows: each use's word, and the words on its left and right."""
    at = np.flatnonzero(rng.random(len(ids), np.float32) < chances[rows[ids]])
    return np.array([rows[ids[at]], ids[at - 1], ids[(at + 1) % len(ids)]])
