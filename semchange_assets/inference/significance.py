"""From shuffles to p-values, and from many p-values to verdicts."""

from collections.abc import Sequence

import numpy as np
import polars as pl

ALPHA = 0.05
TIE = 1e-9
VERDICTS = ["changed", "genre", "no_evidence", "too_little_data"]


def most_extreme_cut(statistics: np.ndarray, cut: int | None = None) -> tuple[int, float]:
    """The most extreme cut in time, or the given one, and its p among each dating's most extreme.

    Rows are datings, the true one first. Each cut counts in its own standard deviations, or the noisy ones
    near the ends would always be the largest.
    """
    scores = (statistics - statistics.mean(axis=0)) / (statistics.std(axis=0) + TIE)
    cut = int(scores[0].argmax()) if cut is None else cut
    return cut, float((scores.max(axis=1) >= scores[0, cut] - 1e-6).mean())


def holm(p_values: Sequence[float]) -> np.ndarray:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def benjamini_hochberg(p_values: pl.Series) -> pl.Series:
    """Empty ones stay so. SciPy's takes a second to import, which `word` cannot spare."""
    p, rank = pl.col("p").cast(pl.Float64), pl.col("p").rank("max")
    rows = pl.DataFrame({"p": p_values}).with_row_index().sort("p", descending=True)
    return rows.with_columns((p * p.count() / rank).cum_min()).sort("index")["p"]


def verdict_fits_p() -> pl.Expr:
    verdict, p = pl.col("verdict"), pl.col("p_adjusted")
    return (
        pl.when(p.is_null())
        .then(verdict == "too_little_data")
        .otherwise((p <= ALPHA) == verdict.is_in(["changed", "drift"]))
    )


def with_verdicts(words: pl.DataFrame) -> pl.DataFrame:
    """From `p_any_genre` and `p_value`, which also allows for genre. Both are empty for an untested word."""
    return words.with_columns(p_adjusted=benjamini_hochberg(words["p_value"])).with_columns(
        verdict=pl.when(pl.col("p_adjusted").is_null())
        .then(pl.lit("too_little_data"))
        .when(pl.col("p_adjusted") <= ALPHA)
        .then(pl.lit("changed"))
        .when(benjamini_hochberg(words["p_any_genre"]) <= ALPHA)
        .then(pl.lit("genre"))
        .otherwise(pl.lit("no_evidence"))
    )
