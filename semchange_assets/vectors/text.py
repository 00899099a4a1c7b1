"""Preparing tagged tokens for training, as in section 3.2 of Fonteyn & Manjavacas (2021)."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

NUMBER = "<NUM>"
SENTENCE_END = -1

TokenFrames = Callable[[], Iterable[pl.DataFrame]]


@dataclass(frozen=True)
class EncodedCorpus:
    """A corpus on disk as 32-bit word ids, with `SENTENCE_END` after each sentence."""

    path: Path
    words: list[str]  # commonest first
    counts: np.ndarray

    def chunks(self, size: int = 1 << 20) -> Iterator[np.ndarray]:
        with self.path.open("rb") as file:
            while len(ids := np.fromfile(file, dtype=np.int32, count=size)):
                yield ids


def prepare_word(token: str) -> str | None:
    """The token as the vectors know it; None for punctuation and for words with illegible letters."""
    if token.isascii() and token.isalpha():
        return token.lower()
    word = unicodedata.normalize("NFKD", token).lower().replace("’", "'")
    letters = "".join(sign for sign in word if sign not in "-'.," and unicodedata.category(sign)[0] != "M")
    if not letters.isalnum():
        return None
    return NUMBER if letters.isdigit() else word


def default_min_count(tokens: int) -> int:
    """One in ten million, between 5 and the paper's 50, so that a small corpus keeps its collocates."""
    return min(50, max(5, round(tokens / 10_000_000)))


def _count_tokens(frames: TokenFrames, column: str) -> pl.DataFrame:
    def merged() -> pl.DataFrame:
        return pl.concat(counts).group_by("token").agg(pl.sum("count"))

    counts = [pl.DataFrame(schema={"token": pl.String, "count": pl.Int64})]
    for frame in frames():
        counts.append(frame.group_by(token=column).agg(count=pl.len().cast(pl.Int64)))
        # Not after every frame, which would take shards times types.
        if sum(map(len, counts)) > 3 * len(counts[0]):
            counts = [merged()]
    return merged()


def encode_corpus(frames: TokenFrames, column: str, min_count: int | None, path: Path) -> EncodedCorpus:
    """Reads the frames twice. Each needs `doc_id`, `sentence` and the column to train on."""
    tokens = _count_tokens(frames, column)
    prepared = pl.Series("word", [prepare_word(token) for token in tokens["token"]], dtype=pl.String)
    tokens = tokens.with_columns(prepared).drop_nulls()
    vocabulary = (
        tokens.group_by("word")
        .agg(pl.col("count").sum())
        .filter(pl.col("count") >= (min_count or default_min_count(int(tokens["count"].sum()))))
        .sort("count", "word", descending=[True, False])
        .with_row_index("id")
    )
    ids = tokens.join(vocabulary, on="word").select(
        pl.col("token").alias(column), pl.col("id").cast(pl.Int32)
    )
    with path.open("wb") as file:
        for frame in frames():
            known = frame.join(ids, on=column, maintain_order="left")
            ends = (pl.col("sentence") != pl.col("sentence").shift(-1)) | (
                pl.col("doc_id") != pl.col("doc_id").shift(-1)
            )
            after = np.flatnonzero(known.select(ends.fill_null(True)).to_series().to_numpy()) + 1
            file.write(np.insert(known["id"].to_numpy(), after, SENTENCE_END).tobytes())
    return EncodedCorpus(path, vocabulary["word"].to_list(), vocabulary["count"].to_numpy())
