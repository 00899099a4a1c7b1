"""The joins and counts that dbt builds."""

import polars as pl

from semchange_assets.engine.columns import bin_column, doc_column, study_column
from semchange_assets.engine.table import Table, column


class ConstructionFrequencies(Table):
    """A study's kept hits in one bin, before sampling."""

    study: str = study_column()
    bin: str = bin_column()
    words: pl.Int64 = column("Words searched.", nullable=True, ge=0)
    hits: pl.Int64 = column("Hits kept.", ge=0)
    types: pl.Int64 = column("Distinct collocates.", ge=0)
    hapaxes: pl.Int64 = column("Collocates that occur once in the bin.", ge=0)
    hits_per_million: float = column(
        "Hits in a million words; empty where the words are unknown, or none.", nullable=True, ge=0
    )

    key = ("study", "bin")


class CollocateClasses(Table):
    """A word class among a study's kept collocates in a bin."""

    study: str = study_column()
    bin: str = bin_column()
    collocate_pos: str = column("The Universal part of speech.")
    hits: pl.Int64 = column("Hits kept.", ge=1)
    share: float = column("Their share of the bin's.", gt=0, le=1)

    key = ("study", "bin", "collocate_pos")


class FirstAttestations(Table):
    """The earliest kept hit of a collocate in a study."""

    study: str = study_column()
    collocate: str = column("The collocate's lemma.")
    year: pl.Int32 = column("The text's year.")
    bin: str = bin_column()
    attestation_id: str = column("The hit, as in `attestations`.")
    doc_id: str = doc_column()
    author: str = column("The text's author.", nullable=True)
    title: str = column("The text's title.", nullable=True)
    hits: pl.Int64 = column("The collocate's kept hits in all bins.", ge=1)

    key = ("study", "collocate")
