"""Usages of chosen words, as a contextual model reads them."""

from typing import Annotated, Any

import polars as pl

from semchange_assets.engine.columns import FINITE, SHARE, bin_column, doc_column
from semchange_assets.engine.table import Table, column
from semchange_assets.inference.significance import ALPHA
from semchange_assets.inference.verdicts import CHANGED, VERDICTS

EVENT_KINDS = ["existing", "novel_unrelated", "novel_related", "broadening", "narrowing", "lost"]


def _word_column(**checks: Any) -> Any:
    return column("The word, as under `[usages]`; with its class if it has several.", **checks)


def _sense_column() -> Any:
    return column("The sense's number in its word, from 1 for the commonest.", ge=1)


class _Usage(Table):
    word: str = column("The word, as in `usage_change`, or one drawn as a control.")
    doc_id: str = doc_column()
    position: pl.Int32 = column("The word's position, as in `tagged_tokens`.", ge=0)

    key = ("word", "doc_id", "position")


class UsageSamples(_Usage):
    """A sampled use of a word, as the model is given it."""

    bin: str = bin_column()
    is_control: bool = column("Whether it is an ordinary word, which a named model must read too.")
    before: str = column("The text before the word, in modern spelling.")
    target: str = column("The word, in modern spelling.", ne="")
    pos: str = column("Its word class.")
    after: str = column("The text after it.")
    company: Annotated[pl.List, pl.String()] = column("The nouns, verbs and adjectives near it.")


class UsageVectors(_Usage):
    """A sampled use and its vector."""

    encoder: str = column("The model, with any revision, layer and pooling.")
    vector: Annotated[pl.List, pl.Float32()] = column("The vector, of length 1.")

    @staticmethod
    def check_of_length_one() -> pl.Expr:
        return pl.col("vector").list.eval(pl.element() ** 2).list.sum().is_between(0.99, 1.01)


class UsageChange(Table):
    """A word whose usages were read, and how far its later uses lie from its earlier ones."""

    word: str = _word_column(unique=True)
    uses: pl.Int32 = column("Its sampled uses.", ge=0)
    change_bin: str = bin_column("As in `word_change`.", nullable=True)
    apd: float = column("Average pairwise cosine distance of uses across that cut.", nullable=True, **FINITE)
    apd_shuffled: float = column("Its mean if the uses' dates are shuffled.", nullable=True, **FINITE)
    shift: float = column("The distance across that cut less that within its sides.", nullable=True, **FINITE)
    ordinary_shift: float = column("Ordinary words' median shift, or a floor.", nullable=True, **FINITE)
    p_value: float = column("As in `word_change`.", **SHARE)
    p_adjusted: float = column("As in `word_change`.", **SHARE)
    verdict: str = column(
        "As in `word_change`; too_little_data for a word that is not ranked.", isin=VERDICTS
    )
    silhouette: float = column(
        "Of its senses; near 0 they blur. Empty for one sense.", nullable=True, ge=-1, le=1
    )

    @staticmethod
    def check_a_change_is_beyond_chance() -> pl.Expr:
        return (pl.col("verdict") != CHANGED) | (pl.col("p_adjusted") <= ALPHA).fill_null(False)


class UsageSenses(Table):
    """A sense: a group of a word's uses. It may also be a construction or a topic."""

    word: str = _word_column()
    sense: pl.Int32 = _sense_column()
    uses: pl.Int32 = column("Its sampled uses.", ge=1)
    name: str = column("The name that you gave it.", nullable=True)
    keywords: Annotated[pl.List, pl.String()] = column("The words that set its contexts apart.")
    form: str = column("The inflected form, if the cluster is little else than that form.", nullable=True)


class UsageSenseShares(Table):
    """A sense in a bin."""

    word: str = _word_column()
    sense: pl.Int32 = _sense_column()
    bin: str = bin_column()
    uses: pl.Int32 = column("Its sampled uses there.", ge=0)
    share: float = column("Its share of the word's sampled uses there.", ge=0, le=1)
    authors: pl.Int32 = column("The authors of the word's sampled uses there.", ge=1)
    lower: float = column("The lower end of a 95% interval that counts authors.", ge=0, le=1)
    upper: float = column("Its upper end.", ge=0, le=1)

    @staticmethod
    def check_share_lies_in_its_interval() -> pl.Expr:
        return pl.col("share").is_between("lower", "upper")


class UsageEvents(Table):
    """A sense's likeliest rise or fall. Rely only on the confirmed ones."""

    word: str = _word_column()
    sense: pl.Int32 = _sense_column()
    kind: str = column(f"{', '.join(EVENT_KINDS)}.", isin=EVENT_KINDS)
    year: pl.Int32 = column("The likeliest first year after the change; for existing, of the sample.")
    earliest: pl.Int32 = column(
        "The first of the years over which the share may have made the middle half of its move.",
        nullable=True,
    )
    latest: pl.Int32 = column("The last.", nullable=True)
    is_dated: bool = column("Whether that range is at most half of the years sampled.", nullable=True)
    share_before: float = column("Its share before `year`, with authors weighing equally.", **SHARE)
    share_after: float = column("Its share from `year` on.", **SHARE)
    shift: float = column("What that adds to the word's shift.", nullable=True, **FINITE)
    ordinary_shift: float = column("Ordinary words' median shift, or a floor.", nullable=True, **FINITE)
    p_value: float = column("On the half of the authors that did not propose it.", **SHARE)
    p_adjusted: float = column("The same, Benjamini-Hochberg-adjusted over all words' senses.", **SHARE)
    within_genre: str = column(
        "holds, fails or untestable.", nullable=True, isin=["holds", "fails", "untestable"]
    )
    confirmed: bool = column("Whether it passed the test and the controls.")
    reason: str = column("Why it is not confirmed.", nullable=True)

    key = ("word", "sense")

    @staticmethod
    def check_confirmed_events_passed_and_others_have_a_reason() -> pl.Expr:
        passed = (pl.col("p_adjusted") <= ALPHA) & pl.col("year").is_between("earliest", "latest")
        return pl.when("confirmed").then(passed.fill_null(False)).otherwise(pl.col("reason").is_not_null())


class UsageSenseUses(_Usage):
    """A sampled use and its sense."""

    sense: pl.Int32 = _sense_column()
    group: pl.Int32 = column("Its sense before any were merged by name.", ge=1)
    typicality: float = column(
        "Its cosine with that group's centre, less that with the next nearest.", **FINITE
    )
