"""Ordinary phrases or words as a yardstick. Over centuries, nearly all of them move beyond chance."""

from collections.abc import Sequence

import numpy as np

# The percentile among ordinary items from which a movement is more than drift.
AMONG_FRAMES, AMONG_WORDS, AMONG_CONTROLS = 90, 95, 50


def percentile(score: np.ndarray | float, ordinary: np.ndarray) -> np.ndarray:
    """100 · (the ordinary items that score less) / (all of them, and this one)."""
    return 100 * np.searchsorted(np.sort(ordinary), score) / (len(ordinary) + 1)


def score_at(rank: float, ordinary: np.ndarray | Sequence[float]) -> float:
    """The inverse of `percentile`, interpolated between the ordinary items."""
    return float(np.percentile(ordinary, rank, method="weibull"))
