"""The table that compares fitted models by how well they predict."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict

import numpy as np
import polars as pl

from semchange_assets.inference.criteria import akaike_weights, information_criteria
from semchange_assets.inference.observations import Observations, indicators
from semchange_assets.inference.posterior import Posterior

VALUES_PER_BLOCK = 250_000  # 2 MB of log-likelihood at a time
DRAWS_FOR_AUTHORS = 1000


def compare(posteriors: Mapping[str, Posterior], observed: Observations) -> pl.DataFrame:
    if observed.authors is None:  # replicates are many and mostly alike
        columns = [observed.y, observed.period, *([] if observed.size is None else [observed.size])]
        _, rows, counts = np.unique(np.column_stack(columns), axis=0, return_index=True, return_counts=True)
        units = np.arange(len(rows))
    else:
        rows = np.argsort(observed.authors, kind="stable")
        units, counts = observed.authors[rows], np.ones(observed.authors.max() + 1, int)
    records = []
    for model, posterior in posteriors.items():
        criteria = information_criteria(_log_likelihoods(posterior, observed, rows, units), counts)
        records.append({"model": model, **asdict(criteria), "divergences": posterior.divergences})
    table = pl.DataFrame(records)
    weights = pl.Series("weight", akaike_weights(table["waic"].to_numpy()))
    return table.insert_column(table.get_column_index("looic"), weights)


def _log_likelihoods(
    posterior: Posterior, observed: Observations, rows: np.ndarray, units: np.ndarray
) -> Iterator[np.ndarray]:
    """Of each unit that is left out, which is the sum over its rows."""
    step = 1 if observed.authors is None else max(1, posterior.sigma.size // DRAWS_FOR_AUTHORS)
    bin_means, sigma = posterior.bin_means()[:, ::step], posterior.sigma.ravel()[::step]
    log_peak = -np.log(sigma * np.sqrt(2 * np.pi))
    starts = np.searchsorted(units, np.arange(0, units[-1] + 1, max(1, VALUES_PER_BLOCK // len(sigma))))
    for own, own_units in zip(np.split(rows, starts[1:]), np.split(units, starts[1:]), strict=True):
        residuals = observed.y[own, None] - observed.exposure[own] @ bin_means
        if observed.size is not None:
            residuals -= posterior.size_effects(observed.size[own])[:, ::step]
        yield indicators(own_units - own_units[0]).T @ (log_peak - (residuals / sigma) ** 2 / 2)
