"""Posterior means and intervals, with the diagnostics that say whether to trust them."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from semchange_assets.inference.quiet import quiet_imports

INTERVAL = (0.025, 0.975)


def summarise(model: str, parameters: Mapping[str, np.ndarray]) -> pl.DataFrame:
    """A row for each array of chains x draws. R-hat is rank-normalised and split; `ess` is the bulk ESS."""
    with quiet_imports():
        import arviz as az

    records = []
    for parameter, values in parameters.items():
        lower, upper = np.quantile(values, INTERVAL)
        records.append(
            {
                "model": model,
                "parameter": parameter,
                "mean": float(values.mean()),
                "lower": float(lower),
                "upper": float(upper),
                "r_hat": float(az.rhat(values)),
                "ess": float(az.ess(values)),
                "mcse": float(values.std(ddof=1) / np.sqrt(az.ess(values, method="mean"))),
            }
        )
    return pl.DataFrame(records)
