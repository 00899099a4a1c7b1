"""How well scores agree with people's."""

from collections.abc import Sequence

import numpy as np
from scipy.stats import norm, spearmanr

FEWEST_WORDS = 4


def state_correlation(ours: Sequence[float], theirs: Sequence[float]) -> str:
    """With the interval of Bonett & Wright (2000), since a few dozen words leave much to chance."""
    if len(ours) < FEWEST_WORDS or not (np.ptp(ours) and np.ptp(theirs)):
        return f"no Spearman correlation, which takes {FEWEST_WORDS} words whose scores differ"
    rho = float(spearmanr(ours, theirs).statistic)
    margin = norm.isf(0.025) * np.sqrt((1 + rho**2 / 2) / (len(ours) - 3))
    lower, upper = np.tanh(np.arctanh(np.clip(rho, -0.999, 0.999)) + np.array([-margin, margin]))
    return f"Spearman {rho:.3f} on {len(ours)} words (95% interval {lower:.2f} to {upper:.2f})"
