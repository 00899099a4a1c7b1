"""The regressions on time of Fonteyn & Manjavacas (2021): LINEAR(P) and MONO(P), with and without +S.

    y ~ Normal(intercept + slope * D * progress[bin] + size_slope * (size - mean size), sigma)

D is the number of bins less one. `progress` runs from 0 in the first bin to 1 in the last: evenly in a
linear model, and as the cumulative sum of the shares in a monotonic one (brms's `mo()`).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from semchange_assets.inference.caveats import bin_caveats, fit_caveats
from semchange_assets.inference.comparison import compare
from semchange_assets.inference.design import Design, least_squares, make_design
from semchange_assets.inference.draws import draws_table, to_inference_data
from semchange_assets.inference.errors import CannotFit
from semchange_assets.inference.observations import ROUNDING, Observations, independent
from semchange_assets.inference.posterior import sample_posterior
from semchange_assets.inference.predictions import predict
from semchange_assets.inference.priors import Priors, default_priors
from semchange_assets.inference.summaries import summarise

__all__ = ["CannotFit", "Priors", "TrendFits", "fit_observations", "fit_trends", "to_inference_data"]

MIN_CHAINS = 2  # R-hat compares chains
MIN_DRAWS = 50  # PSIS fits a distribution to the tail of the draws


@dataclass(frozen=True)
class TrendFits:
    """The fitted models. Intervals are 95% and equal-tailed; WAIC and LOOIC are on the deviance scale.

    `intercept` is the expected outcome in the first bin (at the mean size), `slope` the mean change per
    bin, `total_effect` the change from the first bin to the last, `size_slope` the change per type, and
    `share[BIN]` the part of the total effect that falls between the previous bin and BIN.
    """

    summaries: pl.DataFrame
    comparison: pl.DataFrame
    draws: pl.DataFrame
    predictions: pl.DataFrame
    notes: list[str]


def fit_trends(
    y: np.ndarray,
    period: np.ndarray,
    bins: Sequence[str],
    size: np.ndarray | None,
    *,
    seed: int,
    draws: int = 1000,
    chains: int = 4,
    priors: Priors | None = None,
) -> TrendFits:
    """Fit `linear` and `mono`, and with `size` (the number of distinct types) `linear+s` and `mono+s`.

    `bins` labels consecutive bins from the first to the last that has data, and `period` indexes into it.
    The priors are `default_priors` unless given. Raises `CannotFit` if the data cannot support the models.

    The models take the observations to be independent. Bootstrap replicates are not, so for those the
    intervals describe the shape of the trend and are no evidence that there is one.

        fits = fit_trends(y, period, ["1800-1849", "1850-1899", "1900-1949"], None, seed=1)
        fits.summaries.filter(model="mono", parameter="total_effect")
    """
    observed = independent(y, period, bins, size)
    return fit_observations(observed, seed=seed, draws=draws, chains=chains, priors=priors)


def fit_observations(
    observed: Observations, *, seed: int, draws: int = 1000, chains: int = 4, priors: Priors | None = None
) -> TrendFits:
    if chains < MIN_CHAINS or draws < MIN_DRAWS:
        raise ValueError(f"The diagnostics need at least {MIN_CHAINS} chains of {MIN_DRAWS} draws.")
    period, bins, size = observed.period, observed.bins, observed.size
    notes = list(bin_caveats(period, bins))
    if size is not None and not _varies_within_a_bin(size, period):
        size = None
        notes.append(
            "The models with +s are left out: the number of types never varies within a bin, so its effect "
            "cannot be told from that of time."
        )

    designs = _designs(observed, size is not None)
    priors = priors or default_priors(observed.given, len(bins), size)
    rng = np.random.default_rng(seed)
    posteriors = {
        model: sample_posterior(design, priors, rng, draws=draws, chains=chains)
        for model, design in designs.items()
    }
    parameters = {model: posterior.parameters(bins) for model, posterior in posteriors.items()}
    summaries = pl.concat(summarise(model, values) for model, values in parameters.items())
    comparison = compare(posteriors, observed)
    return TrendFits(
        summaries=summaries,
        comparison=comparison,
        draws=pl.concat(draws_table(model, values) for model, values in parameters.items()),
        predictions=pl.concat(predict(model, fit, bins, size, rng) for model, fit in posteriors.items()),
        notes=[*notes, *fit_caveats(posteriors, summaries, comparison)],
    )


def _varies_within_a_bin(size: np.ndarray, period: np.ndarray) -> bool:
    _, first, group = np.unique(period, return_index=True, return_inverse=True)
    return bool(np.abs(size - size[first][group]).max() > ROUNDING * np.abs(size).max())


def _designs(observed: Observations, has_size: bool) -> dict[str, Design]:
    designs = {
        form + "+s" * with_size: make_design(observed, monotonic=form == "mono", with_size=with_size)
        for with_size in dict.fromkeys([False, has_size])
        for form in ("linear", "mono")
    }
    for design in designs.values():
        unexplained = min(least_squares(design, direction).residual_squares for direction in (1, -1))
        if unexplained <= ROUNDING * design.y_y:
            cause = "the bin and the number of types" if design.has_size else "the bin"
            raise CannotFit(f"the outcome follows exactly from {cause}, so its spread cannot be estimated")
    return designs
