"""The verdicts, their controls, and what lies behind them."""

from typing import Any

import polars as pl

from semchange_assets.engine.columns import FINITE, SHARE, bin_column, study_column
from semchange_assets.engine.table import Table, column


def _measure_column(**checks: Any) -> Any:
    return column("optimal_k, sentiment, diversity, shift, or a measure of your own.", **checks)


class ChangeTests(Table):
    """A measure of change, tested against the same measure with the dates shuffled among authors."""

    study: str = study_column()
    measure: str = _measure_column(unique=True)
    effect: float = column(
        "The change from first bin to last (for shift, across the cut), less its mean under shuffling.",
        nullable=True,
        **FINITE,
    )
    lower: float = column("The lower end of a 95% interval that resamples authors.", nullable=True, **FINITE)
    upper: float = column("Its upper end.", nullable=True, **FINITE)
    direction: str = column("up or down; apart for shift.", nullable=True, isin=["up", "down", "apart"])
    change_bin: str = bin_column("For shift, the first bin after the cut.", nullable=True)
    p_value: float = column(
        "The permutation test's p; two-sided, except for shift.", nullable=True, gt=0, le=1
    )
    p_adjusted: float = column(
        "The same, Holm-adjusted over the study's measures.", nullable=True, gt=0, le=1
    )
    verdict: str = column(
        "changed, no_evidence or too_little_data.", isin=["changed", "no_evidence", "too_little_data"]
    )
    reason: str = column("What is lacking, if there is too little data.", nullable=True)
    hits: pl.Int64 = column("The sampled hits that took part.", ge=0)
    blocks: pl.Int64 = column("Their blocks: one author in one bin, or an anonymous text.", ge=0)

    @staticmethod
    def check_a_verdict_has_its_p_value_or_its_reason() -> pl.Expr:
        tested = (pl.col("p_adjusted") >= pl.col("p_value")).fill_null(False)
        is_lacking = pl.col("verdict") == "too_little_data"
        return pl.when(is_lacking).then(pl.col("reason").is_not_null()).otherwise(tested)


class ChangeCurves(Table):
    """A measure in a bin, and the band in which it lies when the dates are shuffled."""

    study: str = study_column()
    measure: str = _measure_column()
    bin: str = bin_column("The bin; for shift, the first bin after the cut.")
    value: float = column(
        "The measure; for sentiment, the mean of the collocates new in the bin.", nullable=True
    )
    lower: float = column("Its 2.5th percentile under shuffling.", nullable=True, **FINITE)
    upper: float = column("Its 97.5th percentile.", nullable=True, **FINITE)

    key = ("measure", "bin")


class Robustness(Table):
    """A control of a measure: the test again, with one other explanation ruled out."""

    study: str = study_column()
    measure: str = _measure_column()
    control: str = column(
        "within_genre, within_corpus, without_top_collocate or against_random_words.",
        isin=["within_genre", "within_corpus", "without_top_collocate", "against_random_words"],
    )
    outcome: str = column(
        "holds if p is at most 0.05 and the direction is the same; fails; or untestable.",
        isin=["holds", "fails", "untestable"],
    )
    effect: float = column("The effect under this control.", nullable=True, **FINITE)
    p_value: float = column("Its p, not adjusted. Above 0.05 it rests on fewer shuffles.", **SHARE)
    collocate: str = column("The collocate that was left out.", nullable=True)
    reason: str = column("Why the control could not be run.", nullable=True)

    key = ("measure", "control")


class ShiftDrivers(Table):
    """A collocate, and its part in the shift. It means something only if the shift's verdict is `changed`."""

    study: str = study_column()
    collocate: str = column("The collocate's lemma.", unique=True)
    share_before: float = column(
        "Its share of the hits before the cut, with authors weighed equally.", ge=0, le=1
    )
    share_after: float = column("Its share after the cut.", ge=0, le=1)
    contribution: float = column("Its part of the energy distance; the parts sum to 1.", **FINITE)


class ConsensusClusters(Table):
    """A collocate in a cluster that holds together over the bootstrap replicates."""

    study: str = study_column()
    cluster: pl.Int32 = column("The cluster's number, from 1 for the most used.", ge=1)
    collocate: str = column("The collocate's lemma.", unique=True)
    hits: pl.Int64 = column("Its sampled hits.", ge=1)
    stability: float = column(
        "How often it fell with the other members when drawn with them; empty if it is alone.", **SHARE
    )


class ClusterShares(Table):
    """A consensus cluster in a bin."""

    study: str = study_column()
    cluster: pl.Int32 = column("The cluster, as in `consensus_clusters`.", ge=1)
    label: str = column("Its commonest members.")
    bin: str = bin_column()
    hits: pl.Int64 = column("Its sampled hits in the bin.", ge=0)
    share: float = column("Their share of the bin's sampled hits that have a vector.", ge=0, le=1)

    key = ("cluster", "bin")
