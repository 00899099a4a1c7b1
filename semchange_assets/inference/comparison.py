"""The table that compares fitted models by how well they predict."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict

import numpy as np
import polars as pl

from semchange_assets.inference.criteria import akaike_weights, information_criteria
from semchange_assets.inference.posterior import Posterior

VALUES_PER_BLOCK = 250_000  # 2 MB of log-likelihood at a time


def compare(
    posteriors: Mapping[str, Posterior], y: np.ndarray, period: np.ndarray, size: np.ndarray | None
) -> pl.DataFrame:
    records = []
    for model, posterior in posteriors.items():
        sizes = size if size is not None and posterior.design.has_size else np.zeros(len(y))
        rows, counts = np.unique(np.column_stack([y, period, sizes]), axis=0, return_counts=True)
        criteria = information_criteria(_log_likelihoods(posterior, rows), counts)
        records.append({"model": model, **asdict(criteria), "divergences": posterior.divergences})
    table = pl.DataFrame(records)
    weights = pl.Series("weight", akaike_weights(table["waic"].to_numpy()))
    return table.insert_column(table.get_column_index("looic"), weights)


def _log_likelihoods(posterior: Posterior, rows: np.ndarray) -> Iterator[np.ndarray]:
    bin_means, sigma = posterior.bin_means(), posterior.sigma.ravel()
    log_peak = -np.log(sigma * np.sqrt(2 * np.pi))
    block_length = max(1, VALUES_PER_BLOCK // len(sigma))
    for first in range(0, len(rows), block_length):
        y, period, size = rows[first : first + block_length].T
        residuals = y[:, None] - bin_means[period.astype(int)] - posterior.size_effects(size)
        yield log_peak - (residuals / sigma) ** 2 / 2
