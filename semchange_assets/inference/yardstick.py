"""Ordinary phrases or words as a yardstick. Over centuries, nearly all of them move beyond chance."""

import numpy as np
import polars as pl

QUARTILES_APART = 1.349  # in standard deviations
AMONG_WORDS = 90  # the percentile among stable words from which a movement is more than drift


def spread_of(movements: pl.Expr) -> pl.Expr:
    """Of a few dozen items, too few for a mode: their standard deviation as the quartiles give it."""
    between = movements.quantile(0.75, "linear") - movements.quantile(0.25, "linear")
    return (
        pl.max_horizontal(between / QUARTILES_APART, movements.std() / 4) + 1e-9
    )  # most may not move at all


def above_the_still(scores: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """In standard deviations of those in `reference` that stood still: an empirical null (Efron 2004).

    Change only raises a score, so the null is the mode, and the spread to its left.
    """
    from scipy.stats import gaussian_kde

    if not np.ptp(reference):
        return 0 * scores
    grid = np.linspace(np.percentile(reference, 5), np.median(reference), 200)
    mode = grid[gaussian_kde(reference, 0.4)(grid).argmax()]
    return (scores - mode) / (np.sqrt(np.mean((reference[reference <= mode] - mode) ** 2)) + 1e-9)
