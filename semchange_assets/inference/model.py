"""The one PyMC model behind every regression on time, compiled once per process.

A position holds the `Parameters` as NUTS sees them: sigma as its log, and the shares as log-ratios.
"""

import warnings
from collections.abc import Callable
from dataclasses import asdict, fields
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from semchange_assets.inference.design import Design
from semchange_assets.inference.priors import SIGMA_DEGREES_OF_FREEDOM, Priors
from semchange_assets.inference.quiet import import_pytensor, quiet_imports

LogDensity = Callable[[np.ndarray], tuple[float, np.ndarray]]


class Parameters(NamedTuple):
    level: Any  # the outcome at the mean of the predictors
    total_effect: Any
    gross_size_slope: Any  # the size slope plus the part of the trend that goes with size
    sigma: Any
    shares: np.ndarray


def _build_model() -> Any:
    import pymc as pm

    with pm.Model(check_bounds=False) as model:
        prior = Priors(*(pm.Data(field.name, 1.0) for field in fields(Priors)))
        n, level_weight, y_mean, y_y, y_on_size, size_size = (
            pm.Data(name, 1.0) for name in ("n", "level_weight", "y_mean", "y_y", "y_on_size", "size_size")
        )
        widths, steps_y, steps_on_size = (
            pm.Data(name, np.ones(3)) for name in ("step_widths", "steps_y", "steps_on_size")
        )
        steps_steps = pm.Data("steps_steps", np.eye(3))

        level = pm.Normal("level", prior.level_mean, prior.level_sd)
        total_effect = pm.Normal("total_effect", 0, prior.slope_sd * widths.sum())
        sigma = pm.HalfStudentT("sigma", nu=SIGMA_DEGREES_OF_FREEDOM, sigma=prior.sigma_scale)
        shares = pm.Dirichlet("shares", widths)  # Dirichlet(1) over the bins, summed by step
        rises = total_effect * shares
        # size_slope = gross_size_slope - rises @ steps_on_size, and is Normal(0, size_slope_sd).
        gross_size_slope = pm.Normal("gross_size_slope", (rises * steps_on_size).sum(), prior.size_slope_sd)

        # |y - level - steps @ rises - size * gross_size_slope|², multiplied out: its terms are orthogonal.
        residual_squares = (
            y_y
            + level_weight * (level - y_mean) ** 2
            + (rises * (steps_steps @ rises - 2 * steps_y)).sum()
            + size_size * gross_size_slope * (gross_size_slope - 2 * y_on_size)
        )
        # The log density of n Normal(0, sigma) residuals, less a constant.
        pm.Potential("likelihood", -n * pm.math.log(sigma) - residual_squares / (2 * sigma**2))
    return model


@cache
def compiled_model() -> Any:
    """The model's log density and its gradient, for a position of any length.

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
        warnings.filterwarnings("ignore", "Loop fusion failed")  # it only skips an optimisation
        model = _build_model()
        position = pytensor.tensor.vector("position")
        parts = Parameters(position[0], position[1], position[2], position[3], position[4:])
        replacements = {model.rvs_to_values[model[name]]: part for name, part in parts._asdict().items()}
        logp = pytensor.graph_replace(model.logp(), replacements)
        logp = pm.pytensorf.rewrite_pregrad(logp)
        gradient: Any = pytensor.grad(logp, position)
        function = pytensor.function([position], [logp, gradient], mode="NUMBA")
        function(np.zeros(6))  # numba compiles on the first call
    return function


def log_density(design: Design, priors: Priors) -> LogDensity:
    """The log posterior for these data, up to a constant, with its gradient."""
    function, named = compiled_model(), asdict(design) | asdict(priors)
    data = [np.array(named[variable.name], dtype=float, order="C") for variable in function.get_shared()]
    compiled = function.vm.jit_fn  # as nutpie calls it: without PyTensor's wrapper, and given the data

    def evaluate(position: np.ndarray) -> tuple[float, np.ndarray]:
        logp, gradient = compiled(position, *data)
        return float(logp), gradient

    return evaluate


def to_position(point: Parameters) -> np.ndarray:
    *coefficients, sigma, shares = point
    log_ratios = np.log(shares) - np.log(shares).mean()  # centred, so the last follows from the others
    return np.array([*coefficients, np.log(sigma), *log_ratios[:-1]])


def from_positions(positions: np.ndarray) -> Parameters:
    """For positions along the last axis."""
    *coefficients, log_sigma = np.moveaxis(positions[..., :4], -1, 0)
    log_ratios = np.append(positions[..., 4:], -positions[..., 4:].sum(axis=-1, keepdims=True), axis=-1)
    return Parameters._make([*coefficients, np.exp(log_sigma), softmax(log_ratios, axis=-1)])
