"""The regressions on time."""

import polars as pl

from semchange_assets.engine.columns import FINITE, bin_column, study_column
from semchange_assets.engine.table import Table, column


class _ModelTable(Table):
    study: str = study_column()
    outcome: str = column(
        "As in `author_values`. With `paper_regression`, also paper_optimal_k and paper_sentiment."
    )
    model: str = column(
        "linear or mono (monotonic) in time; in paper_optimal_k, +s controls for the number of types.",
        isin=["linear", "mono", "linear+s", "mono+s"],
    )


class PosteriorSummaries(_ModelTable):
    """A parameter of a regression on time. Whether the trend is more than drift is in `change_tests`."""

    parameter: str = column(
        "intercept, slope (per bin), total_effect, sigma, size_slope, or a bin's share[...] of the effect."
    )
    mean: float = column("The posterior mean.", **FINITE)
    lower: float = column("The 2.5th percentile.", **FINITE)
    upper: float = column("The 97.5th percentile.", **FINITE)
    r_hat: float = column("Agreement of the chains; should be at most 1.01.", gt=0)
    ess: float = column("Bulk effective sample size; should be at least 400.", gt=0)
    mcse: float = column("Monte Carlo error of the mean.", ge=0)

    key = ("outcome", "model", "parameter")

    @staticmethod
    def check_intervals_are_in_order() -> pl.Expr:
        return pl.col("lower") <= pl.col("upper")


class ModelComparison(_ModelTable):
    """A model, and how well it predicts beside the other models of its outcome."""

    waic: float = column("WAIC on the deviance scale; lower is better.", **FINITE)
    waic_se: float = column("Its standard error.", ge=0)
    p_waic: float = column("The effective number of parameters.", ge=0)
    weight: float = column("The model's WAIC weight; an outcome's sum to 1.", ge=0, le=1)
    looic: float = column("PSIS-LOO on the deviance scale. Like WAIC, it leaves out whole authors.", **FINITE)
    looic_se: float = column("Its standard error.", ge=0)
    max_pareto_k: float = column("The worst Pareto k; above 0.7 neither criterion is reliable.")
    divergences: pl.Int64 = column("Divergent transitions; should be 0.", ge=0)

    key = ("outcome", "model")


class PosteriorDraws(_ModelTable):
    """A draw of one parameter from a model's posterior."""

    parameter: str = column("The parameter, as in `posterior_summaries`.")
    chain: pl.Int32 = column("The chain, from 0.", ge=0)
    draw: pl.Int32 = column("The draw's number in its chain, from 0.", ge=0)
    value: float = column("The value drawn.", **FINITE)


class PosteriorPredictions(_ModelTable):
    """What a model predicts for a bin; for a +s model, at three numbers of types."""

    bin: str = bin_column()
    size_percentile: pl.Int32 = column("The percentile of the number of types.", nullable=True)
    size: float = column("That number of types.", nullable=True)
    mean: float = column("The expected outcome.", **FINITE)
    mean_lower: float = column("The 2.5th percentile of the expected outcome.", **FINITE)
    mean_upper: float = column("Its 97.5th percentile.", **FINITE)
    lower: float = column("The 2.5th percentile of a new observation.", **FINITE)
    upper: float = column("Its 97.5th percentile.", **FINITE)
