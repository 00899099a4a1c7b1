"""Graded change: the average pairwise distance (APD) of earlier and later usages, and its test."""

from typing import Any

import numpy as np
import polars as pl

from semchange_assets.inference.blocks import can_be_tested, group_bins, make_blocks, shuffled, strata
from semchange_assets.inference.significance import most_extreme_cut

FEWEST_BLOCKS = 3  # on each side of a cut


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
        blocks = side.select(pl.struct("bin", "voice").rank("dense").cast(pl.Int64) - 1).to_series()
        if (count := blocks.n_unique()) < 2:
            return None
        means = block_means(blocks, vectors_of(side))
        centres.append(means.mean(axis=0))
        within.append(((means.sum(axis=0) ** 2).sum() - (means**2).sum()) / (count * (count - 1)))
    return float(np.mean(within) - centres[0] @ centres[1])


def measure_change(usages: pl.DataFrame, vectors: np.ndarray, permutations: int, seed: int) -> dict[str, Any]:
    """`usages` has `bin`, `voice` and `genre`. Gives the columns of `usage_change` that can be had."""
    dated, periods = group_bins(usages.select("bin", "voice", "genre", size=1))
    dated, blocks = make_blocks(dated, "size")
    labels, sizes = blocks["period"].to_numpy(), blocks["size"].to_numpy()
    cuts = [
        cut
        for cut in range(1, len(periods))
        if min((labels < cut).sum(), (labels >= cut).sum()) >= FEWEST_BLOCKS
    ]
    is_testable = bool(cuts) and can_be_tested(blocks)
    if not (cuts := cuts or list(range(1, len(periods)))):
        return {}
    means = block_means(dated["block"], vectors)

    def datings(within_genre: bool) -> np.ndarray:
        """Whether each block lies after each cut: first by the true dates, then by each shuffle."""
        rng, groups = np.random.default_rng([seed, within_genre]), strata(blocks, within_genre)
        dealt = [labels, *(shuffled(labels, groups, rng) for _ in range(permutations * is_testable))]
        return np.array(dealt)[:, None, :] >= np.array(cuts)[:, None]

    is_later = datings(within_genre=False)
    apds = 1 - ((_shares(is_later * sizes) @ (means @ means.T)) * _shares(~is_later * sizes)).sum(axis=-1)
    if not is_testable:
        return {"change_bin": periods["bin"][cuts[int(apds[0].argmax())]], "apd": apds[0].max()}
    best, p_value = most_extreme_cut(_excesses(is_later, means))
    p_values = [p_value]
    if blocks["genre"].n_unique() > 1:
        for genre in blocks["genre"].unique():
            own = (blocks["genre"] == genre).to_numpy()
            means[own] -= means[own].mean(axis=0)
        p_values.append(most_extreme_cut(_excesses(datings(within_genre=True), means), best)[1])
    return {
        "change_bin": periods["bin"][cuts[best]],
        "apd": apds[0, best],
        "apd_shuffled": apds[1:, best].mean(),
        "p_value": max(p_values),
    }


def _shares(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum(axis=-1, keepdims=True)


def _excesses(is_later: np.ndarray, means: np.ndarray) -> np.ndarray:
    """APD across the cut less APD within the sides, with authors weighing equally.

    APD alone is also high for a word that has always had many senses.
    """
    contrasts = _shares(is_later) - _shares(~is_later)
    return ((contrasts @ (means @ means.T)) * contrasts).sum(axis=-1) / 2
