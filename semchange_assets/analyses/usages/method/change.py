"""Graded change: the average pairwise distance (APD) of earlier and later usages."""

import numpy as np
import polars as pl

from semchange_assets.vectors.ordinary import blocks_of, shift


def average_pairwise_distance(earlier: np.ndarray, later: np.ndarray) -> float:
    """Of unit vectors, for which the mean cosine of all pairs is the product of the means."""
    return float(1 - earlier.mean(axis=0) @ later.mean(axis=0))


def measure_change(usages: pl.DataFrame, vectors: np.ndarray, change_bin: str) -> dict[str, float | None]:
    """Columns of `usage_change`, from usages with `bin` and `author_id`."""
    is_after = (usages["bin"] >= change_bin).to_numpy()
    if is_after.all() or not is_after.any():
        return {}
    return {
        "apd": average_pairwise_distance(vectors[~is_after], vectors[is_after]),
        "apd_shuffled": average_pairwise_distance(vectors, vectors) * len(vectors) / (len(vectors) - 1),
        "shift": shift(vectors, blocks_of(usages), is_after),
    }
