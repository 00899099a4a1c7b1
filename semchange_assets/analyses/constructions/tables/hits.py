"""A construction's hits, and the measures taken on their collocates."""

import polars as pl

from semchange_assets.engine.columns import NOT_EMPTY, bin_column, doc_column, study_column
from semchange_assets.engine.table import Table, column


class _Hit(Table):
    attestation_id: str = column("Derived from the text and the characters around the hit.", unique=True)
    doc_id: str = column("The text, as in `documents`; or a concordance's source.")
    position: pl.Int32 = column(
        "The match's first token, as in `tagged_tokens`; or a concordance's row.", ge=0
    )
    left_context: str = column("The text before the match.")
    match: str = column("The match as printed.", **NOT_EMPTY)
    right_context: str = column("The text after the match.")
    collocate: str = column(
        "The collocate's lemma. A concordance's coded row may be kept without one.", nullable=True
    )
    collocate_pos: str = column("The collocate's Universal part of speech.", nullable=True)
    collocate_position: pl.Int32 = column("The collocate's position in the text.", nullable=True, ge=0)
    status: str = column("kept or set_aside.", isin=["kept", "set_aside"])
    doubtful: bool = column("Whether the choice, or the setting aside, should be checked by eye.")
    reason: str = column("Why the hit is set aside, or is doubtful.", nullable=True)

    @staticmethod
    def check_a_hit_is_kept_with_a_collocate_or_has_a_reason() -> pl.Expr:
        return ((pl.col("status") == "kept") & pl.col("collocate").is_not_null()) | pl.col(
            "reason"
        ).is_not_null()


class _DatedHit(_Hit):
    study: str = study_column()
    bin: str = bin_column()
    year: pl.Int32 = column("The text's year; of a range, the first.")
    last_year: pl.Int32 = column("The last year that its date allows.")
    author: str = column("The text's author.", nullable=True)
    title: str = column("The text's title.", nullable=True)
    genre: str = column("The text's genre.", nullable=True)
    source: str = column("The text's collection.", nullable=True)
    corpus: str = column("The text's corpus.")
    reading: str = column("The researcher's own category.", nullable=True)


class FoundHits(_DatedHit):
    """A hit as the search finds it, before the researcher's corrections."""


class ImportedHits(_DatedHit):
    """A line of the concordance that a study's `hits` names."""


class Attestations(_DatedHit):
    """A hit of a study's construction, whether it is used or not, with the researcher's corrections."""

    corrected: bool = column("Whether the researcher changed its collocate or excluded it.")


class Corrections(Table):
    """A hit that the researcher has marked in the study's review workbook."""

    study: str = study_column()
    attestation_id: str = column("The hit, as in `attestations`.", unique=True)
    collocate: str = column("The right collocate.", nullable=True)
    exclude: bool = column("Whether the hit is to be set aside.")
    reading: str = column("The researcher's own category, in lower case.", nullable=True)


class MarkedPassages(Table):
    """The passage of a marked hit, by which it is found again when its text has a new name."""

    attestation_id: str = column("The hit, as in `corrections`.", unique=True)
    year: str = column("The text's year.", nullable=True)
    author: str = column("The text's author.", nullable=True)
    title: str = column("The text's title.", nullable=True)
    left_context: str = column("The text before the match.", nullable=True)
    match: str = column("The match as printed.", nullable=True)
    right_context: str = column("The text after the match.", nullable=True)


class EarlierHits(MarkedPassages):
    """A hit as it was before this run, from which a sample that has no record is recovered."""

    bin: str = bin_column()
    status: str = column("kept or set_aside.")


class UnmatchedCorrections(Corrections):
    """A correction whose hit is no longer found, because its text or the study has changed."""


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
