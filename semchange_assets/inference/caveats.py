"""Plain-language notes on what a reader must know before quoting a fit."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import polars as pl

from semchange_assets.inference.posterior import Posterior

# The limits of Vehtari et al. (2021) for R-hat and ESS, and of Vehtari et al. (2017) for Pareto k.
MAX_R_HAT = 1.01
MIN_ESS = 400
MAX_PARETO_K = 0.7


def bin_caveats(period: np.ndarray, bins: Sequence[str]) -> Iterator[str]:
    if len(bins) == 2:
        yield "With two bins the linear and monotonic models are the same model."
    empty = [label for label, count in zip(bins, np.bincount(period), strict=True) if count == 0]
    if empty:
        yield (
            f"No data in {', '.join(empty)}. Predictions there are interpolated, and how the change across "
            "such a gap divides into shares comes from the prior alone."
        )


def fit_caveats(
    posteriors: Mapping[str, Posterior], summaries: pl.DataFrame, comparison: pl.DataFrame
) -> Iterator[str]:
    unsettled = summaries.filter((pl.col("r_hat") > MAX_R_HAT) | (pl.col("ess") < MIN_ESS))["model"]
    for model, max_pareto_k in comparison.select("model", "max_pareto_k").iter_rows():
        posterior = posteriors[model]
        rising = (posterior.total_effect > 0).mean(axis=1)
        if rising.max() - rising.min() > 0.5:
            yield (
                f"{model}: the chains disagree on whether the outcome rises or falls, a sign that it is "
                "not monotonic; do not quote this model's effect or its WAIC."
            )
        elif model in unsettled:
            yield (
                f"{model}: R-hat is above {MAX_R_HAT} or the effective sample size below {MIN_ESS}, so the "
                "estimates are imprecise; raise `posterior_draws`."
            )
        if posterior.divergences:
            yield f"{model}: {posterior.divergences} draws diverged, so the intervals may be wrong."
        if max_pareto_k > MAX_PARETO_K:
            yield f"{model}: single observations sway the fit, so its WAIC and LOO are unreliable."
