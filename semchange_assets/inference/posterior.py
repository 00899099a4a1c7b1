"""One model's posterior draws, on the outcome's own scale."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from semchange_assets.inference.design import Design
from semchange_assets.inference.model import from_positions
from semchange_assets.inference.priors import Priors
from semchange_assets.inference.sampling import sample_chains


@dataclass(frozen=True)
class Posterior:
    """Arrays of chains x draws; `shares` has a third axis, with the rise into each bin after the first."""

    design: Design
    intercept: np.ndarray
    total_effect: np.ndarray
    size_slope: np.ndarray
    sigma: np.ndarray
    shares: np.ndarray
    divergences: int

    def parameters(self, bins: Sequence[str]) -> dict[str, np.ndarray]:
        named = {
            "intercept": self.intercept,
            "slope": self.total_effect / (len(bins) - 1),
            "total_effect": self.total_effect,
            "sigma": self.sigma,
        }
        if self.design.has_size:
            named["size_slope"] = self.size_slope
        if self.design.monotonic and len(bins) > 2:
            named |= {f"share[{label}]": self.shares[..., index] for index, label in enumerate(bins[1:])}
        return named

    def bin_means(self) -> np.ndarray:
        """The expected outcome at the mean size, as bins x pooled draws."""
        progress = np.insert(self.shares.cumsum(axis=-1), 0, 0, axis=-1)
        means = self.intercept[..., None] + self.total_effect[..., None] * progress
        return np.ascontiguousarray(means.reshape(self.sigma.size, -1).T)

    def size_effects(self, sizes: np.ndarray) -> np.ndarray:
        """What each size adds to `bin_means`, as sizes x pooled draws."""
        return np.outer(sizes - self.design.size_mean, self.size_slope)


def sample_posterior(
    design: Design, priors: Priors, rng: np.random.Generator, *, draws: int, chains: int
) -> Posterior:
    runs = sample_chains(design, priors, rng, draws=draws, chains=chains)
    positions = np.stack([run.positions for run in runs])
    level, total_effect, gross_size_slope, sigma, step_shares = from_positions(positions)
    size_slope = gross_size_slope - total_effect * (step_shares @ design.steps_on_size)
    return Posterior(
        design=design,
        intercept=level - total_effect * (step_shares @ design.step_means),
        total_effect=total_effect,
        size_slope=size_slope * design.has_size,  # without size, its draws are the prior's
        sigma=sigma,
        shares=_shares_by_bin(design, step_shares, rng),
        divergences=sum(run.divergences for run in runs),
    )


def _shares_by_bin(design: Design, step_shares: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Divide each step among its bins: evenly if linear, else by the prior, which no data inform."""
    parts = [
        step_shares[..., [index]]
        * (
            rng.dirichlet(np.ones(width), step_shares.shape[:2])
            if design.monotonic
            else np.ones(width) / width
        )
        for index, width in enumerate(design.step_widths)
    ]
    return np.concatenate(parts, axis=-1)
