"""The one PyMC model behind every regression on time, compiled once per process.

Given sigma and the shares, the level and the slopes are Gaussian. The model integrates them out and
`draw_coefficients` draws them exactly afterwards. The posterior is the same, but the sampler never meets
the narrow ridge between size and time, nor the funnel between the total effect and its shares.

A position is log sigma followed by the log-odds of the stick-breaking fractions that make the shares.
"""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from semchange_assets.inference.design import Design
from semchange_assets.inference.priors import SIGMA_DEGREES_OF_FREEDOM, Priors
from semchange_assets.inference.quiet import import_pytensor, quiet_imports

LogDensity = Callable[[np.ndarray], tuple[float, np.ndarray]]

_MODEL_IN_USE = Lock()  # the compiled model holds one set of data at a time


class _Scalars(NamedTuple):
    """Numbers when drawing coefficients, tensors in the model, so that the algebra is written once."""

    n: Any
    level_weight: Any
    y_y: Any
    size_y: Any
    size_size: Any
    level_gap: Any
    level_variance: Any
    effect_precision: Any
    size_precision: Any
    sigma_scale: Any


def _scalars(design: Design, priors: Priors) -> _Scalars:
    return _Scalars(
        n=design.n,
        level_weight=design.level_weight,
        y_y=design.y_y,
        size_y=design.size_y,
        size_size=design.size_size,
        level_gap=design.y_mean - priors.level_mean,
        level_variance=priors.level_sd**2,
        effect_precision=(priors.slope_sd * float(design.step_widths.sum())) ** -2,
        size_precision=priors.size_slope_sd**-2,
        sigma_scale=priors.sigma_scale,
    )


class _Slopes(NamedTuple):
    """Given sigma and the shares: the total effect, and the size slope given the total effect."""

    effect_mean: Any
    effect_precision: Any
    size_mean: Any  # where the total effect is zero
    size_per_effect: Any
    size_precision: Any


def _slopes(time_time: Any, time_y: Any, time_size: Any, variance: Any, data: _Scalars) -> _Slopes:
    size_size = data.size_size + variance * data.size_precision
    effect_effect = time_time + variance * data.effect_precision - time_size**2 / size_size
    return _Slopes(
        effect_mean=(time_y - time_size * data.size_y / size_size) / effect_effect,
        effect_precision=effect_effect / variance,
        size_mean=data.size_y / size_size,
        size_per_effect=-time_size / size_size,
        size_precision=size_size / variance,
    )


def _build_model() -> Any:
    import pymc as pm
    import pytensor.tensor as pt

    with pm.Model(check_bounds=False) as model:
        packed = pm.Data("scalars", np.ones(len(_Scalars._fields)))
        data = _Scalars(*(packed[index] for index in range(len(_Scalars._fields))))
        steps_steps = pm.Data("steps_steps", np.eye(3))
        steps_y, steps_size = pm.Data("steps_y", np.ones(3)), pm.Data("steps_size", np.ones(3))
        width, later_width = pm.Data("width", np.ones(2)), pm.Data("later_width", np.ones(2))

        # The priors are written out on the sampler's scale: PyMC's own distributions bring guards and
        # constants that would take as long to compile as all the rest.
        position = pm.Flat("position", shape=pt.shape(steps_y))
        log_sigma, log_odds = position[0], position[1:]
        variance = pt.exp(2 * log_sigma)
        nu = SIGMA_DEGREES_OF_FREEDOM
        pm.Potential(
            "half_student_t", log_sigma - (nu + 1) / 2 * pt.log1p(variance / data.sigma_scale**2 / nu)
        )
        # Beta(width, later_width) fractions make Dirichlet(widths) shares: Dirichlet(1) summed by step.
        log_passed_on = -pt.softplus(log_odds)
        pm.Potential("dirichlet", (width * log_odds + (width + later_width) * log_passed_on).sum())
        log_unspent = pt.concatenate([np.zeros(1), pt.cumsum(log_passed_on)])
        shares = pt.exp(log_unspent + pt.concatenate([log_odds + log_passed_on, np.zeros(1)]))

        time_time = (shares * pt.dot(steps_steps, shares)).sum()
        slopes = _slopes(time_time, (shares * steps_y).sum(), (shares * steps_size).sum(), variance, data)
        mean_variance = data.level_variance + variance / data.level_weight
        deviance = (
            2 * (data.n - 1) * log_sigma
            + data.y_y / variance
            - slopes.effect_mean**2 * slopes.effect_precision
            - slopes.size_mean**2 * slopes.size_precision
            + pt.log(slopes.effect_precision * slopes.size_precision * mean_variance)
            + data.level_gap**2 / mean_variance
        )
        pm.Potential("likelihood", -deviance / 2)
    return model


