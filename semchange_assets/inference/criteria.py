"""WAIC and PSIS-LOO as R's loo package, and so brms, reports them: on the deviance scale, lower is better.

Vehtari, Gelman & Gabry (2017), "Practical Bayesian model evaluation using leave-one-out cross-validation
and WAIC". The log-likelihood arrives in blocks, so the whole of it is never in memory.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Criteria:
    waic: float
    waic_se: float
    p_waic: float
    looic: float
    looic_se: float
    max_pareto_k: float


def information_criteria(
    log_likelihoods: Iterable[np.ndarray], counts: np.ndarray, relative_efficiency: float = 1.0
) -> Criteria:
    """Each block is rows x draws; `counts` says how many identical observations each row stands for."""
    pointwise = [
        (_log_mean_exp(block), block.var(axis=1, ddof=1), *_leave_one_out(block, relative_efficiency))
        for block in log_likelihoods
    ]
    fit, penalty, left_out_fit, pareto_k = np.concatenate(pointwise, axis=1)
    waic, waic_se = _total_and_error(-2 * (fit - penalty), counts)
    looic, looic_se = _total_and_error(-2 * left_out_fit, counts)
    return Criteria(waic, waic_se, float(counts @ penalty), looic, looic_se, float(pareto_k.max()))


def akaike_weights(deviances: np.ndarray) -> np.ndarray:
    support = np.exp(-(deviances - deviances.min()) / 2)
    return support / support.sum()


def _total_and_error(values: np.ndarray, counts: np.ndarray) -> tuple[float, float]:
    return float(counts @ values), float(np.sqrt(counts.sum() * np.cov(values, fweights=counts)))


def _log_mean_exp(values: np.ndarray) -> np.ndarray:
    peak = values.max(axis=1)
    return peak + np.log(np.exp(values - peak[:, None]).mean(axis=1))


def _leave_one_out(log_likelihood: np.ndarray, relative_efficiency: float) -> tuple[np.ndarray, np.ndarray]:
    """Each row's leave-one-out log density by Pareto-smoothed importance sampling, and its Pareto k."""
    draws = log_likelihood.shape[1]
    tail_length = int(np.ceil(min(draws / 5, 3 * np.sqrt(draws / relative_efficiency))))
    ordered = np.sort(log_likelihood, axis=1)[:, ::-1]
    log_weights = ordered[:, -1:] - ordered  # ascending, to a largest weight of 1
    cutoff = np.exp(log_weights[:, [-tail_length - 1]])
    with np.errstate(all="ignore"):  # a tail too heavy to fit gives no finite k, and stays unsmoothed
        shape, scale = _fit_pareto(np.exp(log_weights[:, -tail_length:]) - cutoff)
        levels = (np.arange(tail_length) + 0.5) / tail_length
        smoothed = np.log(cutoff + scale * np.expm1(-shape * np.log1p(-levels)) / shape)
    fitted = np.isfinite(smoothed).all(axis=1)
    log_weights[fitted, -tail_length:] = np.minimum(smoothed[fitted], 0)
    density = _log_mean_exp(log_weights + ordered) - _log_mean_exp(log_weights)
    return density, np.where(fitted, shape[:, 0], np.inf)


def _fit_pareto(tails: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Columns of generalised Pareto shapes and scales for ascending rows (Zhang & Stephens 2009)."""
    length = tails.shape[1]
    points = 30 + int(np.sqrt(length))
    quartile = tails[:, [int(length / 4 + 0.5) - 1]]
    grid = 1 / tails[:, -1:] + (1 - np.sqrt(points / (np.arange(points) + 0.5))) / (3 * quartile)
    shapes = np.log1p(-grid[:, :, None] * tails[:, None, :]).mean(axis=2)
    profile = length * (np.log(-grid / shapes) - shapes - 1)
    weights = np.exp(profile - profile.max(axis=1, keepdims=True))
    rate = (grid * weights).sum(axis=1, keepdims=True) / weights.sum(axis=1, keepdims=True)
    shape = np.log1p(-rate * tails).mean(axis=1, keepdims=True)
    # loo's prior on the shape is worth ten observations at 0.5.
    return (length * shape + 5) / (length + 10), -shape / rate
