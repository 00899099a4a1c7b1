"""Graded change: the average pairwise distance (APD) of earlier and later usages, and its test."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csc_array

from semchange_assets.inference.blocks import Blocks, group_bins, make_blocks
from semchange_assets.inference.permutation import Outcome, permutation_test

FEWEST_BLOCKS = 3  # on each side of a cut
DATINGS_AT_ONCE = 16


def average_pairwise_distance(earlier: np.ndarray, later: np.ndarray) -> float:
    """Of unit vectors, for which the mean cosine of all pairs is the product of the means."""
    return float(1 - earlier.mean(axis=0) @ later.mean(axis=0))


def vectors_of(usages: pl.DataFrame) -> np.ndarray:
    return usages["vector"].explode().to_numpy().reshape(len(usages), -1)


def block_means(blocks: pl.Series, vectors: np.ndarray) -> np.ndarray:
    sizes = np.bincount(blocks)
    sums = np.zeros((len(sizes), vectors.shape[1]))
    np.add.at(sums, blocks.to_numpy(), vectors)
    return sums / sizes[:, None]


def shift(usages: pl.DataFrame, change_bin: str) -> float | None:
    """APD across the cut less APD within its sides.

    Uses by one author in one bin weigh as one, and are not compared, so a small sample is not biased.
    """
    centres, within = [], []
    for side in (usages.filter(pl.col("bin") < change_bin), usages.filter(pl.col("bin") >= change_bin)):
        blocks = side.select(pl.struct("bin", "author_id").rank("dense").cast(pl.Int64) - 1).to_series()
        if (count := blocks.n_unique()) < 2:
            return None
        means = block_means(blocks, vectors_of(side))
        centres.append(means.mean(axis=0))
        within.append(((means.sum(axis=0) ** 2).sum() - (means**2).sum()) / (count * (count - 1)))
    return float(np.mean(within) - centres[0] @ centres[1])


def measure_change(usages: pl.DataFrame, vectors: np.ndarray, permutations: int, seed: int) -> dict[str, Any]:
    """`usages` has `bin`, `author_id` and `genre`. Gives the columns of `usage_change` that can be had."""
    dated, periods = group_bins(usages.select("bin", "author_id", "genre", size=1))
    dated, blocks = make_blocks(dated, "size")
    labels, sizes = blocks["period"].to_numpy(), blocks["size"].to_numpy()
    cuts = [
        cut
        for cut in range(1, len(periods))
        if min((labels < cut).sum(), (labels >= cut).sum()) >= FEWEST_BLOCKS
    ]
    is_testable = bool(cuts) and not Blocks.of(blocks).lacking()
    if not (cuts := cuts or list(range(1, len(periods)))):
        return {}
    means = block_means(dated["block"], vectors)

    def test(within_genre: bool, cut: int | None = None) -> Outcome:
        rng, excesses = (
            np.random.default_rng([seed, within_genre]),
            partial(_excesses, cuts=cuts, means=means),
        )
        return permutation_test(excesses, Blocks.of(blocks, within_genre), permutations, rng, cut=cut)

    p_value, best, dealt = test(within_genre=False) if is_testable else (1, 0, labels[None])
    apds = 1 - np.concatenate(
        [np.einsum("dcv,dcv->dc", *sides) for sides in _centres(dealt, cuts, means, sizes)]
    )
    if not is_testable:
        return {"change_bin": periods["bin"][cuts[int(apds[0].argmax())]], "apd": apds[0].max()}
    p_values = [p_value]
    if blocks["genre"].n_unique() > 1:
        # At a cut, this is a fixed multiple of the estimate from side and genre fitted together.
        for genre in blocks["genre"].unique():
            own = (blocks["genre"] == genre).to_numpy()
            means[own] -= means[own].mean(axis=0)
        p_values.append(test(within_genre=True, cut=best).p_value)
    return {
        "change_bin": periods["bin"][cuts[best]],
        "apd": apds[0, best],
        "apd_shuffled": apds[1:, best].mean(),
        "p_value": max(p_values),
    }


def _centres(
    dealt: np.ndarray, cuts: list[int], means: np.ndarray, weights: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Before and after, by dating and cut. A few datings at a time, so that they stay in the cache."""
    periods, weighed = dealt.max() + 1, np.column_stack([means, np.ones(len(means))]) * weights[:, None]
    is_before, total = 1.0 * (np.arange(periods) < np.array(cuts)[:, None]), weighed.sum(axis=0)
    for own in np.array_split(dealt, -(-len(dealt) // DATINGS_AT_ONCE)):
        rows = (own + periods * np.arange(len(own))[:, None]).T.ravel()
        members = csc_array(
            (np.ones(own.size), rows, np.arange(0, own.size + 1, len(own))), (len(own) * periods, len(means))
        )
        before = is_before @ (members @ weighed).reshape(len(own), periods, -1)
        after = total - before
        yield before[..., :-1] / before[..., -1:], after[..., :-1] / after[..., -1:]


def _excesses(dealt: np.ndarray, cuts: list[int], means: np.ndarray) -> np.ndarray:
    """APD across the cut less APD within the sides, with authors weighing equally.

    APD alone is also high for a word that has always had many senses.
    """
    sides = _centres(dealt, cuts, means, np.ones(len(means)))
    return np.concatenate([((after - before) ** 2).sum(axis=-1) / 2 for before, after in sides])
