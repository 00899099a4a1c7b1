"""Usages of chosen words, as a contextual model reads them."""

from typing import Annotated, Any

import polars as pl

from semchange_assets.engine.columns import FINITE, SHARE, bin_column, doc_column
from semchange_assets.engine.table import Table, column
from semchange_assets.inference.significance import VERDICTS, verdict_fits_p


def _word_column(**checks: Any) -> Any:
    return column("The word, as under `[usages]`.", **checks)


def _sense_column() -> Any:
    return column("The sense's number in its word, from 1 for the commonest.", ge=1)


class _Usage(Table):
    word: str = column("The word, as under `[usages]`, or one drawn as a control.")
    doc_id: str = doc_column()
    position: pl.Int32 = column("The word's position, as in `tagged_tokens`.", ge=0)

    key = ("word", "doc_id", "position")


class UsageSamples(_Usage):
    """A sampled use of a word, as the model is given it."""

    bin: str = bin_column()
    before: str = column("The text before the word, in modern spelling.")
    target: str = column("The word, in modern spelling.", ne="")
    after: str = column("The text after it.")
    company: Annotated[pl.List, pl.String()] = column("The nouns, verbs and adjectives near it.")


class UsageVectors(_Usage):
    """A sampled use and its vector."""

    encoder: str = column("The model's revision, layer and pooling.")
    vector: Annotated[pl.List, pl.Float32()] = column("The vector, of length 1.")

    @staticmethod
    def check_of_length_one() -> pl.Expr:
        return pl.col("vector").list.eval(pl.element() ** 2).list.sum().is_between(0.99, 1.01)


class UsageChange(Table):
    """A word under `[usages]`, and how far its later uses lie from its earlier ones."""

    word: str = _word_column(unique=True)
    uses: pl.Int32 = column("Its sampled uses.", ge=0)
    change_bin: str = bin_column("The first bin after its clearest change.", nullable=True)
    apd: float = column("Average pairwise cosine distance of uses across that cut.", nullable=True, **FINITE)
    apd_shuffled: float = column("Its mean with shuffled dates.", nullable=True, **FINITE)
    shift: float = column("The distance across that cut less that within its sides.", nullable=True, **FINITE)
    ordinary_shift: float = column(
        "The upper quartile of the control words' shifts.", nullable=True, **FINITE
    )
    p_value: float = column("The larger of the p-values with and without regard to genre.", **SHARE)
    p_adjusted: float = column("The same, Benjamini-Hochberg-adjusted over these words.", **SHARE)
    verdict: str = column(
        "As in `word_change`; or drift, for a shift that is beyond chance but no more than ordinary.",
        isin=[*VERDICTS, "drift"],
    )
    silhouette: float = column(
        "Of its senses; near 0 they blur. Empty for one sense.", nullable=True, ge=-1, le=1
    )

    @staticmethod
    def check_verdict_follows_p() -> pl.Expr:
        is_ordinary = (pl.col("shift") <= pl.col("ordinary_shift")).fill_null(False)
        is_drift = pl.col("verdict") == "drift"
        return pl.when(is_drift).then(is_ordinary).otherwise(verdict_fits_p())


class UsageSenses(Table):
    """A cluster of a word's uses. It may be a sense, a construction or a topic."""

    word: str = _word_column()
    sense: pl.Int32 = _sense_column()
    uses: pl.Int32 = column("Its sampled uses.", ge=1)
    keywords: Annotated[pl.List, pl.String()] = column("The words that set its contexts apart.")
    form: str = column("The inflected form, if the cluster is little else than that form.", nullable=True)


class UsageSenseShares(Table):
    """A sense in a bin."""

    word: str = _word_column()
    sense: pl.Int32 = _sense_column()
    bin: str = bin_column()
    uses: pl.Int32 = column("Its sampled uses there.", ge=0)
    share: float = column("Its share of the word's sampled uses there.", ge=0, le=1)


class UsageSenseUses(_Usage):
    """A sampled use and its sense."""

    sense: pl.Int32 = _sense_column()
    typicality: float = column("Its cosine with the sense's centre.", **FINITE)
