"""A construction's hits, and the measures taken on their collocates."""

from typing import Annotated

import polars as pl

from semchange_assets.coding.hit_tables import DatedHit
from semchange_assets.engine.columns import NOT_EMPTY, bin_column, doc_column, study_column
from semchange_assets.engine.table import Table, column


class FoundHits(DatedHit):
    """A hit as the search finds it, before the researcher's corrections."""


class SearchedWords(Table):
    """The amount of text that a study searched in a bin, against which its rates are measured."""

    study: str = study_column()
    bin: str = bin_column(unique=True)
    texts: pl.Int64 = column("Texts searched; empty for a concordance.", nullable=True, ge=0)
    words: pl.Int64 = column("Their tokens, without punctuation; or `bin_words`.", nullable=True, ge=0)


class ExclusionCounts(Table):
    """A rule that sets hits aside, in a bin. A hit counts for the first rule that it meets."""

    study: str = study_column()
    bin: str = bin_column()
    rule: str = column(
        "The `reason` in `attestations`. The study's own rules are listed even at 0.", unique=True
    )
    hits: pl.Int64 = column("Hits set aside.", ge=0)


class SampleLimits(Table):
    """The size that a study with `even_bins` cuts its samples to."""

    study: str = study_column()
    max_hits: pl.Int64 = column("The size of the smallest sample that any bin gives.", ge=1)


class CollocateSamples(Table):
    """A sampled hit. A bin's sample is limited in size and in any one author's share."""

    study: str = study_column()
    bin: str = bin_column()
    attestation_id: str = column("The hit, as in `attestations`.", unique=True)
    doc_id: str = doc_column()
    collocate: str = column("The collocate's lemma.", **NOT_EMPTY)
    collocate_pos: str = column("Its Universal part of speech.", nullable=True)
    year: pl.Int32 = column("The text's year.")
    author: str = column("The text's author.", nullable=True)
    genre: str = column("The text's genre.", nullable=True)
    source: str = column("The text's collection.", nullable=True)
    corpus: str = column("The text's corpus.")


class HitVectors(Table):
    """A sampled hit, and the encoder's vector for the construction's own word in it."""

    study: str = study_column()
    attestation_id: str = column("The hit, as in `collocate_samples`.", unique=True)
    word: str = column("The last content word of the construction's own, in modern spelling.", **NOT_EMPTY)
    vector: Annotated[pl.List, pl.Float32()] = column("Its vector in this context, of length 1.")


class BootstrapClusterStats(Table):
    """A bootstrap replicate: collocates drawn from a bin's sample, and how their types cluster."""

    study: str = study_column()
    bin: str = bin_column()
    replicate: pl.Int32 = column("The replicate's number, from 0.", unique=True, ge=0)
    n_types: pl.Int32 = column("Distinct collocates drawn.", ge=1)
    optimal_k: pl.Int32 = column(
        "The number of clusters with the best silhouette; 1 below three types.", ge=1
    )
    silhouette: float = column("That silhouette; empty below three types.", nullable=True, ge=-1, le=1)

    @staticmethod
    def check_fewer_clusters_than_types() -> pl.Expr:
        return (pl.col("optimal_k") < pl.col("n_types")) | (pl.col("optimal_k") == 1)


class CollocateNeighbours(Table):
    """A word whose vector lies near that of one of a study's commonest collocates."""

    study: str = study_column()
    collocate: str = column("The collocate's lemma.")
    hits: pl.Int64 = column("Its sampled hits.", ge=1)
    rank: pl.Int32 = column("1 for the nearest word.", ge=1)
    neighbour: str = column("The word.")
    similarity: float = column("Its cosine with the collocate.", ge=-1, le=1)

    key = ("collocate", "rank")


class CollocateSentiment(Table):
    """A sampled collocate and its sentiment."""

    study: str = study_column()
    collocate: str = column("The collocate's lemma.", unique=True)
    first_bin: str = bin_column("The first bin whose sample has it.")
    raw_sentiment: float = column(
        "Mean cosine with the other positive anchors less that with the negative; empty without a vector.",
        nullable=True,
        ge=-2,
        le=2,
    )
    sentiment: float = column(
        "The same, less that of words of like frequency, and standardised over the study's collocates.",
        nullable=True,
        ge=-1e3,
        le=1e3,
    )
