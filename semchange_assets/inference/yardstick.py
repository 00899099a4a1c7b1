"""Ordinary phrases or words as a yardstick. Over centuries, nearly all of them move beyond chance."""

import numpy as np

AMONG_WORDS = 90  # the percentile among stable words from which a movement is more than drift


def percentile(score: np.ndarray | float, ordinary: np.ndarray) -> np.ndarray:
    """100 · (the ordinary items that score less) / (all of them, and this one)."""
    return 100 * np.searchsorted(np.sort(ordinary), score) / (len(ordinary) + 1)


def above_the_still(scores: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """In standard deviations of those in `reference` that stood still: an empirical null (Efron 2004).

    Change only raises a score, so the null is the mode, and the spread to its left.
    """
    from scipy.stats import gaussian_kde

    if not np.ptp(reference):
        return 0 * scores
    grid = np.linspace(*np.percentile(reference, [5, 50]), 200)
    mode = grid[gaussian_kde(reference, 0.4)(grid).argmax()]
    return (scores - mode) / (np.sqrt(np.mean((reference[reference <= mode] - mode) ** 2)) + 1e-9)
