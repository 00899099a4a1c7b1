"""Each word's movement against that under shuffled dates (Dubossarsky et al. 2017)."""

import warnings
from typing import NamedTuple

import numpy as np

from semchange_assets.inference.permutation import share_as_large


class Excess(NamedTuple):
    """The variance between periods, less what chance gives."""

    by_cut: np.ndarray  # by view, cut and word
    size: np.ndarray  # its mean over the cuts
    p_values: np.ndarray  # by word, of both views together


def against_chance(runs: np.ndarray) -> Excess:
    """`runs` are by dating, the true one first, and by view: the results of `Space.movement`."""
    variances, noises = runs[:, :, 0], runs[:, :, 1]
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # NaN is for what is not seen
        # Over its noise, since a word that comes late is less evenly spread than under any shuffle.
        ratios = np.nanmean(variances, axis=2) / np.nanmean(noises, axis=2)
        by_cut = variances[0] - np.nanmean(ratios[1:], axis=0)[:, None] * noises[0]
        return Excess(by_cut, np.nanmean(by_cut, axis=1), _p_values(np.log(ratios + 1e-12)))


def _p_values(logs: np.ndarray) -> np.ndarray:
    """Each word is standardised by its own shuffles, and then ranked among all words of all shuffles."""
    # A deal of the authors moves all words at once. That is taken off, up to what any shuffle gives.
    shared = np.nanmedian(logs - np.nanmean(logs[1:], axis=0), axis=2, keepdims=True)
    logs = logs - np.fmin(shared, np.nanmax(shared[1:], axis=0))
    scores = np.empty((len(logs), logs.shape[2]))
    for run, own in enumerate(logs):
        others = np.delete(logs, [0, run], axis=0)
        variance = np.nanvar(others, axis=0)  # from few shuffles, so all words' has half the say
        deviates = (own - np.nanmean(others, axis=0)) / np.sqrt(
            variance + np.nanmean(variance, axis=1)[:, None]
        )
        scores[run] = np.nansum(deviates, axis=0) / np.sqrt(np.isfinite(deviates).sum(axis=0))
    shuffled = scores[1:][np.isfinite(scores[1:])]
    return share_as_large(np.nan_to_num(scores[0], nan=-np.inf), shuffled)
