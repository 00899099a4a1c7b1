"""The priors of the regressions on time."""

from dataclasses import dataclass

import numpy as np

WIDTH = 2.5  # standard deviations of the outcome; brms uses the same multiple
SIGMA_DEGREES_OF_FREEDOM = 3


@dataclass(frozen=True)
class Priors:
    """Priors on the outcome's own scale. The shares of a monotonic effect are always Dirichlet(1).

    - The outcome at the mean of the predictors is Normal(`level_mean`, `level_sd`).
    - The slope per bin (brms's b) is Normal(0, `slope_sd`).
    - The slope per type is Normal(0, `size_slope_sd`).
    - Sigma is half Student-t(3, 0, `sigma_scale`).
    """

    level_mean: float
    level_sd: float
    slope_sd: float
    size_slope_sd: float
    sigma_scale: float


def default_priors(y: np.ndarray, n_bins: int, size: np.ndarray | None) -> Priors:
    """Weakly informative priors that depend on neither the units nor the number of bins.

    The level, sigma, the total effect from first to last bin, and the effect of one standard deviation of
    size each have a scale of 2.5 standard deviations of the outcome. Effects are centred on no effect.
    """
    scale = WIDTH * float(y.std(ddof=1))
    return Priors(
        level_mean=float(y.mean()),
        level_sd=scale,
        slope_sd=scale / (n_bins - 1),
        size_slope_sd=scale if size is None else scale / float(size.std(ddof=1)),
        sigma_scale=scale,
    )
