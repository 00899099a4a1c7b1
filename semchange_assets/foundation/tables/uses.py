"""The encoder's vectors for uses of the commonest words, and what they say of ordinary words."""

from typing import Annotated

import polars as pl

from semchange_assets.engine.columns import FINITE, bin_column, doc_column
from semchange_assets.engine.table import Table, column


class UseVectors(Table):
    """A sampled use of a common content word. Words share their sentences, so their samples are linked."""

    word: str = column("The lemma with its class, as in `train/NOUN`.", str_matches=r"^.+/[A-Z]+$")
    bin: str = bin_column()
    doc_id: str = doc_column()
    position: pl.Int32 = column("The word's position, as in `tagged_tokens`.", ge=0)
    reading: pl.UInt64 = column("A hash of what the encoder read, by which the vector is reused.")
    vector: pl.Binary = column("The vector's direction, as signed bytes.")

    key = ("doc_id", "position")

    @staticmethod
    def check_not_zero_and_of_one_length() -> pl.Expr:
        digits = pl.col("vector").str
        return digits.contains("[^0]") & (digits.len_bytes() == digits.len_bytes().first())


class PeriodStyles(Table):
    """A bin, and how ordinary words behave in it. With over 16 bins, neighbouring ones share their values."""

    bin: str = bin_column(unique=True)
    style: Annotated[pl.List, pl.Float32()] = column("What the uses of all words there have in common.")
    shift: float = column(
        "An ordinary word's median shift across the cut before it.", nullable=True, **FINITE
    )
    spread: float = column("The variance of an ordinary word's uses, in all bins.", ge=0, le=1)
    variety: float = column("The part of that which lies along the word's three main axes.", ge=0, le=1)
