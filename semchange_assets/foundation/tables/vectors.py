"""Word vectors, and what is read from them alone."""

from typing import Annotated

import polars as pl

from semchange_assets.engine.columns import NOT_EMPTY
from semchange_assets.engine.table import Table, column


class Embeddings(Table):
    """A word and its vector. A word that is too rare has no row."""

    word: str = column("The word; a lemma by default.", unique=True, **NOT_EMPTY)
    count: pl.Int64 = column("Its uses in the corpora; empty for vectors from a file.", nullable=True, ge=1)
    vector: Annotated[pl.List, pl.Float32()] = column("The vector.")

    @staticmethod
    def check_finite_not_zero_and_of_one_length() -> pl.Expr:
        vector = pl.col("vector")
        size = vector.list.eval(pl.element().abs()).list.sum()
        return size.is_finite() & (size > 0) & (vector.list.len() == vector.list.len().first())


class ClassEmbeddings(Embeddings):
    """A word in one of several classes in which it is common, and its vector in the space of `embeddings`."""

    word: str = column("The word, as in `embeddings`.", **NOT_EMPTY)
    count: pl.Int64 = column("Its uses in this class.", ge=1)
    pos: str = column("The Universal part of speech.")

    key = ("word", "pos")


class CountedRows(Table):
    """A word of one class in a stretch of the corpus."""

    word: str
    pos: str
    uses: pl.Int64 = column("Its uses there.", ge=1)
    end: pl.Int64 = column("Where its pairs end.", ge=0)


class CountedContexts(Table):
    """A word that counts as a context in a stretch of the corpus."""

    word: str
    total: pl.Int64 = column("The weight of its pairs.", ge=0)


class CountedPairs(Table):
    """A context of a word in a stretch of the corpus."""

    is_mapped = True
    context: pl.UInt16
    weight: pl.UInt16 = column("Its uses near the word, weighted by their nearness.", ge=1)


class EmbeddingBenchmarks(Table):
    """A set of word pairs that people rated for similarity, and how well one set of vectors agrees."""

    benchmark: str = column("The set's name.")
    vectors: str = column("`embeddings` for the project's own, or a name from `compare`.")
    spearman: float = column(
        "Rank correlation of cosines with ratings, on the pairs that all the vectors cover.",
        nullable=True,
        ge=-1,
        le=1,
    )
    coverage: float = column("The share of the set's pairs that these vectors cover.", ge=0, le=1)
    pairs: pl.Int64 = column("The pairs that all the vectors cover.", ge=0)

    key = ("benchmark", "vectors")


class PolarityAnchors(Table):
    """A word that anchors one end of the sentiment scale."""

    polarity: str = column("positive or negative.", isin=["positive", "negative"])
    word: str = column("The word.", unique=True)
    similarity: float = column(
        "Its cosine with *good* or *bad*; empty for a word from the settings.", nullable=True, ge=-1, le=1
    )
