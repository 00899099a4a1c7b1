"""WAIC and PSIS-LOO as R's loo package, and so brms, reports them: on the deviance scale, lower is better.

Vehtari, Gelman & Gabry (2017), "Practical Bayesian model evaluation using leave-one-out cross-validation
and WAIC". The log-likelihood arrives in blocks, so the whole of it is never in memory.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp

from semchange_assets.inference.quiet import quiet_imports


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
        (
            logsumexp(block, axis=1, b=1 / block.shape[1]),  # lppd: log of the mean likelihood
            block.var(axis=1, ddof=1),  # p_waic: variance of the log-likelihood
            *_leave_one_out(block, relative_efficiency),
        )
        for block in log_likelihoods
    ]
    lppd, p_waic, elpd_loo, pareto_k = np.concatenate(pointwise, axis=1)
    waic, waic_se = _total_and_error(-2 * (lppd - p_waic), counts)
    looic, looic_se = _total_and_error(-2 * elpd_loo, counts)
    return Criteria(waic, waic_se, float(counts @ p_waic), looic, looic_se, float(pareto_k.max()))


def akaike_weights(deviances: np.ndarray) -> np.ndarray:
    support = np.exp(-(deviances - deviances.min()) / 2)
    return support / support.sum()


def _total_and_error(values: np.ndarray, counts: np.ndarray) -> tuple[float, float]:
    return float(counts @ values), float(np.sqrt(counts.sum() * np.cov(values, fweights=counts)))


def _leave_one_out(log_likelihood: np.ndarray, relative_efficiency: float) -> tuple[np.ndarray, np.ndarray]:
    """Each row's leave-one-out log density by Pareto-smoothed importance sampling, and its Pareto k."""
    with quiet_imports():
        import arviz as az

    log_weights, pareto_k = az.psislw(-log_likelihood, relative_efficiency)
    return logsumexp(log_weights + log_likelihood, axis=1), pareto_k
