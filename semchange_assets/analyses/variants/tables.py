"""The variants' hits, their shares and their curves."""

from typing import Any

import polars as pl

from semchange_assets.engine.columns import FINITE, NOT_EMPTY, SHARE, bin_column, study_column
from semchange_assets.engine.table import Table, column
from semchange_assets.foundation.tables.codes import Shares
from semchange_assets.inference.verdicts import NO_EVIDENCE, TOO_LITTLE_DATA

SHAPES = ["s_curve", "uneven", "reversal", NO_EVIDENCE, TOO_LITTLE_DATA]


def _variant_column(**checks: Any) -> Any:
    return column(
        "The variant's name in the settings, or its code in the concordance.", **NOT_EMPTY, **checks
    )


class VariantHits(Table):
    """A use of one of a study's variants."""

    study: str = study_column()
    variant: str = _variant_column()
    bin: str = bin_column()
    year: pl.Int32 = column("The text's year; of a range, the first.")
    last_year: pl.Int32 = column("The last year that its date allows.")
    doc_id: str = column("The text, as in `documents`; or a concordance's source.")
    position: pl.Int32 = column("The first token, as in `tagged_tokens`; or a concordance's row.", ge=0)
    author: str = column("The text's author.", nullable=True)
    title: str = column("The text's title.", nullable=True)
    genre: str = column("The text's genre.", nullable=True)
    corpus: str = column("The text's corpus.")
    passage: pl.Int32 = column("In a corpus, the passage, as in `cleaned_corpus`.", nullable=True)
    char_start: pl.Int32 = column("The match's first character there.", nullable=True)
    char_end: pl.Int32 = column("The character after its last.", nullable=True)
    attestation_id: str = column("In a concordance, the row, as in `hit_codes`.", nullable=True)
    left_context: str = column("In a concordance, the text before the match.", nullable=True)
    match: str = column("The match.", nullable=True)
    right_context: str = column("The text after it.", nullable=True)


class VariantShares(Shares):
    """A variant in a bin."""

    bin: str = bin_column()
    variant: str = _variant_column()

    key = ("bin", "variant")


class VariantGroups(Shares):
    """A variant among the hits of one genre, or with one value in a column of the concordance."""

    code: str = column("genre, or the column's heading.")
    value: str = column("What stands in it.")
    variant: str = _variant_column()

    key = ("code", "value", "variant")


class VariantSummaries(Table):
    """A parameter of a variant's curve. Read `variant_shapes` first."""

    study: str = study_column()
    variant: str = _variant_column()
    parameter: str = column(
        "One of the [parameters](variants.md#reading-the-result), such as midpoint or slope."
    )
    mean: float = column("The posterior mean; for midpoint and duration, the median.", **FINITE)
    lower: float = column("The lower end of the 95% interval.", **FINITE)
    upper: float = column("Its upper end.", **FINITE)
    r_hat: float = column("Above 1.01, the chains disagree.", gt=0)
    ess: float = column("The effective number of draws.", gt=0)

    key = ("variant", "parameter")

    @staticmethod
    def check_the_interval_runs_upwards() -> pl.Expr:
        return pl.col("lower") <= pl.col("upper")


class VariantShapes(Table):
    """A variant, and the shape of its course against the others."""

    study: str = study_column()
    variant: str = _variant_column(unique=True)
    shape: str = column(f"{', '.join(SHAPES)}.", isin=SHAPES)
    direction: str = column("up or down, for s_curve and uneven.", nullable=True, isin=["up", "down"])
    p_free: float = column("The likelihood ratio test of the free curve against the S-curve.", **SHARE)
    reason: str = column("What is lacking.", nullable=True)
    confounded: str = column("The predictors that cannot be told from the year.", nullable=True)
    hits: pl.Int64 = column("The variant's hits.", ge=0)
    authors: pl.Int64 = column("The authors of all the study's hits.", ge=0)

    @staticmethod
    def check_a_rise_or_fall_has_a_direction() -> pl.Expr:
        return pl.col("shape").is_in(SHAPES[:2]) == pl.col("direction").is_not_null()


class VariantCurves(Table):
    """A point on a variant's curve, for a typical author and the usual mix of the predictors."""

    study: str = study_column()
    variant: str = _variant_column()
    curve: str = column("s_curve or free.", isin=["s_curve", "free"])
    is_chosen: bool = column("Whether `variant_summaries` is of this curve.")
    year: float = column("The year.", **FINITE)
    share: float = column("The posterior median.", ge=0, le=1)
    lower: float = column("The lower end of the 95% interval.", ge=0, le=1)
    upper: float = column("Its upper end.", ge=0, le=1)


class VariantAuthors(Table):
    """An author's use of a variant, beside that of others at the time."""

    study: str = study_column()
    variant: str = _variant_column()
    author: str = column("The author, or a few years’ anonymous texts.")
    year: float = column("The mean year of their hits; a range counts as its middle.", **FINITE)
    hits: pl.Int64 = column("Their hits of all variants.", ge=1)
    share: float = column("This variant's share of them.", ge=0, le=1)
    effect: float = column("In log-odds, how far they lie above the curve.", **FINITE)
    lower: float = column("The lower end of its 95% interval.", **FINITE)
    upper: float = column("Its upper end.", **FINITE)
    years_ahead: float = column("For an S-curve, the same in years.", nullable=True, **FINITE)

    key = ("variant", "author")
