"""The level of every test, and the adjustments for making many."""

from collections.abc import Sequence

import numpy as np
import polars as pl

ALPHA = 0.05
TIE = 1e-9


def holm(p_values: Sequence[float]) -> np.ndarray:
    """Holm (1979): the ith smallest of n times n - i + 1, and never below a smaller one's."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def benjamini_hochberg(p_values: pl.Series) -> pl.Series:
    """Empty ones stay so."""
    from scipy.stats import false_discovery_control  # slow to import, and every command reads this module

    adjusted = p_values.cast(pl.Float64).to_numpy(writable=True)
    if (is_given := ~np.isnan(adjusted)).any():
        adjusted[is_given] = false_discovery_control(adjusted[is_given])
    return pl.Series("p", adjusted, nan_to_null=True)