@cache
def compiled_model() -> tuple[Any, Any]:
    """The model, and its log density with gradient for a position of any length.

    `nutpie.compile_pymc_model` would fix the length, and so need compiling for each number of bins.
    """
    with quiet_imports():
        import_pytensor()
        import pymc as pm
        import pytensor
        from numba import NumbaPerformanceWarning

    # Where there is a C compiler, PyTensor would spend seconds on it merely to fold constants.
    with pytensor.config.change_flags(cxx=""), warnings.catch_warnings():
        warnings.simplefilter("ignore", NumbaPerformanceWarning)  # advice on code that PyTensor writes
        warnings.filterwarnings("ignore", "PyTensor could not link to a BLAS")  # numba has its own
        model = _build_model()
        (position,) = model.value_vars
        logp = pm.pytensorf.rewrite_pregrad(model.logp())
        gradient: Any = pytensor.grad(logp, position)
        function = pytensor.function([position], [logp, gradient], mode="NUMBA", trust_input=True)
        function(np.zeros(3))  # numba compiles on the first call
    return model, function


@contextmanager
def log_density(design: Design, priors: Priors) -> Iterator[LogDensity]:
    """Swap in this design's data, and lend the log posterior (up to a constant) with its gradient."""
    widths = design.step_widths
    data = {
        "scalars": _scalars(design, priors),
        "steps_steps": design.steps_steps,
        "steps_y": design.steps_y,
        "steps_size": design.steps_size,
        "width": widths[:-1],
        "later_width": widths.sum() - widths.cumsum()[:-1],
    }
    with _MODEL_IN_USE:
        model, function = compiled_model()
        for name, value in data.items():
            model[name].set_value(np.array(value, dtype=float))

        def evaluate(position: np.ndarray) -> tuple[float, np.ndarray]:
            logp, gradient = function(position)
            return float(logp), gradient

        yield evaluate


def to_position(sigma: float, shares: np.ndarray) -> np.ndarray:
    later_shares = np.cumsum(shares[::-1])[::-1][1:]
    return np.log(np.concatenate([[sigma], shares[:-1] / later_shares]))


def from_positions(positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sigma and the shares, for positions along the last axis."""
    log_odds = positions[..., 1:]
    log_shares = np.zeros_like(positions)
    log_shares[..., :-1] -= np.logaddexp(0, -log_odds)
    log_shares[..., 1:] -= np.logaddexp(0, log_odds).cumsum(axis=-1)
    return np.exp(positions[..., 0]), np.exp(log_shares)


def draw_coefficients(
    design: Design, priors: Priors, sigma: np.ndarray, shares: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Level, total effect and size slope: an exact draw for each draw of sigma and the shares."""
    data = _scalars(design, priors)
    time_time = (shares @ design.steps_steps * shares).sum(axis=-1)
    slopes = _slopes(time_time, shares @ design.steps_y, shares @ design.steps_size, sigma**2, data)
    level_precision = data.level_weight / sigma**2 + 1 / data.level_variance
    level_mean = design.y_mean - data.level_gap / data.level_variance / level_precision
    level = rng.normal(level_mean, level_precision**-0.5)
    effect = rng.normal(slopes.effect_mean, slopes.effect_precision**-0.5)
    size_slope = rng.normal(slopes.size_mean + slopes.size_per_effect * effect, slopes.size_precision**-0.5)
    return level, effect, size_slope if design.has_size else np.zeros_like(effect)
