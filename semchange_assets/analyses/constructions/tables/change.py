"""The verdicts, their controls, and what lies behind them."""

from typing import Any

import polars as pl

from semchange_assets.engine.columns import FINITE, SHARE, bin_column, study_column
from semchange_assets.engine.table import Table, column
from semchange_assets.inference.significance import ALPHA
from semchange_assets.inference.verdicts import (
    TOO_LITTLE_DATA,
    VERDICTS,
)


def _measure_column(**checks: Any) -> Any:
    return column("One of the [measures](methods.md#tests-of-change), or one of your own.", **checks)


class ChangeTests(Table):
    """A measure of change, tested against shuffled dates and under controls; or the study's one verdict."""

    study: str = study_column()
    measure: str = column(
        "overall, for the study's verdict; a [measure](methods.md#tests-of-change); or one of your own.",
        unique=True,
    )
    effect: float = column(
        "The change from first bin to last (or across the cut), less its mean under shuffling.",
        nullable=True,
        **FINITE,
    )
    lower: float = column(
        "The lower end of a 95% interval that resamples authors. It is not adjusted, and agrees with "
        "`p_value`.",
        nullable=True,
        **FINITE,
    )
    upper: float = column("Its upper end.", nullable=True, **FINITE)
    direction: str = column(
        "up or down; apart for meaning and shift; empty for optimal_k.",
        nullable=True,
        isin=["up", "down", "apart"],
    )
    change_bin: str = bin_column("For meaning and shift, the first bin after the cut.", nullable=True)
    word: str = column("For meaning, the own word that was read; several are joined by /.", nullable=True)
    p_value: float = column(
        "The permutation test's p; two-sided, except across a cut. For overall, the least of them.",
        nullable=True,
        gt=0,
        le=1,
    )
    p_adjusted: float = column(
        "The same, Holm-adjusted over the study's measures.", nullable=True, gt=0, le=1
    )
    verdict: str = column(
        "One of the [verdicts](constructions.md#reading-the-result). Only overall can be changed or drift.",
        isin=VERDICTS,
    )
    reason: str = column("What speaks against it, or what is lacking.", nullable=True)
    movement: float = column(
        "The [comparable form](methods.md#ordinary-frames) of the effect.", nullable=True, **FINITE
    )
    usual_movement: float = column("The ordinary frames' median movement.", nullable=True, **FINITE)
    score: float = column("As in `frame_standings`.", nullable=True, **FINITE)
    percentile: float = column("`frames_behind` as a percentage of `frames`.", nullable=True, ge=0, le=100)
    frames: pl.Int64 = column("The ordinary frames that have this measure.", nullable=True, ge=0)
    frames_behind: pl.Int64 = column("Those that moved less far in its direction.", nullable=True, ge=0)
    hits: pl.Int64 = column("The sampled hits that took part.", ge=0)
    blocks: pl.Int64 = column("Their blocks: one author in one bin, or a few years’ anonymous texts.", ge=0)

    @staticmethod
    def check_a_verdict_has_its_p_value_or_its_reason() -> pl.Expr:
        tested = (pl.col("p_adjusted") >= pl.col("p_value")).fill_null(False)
        is_lacking = pl.col("verdict") == TOO_LITTLE_DATA
        return pl.when(is_lacking).then(pl.col("reason").is_not_null()).otherwise(tested)

    @staticmethod
    def check_the_interval_agrees_with_p() -> pl.Expr:
        holds_zero = (pl.col("lower") <= 0) & (pl.col("upper") >= 0)
        return (holds_zero == (pl.col("p_value") > ALPHA)).fill_null(True)


class FrameMovements(Table):
    """An ordinary frame's movement in one measure, for all studies of its shape."""

    phrase: str = column("The frame's words.")
    hits: pl.Int64 = column("Its matches.", ge=1)
    measure: str = _measure_column()
    movement: float = column(
        "The [comparable form](methods.md#ordinary-frames) of the effect.",
        **FINITE,
    )

    key = ("phrase", "measure")


class OrdinaryFrames(FrameMovements):
    """A phrase of a study's shape and frequency from the same texts, and how far it moves in one measure."""

    study: str = study_column()


class FrameStandings(Table):
    """A study or one of its ordinary frames, and how unusual its movement in one measure is."""

    study: str = study_column()
    phrase: str = column("The frame's words; empty for the study itself.", nullable=True)
    measure: str = column("As in `change_tests`.")
    movement: float = column("As in `ordinary_frames`; empty for overall.", nullable=True, **FINITE)
    score: float = column(
        "Robust standard deviations above the frames' median. For overall, the sum of those of meaning and "
        "frequency, over √2.",
        **FINITE,
    )


class AuthorValues(Table):
    """One author's part in one measure in one bin: what the posteriors take as an observation."""

    study: str = study_column()
    outcome: str = column("The measure, as in `change_tests`.")
    bin: str = bin_column()
    author: str = column("The author, or a few years’ anonymous texts.")
    genre: str = column("Their commonest genre in the bin.", nullable=True)
    source: str = column("Their commonest collection.", nullable=True)
    corpus: str = column("Their commonest corpus.")
    value: float = column("A jackknife pseudo-value. Their mean in a bin is the measure there.", **FINITE)

    key = ("outcome", "bin", "author")


class ChangeCurves(Table):
    """A measure in a bin, and the band in which it lies when the dates are shuffled."""

    study: str = study_column()
    measure: str = _measure_column()
    bin: str = bin_column("The bin; for meaning and shift, the first bin after the cut.")
    value: float = column("The measure.", nullable=True)
    lower: float = column("Its 2.5th percentile under shuffling.", nullable=True, **FINITE)
    upper: float = column("Its 97.5th percentile.", nullable=True, **FINITE)

    key = ("measure", "bin")


class Robustness(Table):
    """A control of a measure: the test again, with one other explanation ruled out."""

    study: str = study_column()
    measure: str = _measure_column()
    control: str = column(
        "within_genre, within_source, within_corpus or without_top_collocate.",
        isin=["within_genre", "within_source", "within_corpus", "without_top_collocate"],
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
    """A collocate, and its part in the shift. It means something only if the shift is beyond chance."""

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


class ClusterValues(AuthorValues):
    """One author's use of one of the three commonest clusters in one bin, for the posteriors."""

    outcome: str = column("The cluster, as in cluster_1.")
    value: float = column("The cluster's share of the author's sampled hits.", ge=0, le=1 + 1e-9)
