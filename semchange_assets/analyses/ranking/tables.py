"""The ranking of the vocabulary by change."""

from typing import Annotated

import polars as pl

from semchange_assets.engine.columns import FINITE, NOT_EMPTY, SHARE, bin_column, doc_column
from semchange_assets.engine.table import Table, column
from semchange_assets.inference.significance import ALPHA
from semchange_assets.inference.verdicts import (
    CHANGED,
    DRIFT,
    GENRE,
    TOO_LITTLE_DATA,
    VERDICTS,
)

KINDS = ["sense", "grammar", "phrase"]


class ShardWords(Table):
    """A word of one shard of tokens, as a name or not."""

    word: str = column("The word.", **NOT_EMPTY)
    name: bool = column("Whether these uses are names.")
    uses: pl.Int64 = column("Its uses in the shard.", ge=1)


class NumberedTexts(Table):
    """A text, or a part of a long one, as numbers."""

    doc_id: str = column("The text, as in `documents`.")
    numbers: pl.Binary = column("For each token, its row in the shard's words; -1 after each sentence.")


class Movements(Table):
    """One run of the ranking over the corpus, as arrays by view, cut and word."""

    within_genre: bool = column("Whether genres were held constant.")
    shuffle: pl.Int32 = column("The shuffle's number; 0 for the true dates.", ge=0)
    movement: pl.Binary = column("The variances and their noise, as 32-bit floats.")


class ContextVectors(Table):
    """A word, and the vector by which it counts as another word's context in every bin."""

    word: str = column(
        "A lemma with its class, as in `train/NOUN`; or `<NAME>`, `<NUM>`, `<PAUSE>` or `<RARE>`.",
        unique=True,
        **NOT_EMPTY,
    )
    uses: pl.Int64 = column("Its uses in the studied texts, other than as a name.", ge=0)
    as_name: pl.Int64 = column("Its uses as a name.", ge=0)
    vector: Annotated[pl.List, pl.Float32()] = column("The vector.")

    @staticmethod
    def check_finite() -> pl.Expr:
        return pl.col("vector").list.sum().is_finite()


class WordChange(Table):
    """A word, and how much its use changed. Words that cannot be ranked are in `unranked_words`."""

    rank: pl.Int32 = column("Its place by score, from 1.", ge=1, unique=True)
    word: str = column("The lemma.")
    pos: str = column("Its word class.")
    uses: pl.Int64 = column("Its uses in the studied texts, other than as a name.", ge=1)
    score: float = column(
        "How far it moves, in standard deviations above the words that stood still.", **FINITE
    )
    change_bin: str = bin_column("The first bin after its greatest change.")
    p_value: float = column("How often shuffled dates move a word as far.", **SHARE)
    p_adjusted: float = column("The same, Benjamini-Hochberg-adjusted over all ranked words.", **SHARE)
    p_within_genre: float = column("How often they do when shuffled within genres.", **SHARE)
    verdict: str = column("One of the [verdicts](discovery.md).", isin=VERDICTS)
    percentile: float = column("The percentage of stable words that would score lower.", ge=0, le=100)
    kind: str = column("What the movement looks like: sense, grammar or phrase.", isin=KINDS)
    pattern: str = column("A neighbour that accounts for it, as in `road _`.", nullable=True)
    share_before: float = column("That pattern's share of the uses before `change_bin`.", **SHARE)
    share_after: float = column("Its share from then on.", **SHARE)
    neighbours_before: Annotated[pl.List, pl.String()] = column("The nearest words before `change_bin`.")
    neighbours_after: Annotated[pl.List, pl.String()] = column("The nearest words from `change_bin` on.")
    away_from: Annotated[pl.List, pl.String()] = column("The words that it moves most away from.")
    towards: Annotated[pl.List, pl.String()] = column("The words that it moves most towards.")

    key = ("word", "pos")

    @staticmethod
    def check_verdict_follows_p() -> pl.Expr:
        verdict, p = pl.col("verdict"), pl.col("p_adjusted")
        fits = (p <= ALPHA) == verdict.is_in([CHANGED, DRIFT, GENRE])
        return pl.when(p.is_null()).then(verdict == TOO_LITTLE_DATA).otherwise(fits)


class WordChangeByBin(Table):
    """A ranked word in a bin, or in several bins together if the project has more than 16."""

    word: str = column("The lemma.")
    pos: str = column("Its word class.")
    years: str = bin_column("The years of the bin or bins.")
    uses_read: pl.Int64 = column("The uses that were read: of a very common word, a sample.", ge=0)
    authors: pl.Int32 = column("The authors of those uses.", nullable=True, ge=0)
    score: float = column("The score of a change at the start of these years.", nullable=True, **FINITE)

    key = ("word", "pos", "years")


class WordChangeExamples(Table):
    """One of the uses of a ranked word that differ most from those on the other side of its change."""

    word: str = column("The lemma.")
    pos: str = column("Its word class.")
    side: str = column("before or after.", isin=["before", "after"])
    doc_id: str = doc_column()
    position: pl.Int32 = column("The word's position, as in `tagged_tokens`.", ge=0)


class UnrankedWords(Table):
    """A word that is frequent enough for `word_change`, and is not in it."""

    word: str = column("The lemma.")
    pos: str = column("Its word class.")
    uses: pl.Int64 = column("Its uses, other than as a name.", ge=1)
    score: float = column("For a spelling, the score that it would have had.", nullable=True, **FINITE)
    kind: str = column("name, foreign, absent or spelling.", isin=["name", "foreign", "absent", "spelling"])
    reason: str = column("Why it is not ranked.")

    key = ("word", "pos")
