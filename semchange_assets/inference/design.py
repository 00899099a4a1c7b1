"""Reduces the observations to the sums of squares that a Gaussian regression on time depends on.

Every model is `level + total_effect * (steps @ shares)[bin] + size_slope * size`, with centred predictors.
A monotonic model has one step up to each later bin with data. A linear model is the case of a single
ramp-shaped step, and a model without size is the case where the sums that involve size are zero.

Size grows with time, so the steps are made orthogonal to it (Gram-Schmidt, as in Stan's QR
reparameterisation). The sampler then meets no narrow ridge between the two effects.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls

from semchange_assets.inference.observations import Observations


@dataclass(frozen=True)
class Design:
    """One model's sufficient statistics: sums of products of centred steps, size and outcome."""

    steps: np.ndarray  # bins x steps, each rising from 0 to 1
    step_widths: np.ndarray  # how many bins each step spans
    step_means: np.ndarray
    steps_steps: np.ndarray
    steps_y: np.ndarray
    steps_on_size: np.ndarray  # each step's slope on size, which is taken out of the two sums above
    y_on_size: float
    size_size: float
    y_y: float
    y_mean: float
    size_mean: float
    n: int
    level_weight: float  # as so many independent observations of the level
    monotonic: bool

    @property
    def has_size(self) -> bool:
        return self.size_size > 0


def make_design(observed: Observations, *, monotonic: bool, with_size: bool = False) -> Design:
    y, exposure, size = observed.y, observed.exposure, observed.size if with_size else None
    counts = np.bincount(observed.period)
    positions = np.arange(len(counts))[:, None]
    if monotonic:
        # The data cannot divide a rise among empty bins, so those are one step while sampling.
        occupied = np.flatnonzero(counts)
        steps, widths = (positions >= occupied[1:]).astype(float), np.diff(occupied)
    else:
        steps, widths = positions / positions[-1], positions[-1]
    ones = exposure @ np.ones(len(counts))
    weight = float(ones @ ones)
    step_means, y_mean = ones @ exposure @ steps / weight, float(ones @ y / weight)
    centred_steps = steps - step_means
    centred_y = y - y_mean * ones
    centred_size = np.zeros(len(y)) if size is None else size - size.mean()
    size_size = float(centred_size @ centred_size)
    to_slope = centred_size / (size_size or 1)  # to_slope @ x is the least-squares slope of x on size
    steps_on_size, y_on_size = to_slope @ exposure @ centred_steps, float(to_slope @ centred_y)
    steps_steps = centred_steps.T @ (exposure.T @ exposure) @ centred_steps
    return Design(
        steps=steps,
        step_widths=widths,
        step_means=step_means,
        steps_steps=steps_steps - size_size * np.outer(steps_on_size, steps_on_size),
        steps_y=centred_y @ exposure @ centred_steps - size_size * steps_on_size * y_on_size,
        steps_on_size=steps_on_size,
        y_on_size=y_on_size,
        size_size=size_size,
        y_y=float(centred_y @ centred_y),
        y_mean=y_mean,
        size_mean=0.0 if size is None else float(size.mean()),
        n=len(y),
        level_weight=weight,
        monotonic=monotonic,
    )


@dataclass(frozen=True)
class LeastSquares:
    step_heights: np.ndarray  # never negative, whichever the direction
    residual_squares: float


def least_squares(design: Design, direction: int) -> LeastSquares:
    """The closest fit that only rises (direction 1) or only falls (direction -1)."""
    # With steps_steps = L L', the sum of squares is |L' heights - target|² and a constant.
    root = np.linalg.cholesky(design.steps_steps)
    target = np.linalg.solve(root, direction * design.steps_y)
    heights, misfit = nnls(root.T, target, maxiter=100 * len(target))
    constant = design.y_y - design.size_size * design.y_on_size**2 - target @ target
    return LeastSquares(heights, max(float(constant + misfit**2), 0.0))
