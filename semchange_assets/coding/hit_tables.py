"""The hits that can be reviewed, and the researcher's marks on them."""

import polars as pl

from semchange_assets.engine.columns import NOT_EMPTY, bin_column, study_column
from semchange_assets.engine.table import Table, column


class Hit(Table):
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


class DatedHit(Hit):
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


class ImportedHits(DatedHit):
    """A line of the concordance that a study's `hits` names."""


class Attestations(DatedHit):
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
