"""What a regression on time is fitted to.

Authors, genres and sources are varying effects. Their sizes are estimated first, by restricted maximum
likelihood (REML), and the rows are then whitened, as in generalised least squares. That leaves rows with
independent errors, each of which expects a mixture of the bins' means.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse
from scipy.optimize import minimize

from semchange_assets.inference.errors import CannotFit

MIN_OBSERVATIONS = 10
ROUNDING = 1e-10  # a relative difference this small is taken to be none
MOST_LEVELS = 30  # of a covariate; the rarer count as one
COVARIATES = ("genre", "source", "corpus")
_LOG_RATIOS = (-9.0, 5.0)  # of an effect's variance to that of the errors


@dataclass(frozen=True)
class Observations:
    y: np.ndarray
    period: np.ndarray
    bins: Sequence[str]
    size: np.ndarray | None
    exposure: Any  # rows by bins, dense or sparse: a row expects `exposure @ bin_means`
    given: np.ndarray  # y before the varying effects were taken out
    authors: np.ndarray | None = None  # numbered from 0


def independent(
    y: np.ndarray, period: np.ndarray, bins: Sequence[str], size: np.ndarray | None = None
) -> Observations:
    y, period = np.asarray(y, dtype=float), np.asarray(period)
    size = None if size is None else np.asarray(size, dtype=float)
    for values in (y, period) if size is None else (y, period, size):
        if values.shape != (y.size,) or not np.isfinite(values).all():
            raise ValueError("y, period and size must each hold one finite number for every observation.")
    occupied = np.unique(period)
    if len(occupied) < 2:
        raise CannotFit("fewer than two bins have data, so there is no trend to estimate")
    if (occupied % 1).any() or (occupied[0], occupied[-1]) != (0, len(bins) - 1):
        raise ValueError("period must index bins, which must run from the first to the last bin with data.")
    if len(set(bins)) < len(bins):
        raise ValueError("Each bin needs its own label.")
    if len(y) < MIN_OBSERVATIONS:
        raise CannotFit(f"there are only {len(y)} observations, and a trend needs {MIN_OBSERVATIONS}")
    if np.ptp(y) <= ROUNDING * np.abs(y).max():
        raise CannotFit(f"the outcome is {y[0]:g} in every observation, so there is no variation to explain")
    period = period.astype(np.int64)
    return Observations(y, period, bins, size, indicators(period), y)


def indicators(numbers: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(numbers)), (np.arange(len(numbers)), numbers)))


def observe_rows(rows: pl.DataFrame, labels: Sequence[str]) -> Observations:
    """From `bin` and `value`, with either `size` or `author` and the COVARIATES."""
    period = rows["bin"].replace_strict(labels, range(len(labels)), return_dtype=pl.Int64).to_numpy()
    first, last = (period.min(), period.max()) if len(period) else (0, -1)
    size = rows["size"].to_numpy() if "size" in rows else None
    plain = independent(rows["value"].to_numpy(), period - first, labels[first : last + 1], size)
    if "author" not in rows:
        return plain
    authors, *covariates = (
        np.unique(rows[name].rank("dense").fill_null(0).to_numpy(), return_inverse=True)[1]
        for name in ("author", *COVARIATES)
    )
    return with_varying_effects(plain, authors, covariates)


def with_varying_effects(
    plain: Observations, authors: np.ndarray, covariates: Sequence[np.ndarray]
) -> Observations:
    factors = [each for each in map(_levels, covariates) if each.shape[1] > 1]
    widths, bins = [each.shape[1] for each in factors], plain.exposure.shape[1]
    columns = np.column_stack([*factors, plain.exposure.toarray(), plain.y - plain.y.mean()])
    counts, sums = np.bincount(authors), indicators(authors).T @ columns
    products = columns.T @ columns
    by_count = {count: sums[counts == count].T @ sums[counts == count] for count in np.unique(counts)}
    is_empty = np.diag(products)[sum(widths) :] == 0

    def deviance(log_ratios: np.ndarray) -> float:
        """REML with sigma profiled out: log|V| + log|X' V⁻¹ X| + (n - p) log(residual squares).

        V = I + the sum of ratio · Z Z' over the effects, Z being their indicators. X marks the p bins.
        """
        ratio, ridge = np.exp(log_ratios[0]), np.exp(-log_ratios[1:]).repeat(widths)
        # Sherman-Morrison for each author: (I + ratio · 1 1')⁻¹ = I - ratio / (1 + count · ratio) · 1 1'.
        gram = products - sum(own * ratio / (1 + count * ratio) for count, own in by_count.items())
        # Henderson's mixed-model equations, bordered by y: the last pivot² is the residual squares.
        pivots = np.diag(np.linalg.cholesky(gram + np.diag([*ridge, *is_empty + ROUNDING * len(authors)])))
        log_dets = np.log1p(counts * ratio).sum() - np.log(ridge).sum() + 2 * np.log(pivots[:-1]).sum()
        return float(log_dets + 2 * (len(authors) - bins + is_empty.sum()) * np.log(pivots[-1]))

    # An author who is in one bin cannot be told from the error.
    bounds = [_LOG_RATIOS if counts.max() > 1 else (-30.0, -30.0), *[_LOG_RATIOS] * len(factors)]
    ratios = np.exp(minimize(deviance, [min(high, -2) for _, high in bounds], bounds=bounds).x)
    columns[:, -1] = plain.y
    # Quasi-demeaning whitens for authors: each row loses 1 - (1 + count · ratio)^-½ of its author's mean.
    shared = (1 - (1 + counts * ratios[0]) ** -0.5) / counts
    columns -= (shared[:, None] * (indicators(authors).T @ columns))[authors]
    effects, rest = columns[:, : sum(widths)] * np.sqrt(ratios[1:].repeat(widths)), columns[:, sum(widths) :]
    if factors:  # and for the covariates: (I + U D² U')^-½ = I - U (1 - (1 + D²)^-½) U'
        axes, lengths, _ = np.linalg.svd(effects, full_matrices=False)
        rest = rest - axes * (1 - (1 + lengths**2) ** -0.5) @ (axes.T @ rest)
    return replace(plain, y=rest[:, -1], exposure=rest[:, :-1], authors=authors)


def _levels(numbers: np.ndarray) -> np.ndarray:
    ranks = np.argsort(np.argsort(-np.bincount(numbers), kind="stable"))
    return indicators(np.minimum(ranks[numbers], MOST_LEVELS)).toarray()
