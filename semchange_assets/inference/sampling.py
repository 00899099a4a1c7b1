"""Runs nutpie's NUTS on the model, taking care over posteriors that have two modes.

A monotonic fit to data that rise and then fall has a rising and a falling mode, and with many observations
no chain crosses between them. Chains therefore start from both. If one mode proves negligible its chains
are run again from the other; if not they stay apart, and R-hat shows that the direction is not settled.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from semchange_assets.inference.design import Design, least_squares
from semchange_assets.inference.model import LogDensity, Parameters, from_positions, log_density, to_position
from semchange_assets.inference.priors import Priors
from semchange_assets.inference.quiet import quiet_imports

TUNING_DRAWS = 400
# A chain that diverges is run again with smaller steps.
TARGET_ACCEPTANCES = (0.9, 0.99)
# Far beyond the error of the estimate, so that a mode is never dropped by chance.
NEGLIGIBLE_LOG_MASS = 15.0


@dataclass(frozen=True)
class Chain:
    positions: np.ndarray
    logp: np.ndarray
    divergences: int

    def rises(self) -> bool:
        return bool(from_positions(self.positions).total_effect.mean() > 0)

    def log_mass(self) -> float:
        """The log posterior mass of this chain's mode, taking its entropy to be a Gaussian's."""
        # log mass = mean log density + entropy, and the entropy is log det(covariance) / 2 and a constant.
        covariance = np.atleast_2d(np.cov(self.positions.T))
        return float(self.logp.mean() + np.linalg.slogdet(covariance).logabsdet / 2)


def sample_chains(
    design: Design, priors: Priors, rng: np.random.Generator, *, draws: int, chains: int
) -> list[Chain]:
    density = log_density(design, priors)
    starts = [_start(design, (-1) ** index, rng) for index in range(chains)]
    runs = [_run_chain(density, start, draws, rng) for start in starts]
    if draws <= 2 * len(starts[0]):  # too few to estimate a covariance, and so a mass
        return runs
    best = max(runs, key=Chain.log_mass)
    return [
        _run_chain(density, best.positions[rng.integers(draws)], draws, rng)
        if run.rises() != best.rises() and run.log_mass() < best.log_mass() - NEGLIGIBLE_LOG_MASS
        else run
        for run in runs
    ]


def _start(design: Design, direction: int, rng: np.random.Generator) -> np.ndarray:
    """The least-squares fit in this direction, jittered."""
    fit = least_squares(design, direction)
    sigma = np.sqrt(fit.residual_squares / design.n)
    standard_error = sigma / np.sqrt(design.n)
    # A share cannot be zero, so every step is raised by about the least that the data could show.
    heights = fit.step_heights + standard_error * design.step_widths / design.step_widths.sum()
    total = heights.sum()
    start = to_position(
        Parameters(design.y_mean, direction * total, design.y_on_size, sigma, heights / total)
    )
    jitter = rng.uniform(-0.5, 0.5, len(start))
    jitter[:3] *= standard_error  # the coefficients are in the outcome's units, and the rest are logs
    return start + jitter


def _run_chain(density: LogDensity, start: np.ndarray, draws: int, rng: np.random.Generator) -> Chain:
    with quiet_imports():
        import nutpie
        from nutpie.compiled_pyfunc import from_pyfunc

    target = from_pyfunc(
        ndim=len(start),
        make_logp_fn=lambda: density,
        make_expand_fn=lambda *_: lambda position: {"position": position.copy()},
        expanded_dtypes=[np.dtype(float)],
        expanded_shapes=[start.shape],
        expanded_names=["position"],
        make_initial_point_fn=lambda _: start.copy(),
    )
    for acceptance in TARGET_ACCEPTANCES:
        trace: Any = nutpie.sample(
            target,
            draws=draws,
            tune=TUNING_DRAWS,
            chains=1,
            cores=1,
            seed=int(rng.integers(2**63)),
            target_accept=acceptance,
            save_warmup=False,
            progress_bar=False,
            return_raw_trace=True,  # turning it into ArviZ's form would take as long as sampling
        )
        values, statistics = (pl.DataFrame(chains[0]).tail(draws) for chains in trace.get_arrow_trace())
        divergences = int(statistics["diverging"].sum())
        if divergences == 0:
            break
    positions = values["position"].explode().to_numpy().reshape(draws, -1)
    return Chain(positions, statistics["logp"].to_numpy(), divergences)
