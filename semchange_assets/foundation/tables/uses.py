"""The encoder's vectors for uses of the commonest words, and what they say of ordinary words."""

from typing import Annotated

import numpy as np
import polars as pl

from semchange_assets.engine.columns import FINITE, bin_column, doc_column
from semchange_assets.engine.table import Table, column


class UseVectors(Table):
    """A sampled use of a common content word. The sample may serve a score, and never a share."""

    word: str = column("The lemma with its class, as in `train/NOUN`.", str_matches=r"^.+/[A-Z]+$")
    bin: str = bin_column()
    doc_id: str = doc_column()
    position: pl.Int32 = column("The word's position, as in `tagged_tokens`.", ge=0)
    reading: pl.UInt64 = column("A hash of what the encoder read, by which the vector is reused.")
    vector: pl.Binary = column("The vector's direction, as signed bytes.")

    key = ("doc_id", "position")

    @staticmethod
    def check_not_zero_and_of_one_length() -> pl.Expr:
        vector = pl.col("vector")
        return vector.bin.encode("hex").str.contains("[^0]") & (
            vector.bin.size() == vector.bin.size().first()
        )


def as_bytes(vectors: np.ndarray) -> pl.Series:
    scaled = np.rint(127 * vectors / np.abs(vectors).max(axis=1, keepdims=True).clip(1e-9)).astype(np.int8)
    return pl.Series([row.tobytes() for row in scaled], dtype=pl.Binary)


def unpacked(stored: pl.Series) -> np.ndarray:
    """Unit vectors from the column `vector`, which must have a row."""
    vectors = np.frombuffer(b"".join(stored), np.int8).reshape(len(stored), -1).astype(np.float32)
    vectors /= np.sqrt(np.einsum("uv,uv->u", vectors, vectors))[:, None]
    return vectors


class PeriodStyles(Table):
    """A bin, and how ordinary words behave in it. With over 16 bins, neighbouring ones share their values."""

    bin: str = bin_column(unique=True)
    style: Annotated[pl.List, pl.Float32()] = column("What the uses of all words there have in common.")
    shift: float = column(
        "An ordinary word's median shift across the cut before it.", nullable=True, **FINITE
    )
    spread: float = column("The variance of an ordinary word's uses, in all bins.", ge=0, le=1)
    variety: float = column("The part of that which lies along the word's three main axes.", ge=0, le=1)
