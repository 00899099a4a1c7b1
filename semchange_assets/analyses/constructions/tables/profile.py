"""A construction's collexemes, its types, and its periods."""

from typing import Any

import polars as pl

from semchange_assets.engine.columns import FINITE, SHARE, bin_column, study_column
from semchange_assets.engine.table import Table, column


class _Strength(Table):
    study: str = study_column()
    collocate: str = column("The collocate's lemma.")
    collocate_pos: str = column("Its Universal part of speech.")
    hits: pl.Int64 = column("Its kept hits.", ge=1)
    authors: pl.Int64 = column("Their authors.", ge=1)
    expected: float = column("The hits that it would have by chance.", ge=0)
    log_likelihood: float = column(
        "G², negative below `expected`. It ranks, but counts every hit as evidence.", **FINITE
    )
    log_odds_ratio: float = column("The effect size, with a half added to each cell.", **FINITE)
    lower: float = column(
        "The lower end of a 95% interval that counts authors; empty for one.", nullable=True, **FINITE
    )
    upper: float = column("Its upper end.", nullable=True, **FINITE)
    p_value: float = column("By the same interval.", **SHARE)
    p_adjusted: float = column("The same, Benjamini-Hochberg-adjusted over the study's rows.", **SHARE)


class Collexemes(_Strength):
    """A collocate's attraction to the construction, beside the other words of its class in the searched
    texts.
    """

    key = ("collocate", "collocate_pos")


class PeriodCollexemes(_Strength):
    """A collocate in a bin, beside the construction's hits in all other bins."""

    bin: str = bin_column()

    key = ("bin", "collocate", "collocate_pos")


def _against_column() -> Any:
    return column("What `size` counts: hits or words.", isin=["hits", "words"])


class TypeCurves(Table):
    """The collocate types that random sets of authors reach at a size."""

    study: str = study_column()
    against: str = _against_column()
    size: pl.Int64 = column("The hits or words so far.", ge=0)
    lower: float = column("The 2.5th percentile of the types.", ge=0)
    median: float = column("Their median.", ge=0)
    upper: float = column("Their 97.5th percentile.", ge=0)


class TypeStandings(TypeCurves):
    """A bin's collocate types, beside random sets of authors of its size."""

    bin: str = bin_column()
    types: pl.Int64 = column("The bin's distinct collocates.", ge=0)
    p_value: float = column("Two-sided.", gt=0, le=1)
    p_adjusted: float = column("The same, Holm-adjusted over the bins.", gt=0, le=1)
    direction: str = column("fewer or more, if beyond chance.", nullable=True, isin=["fewer", "more"])

    key = ("against", "bin")


class PeriodMergers(Table):
    """A step in neighbour clustering: two stretches of time become one."""

    study: str = study_column()
    basis: str = column("collocates or frequency.", isin=["collocates", "frequency"])
    step: pl.Int32 = column("From 1, for the most alike.", ge=1)
    first_year: pl.Int32 = column("The first year of the earlier stretch.")
    edge: pl.Int32 = column("The first year of the later.")
    last_year: pl.Int32 = column("The last year of the later.")
    cost: float = column("The variability that the merger adds.", ge=0)
    p_value: float = column("How often shuffled dates give any merger as costly.", gt=0, le=1)
    suggested: bool = column("Whether `edge` is suggested as the edge of a period.")

    key = ("basis", "step")
