"""Blocks: one author's hits in one bin. They, not the hits, are what a test may shuffle or resample."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from scipy import sparse

from semchange_assets.analyses.constructions.method.clustering import cosine_distances
from semchange_assets.inference.blocks import (
    FEWEST_ARRANGEMENTS,
    FEWEST_BLOCKS,
    VOICE,
    can_be_dealt,
    has_enough_blocks,
    shuffled,
)

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

FEWEST_BLOCKS_IN_A_BIN = 3
FEWEST_TYPES = 3


@dataclass(frozen=True)
class Vocabulary:
    """Words that have a vector, with their sentiment (NaN if there is no scale)."""

    words: list[str]
    vectors: np.ndarray
    sentiment: np.ndarray


@dataclass(frozen=True)
class Blocks:
    counts: sparse.csr_array  # hits, by block and type
    types: Vocabulary
    periods: np.ndarray  # the positions in time of the bins that take part
    labels: np.ndarray  # each block's bin, as an index into `periods`
    strata: np.ndarray  # labels move only among blocks of one stratum

    @cached_property
    def distances(self) -> np.ndarray:
        return cosine_distances(self.types.vectors)

    @cached_property
    def shares(self) -> sparse.csr_array:
        """Each block's hits summing to one, so that blocks weigh equally."""
        return sparse.csr_array(sparse.diags_array(1 / self.counts.sum(axis=1)) @ self.counts)

    def shuffled(self, rng: np.random.Generator) -> np.ndarray:
        return shuffled(self.labels, self.strata, rng)

    def resampled(self, rng: np.random.Generator) -> np.ndarray:
        """How often each block is drawn, when each bin's are drawn with replacement."""
        weights = np.zeros(len(self.labels))
        for label, size in enumerate(np.bincount(self.labels)):
            weights[self.labels == label] = rng.multinomial(size, np.full(size, 1 / size))
        return weights

    def lacking(self) -> str | None:
        """Why no test is possible, if none is."""
        if not has_enough_blocks(self.labels):
            return f"fewer than two bins have sampled hits with vectors from {FEWEST_BLOCKS} authors"
        if len(self.types.words) < FEWEST_TYPES:
            return f"fewer than {FEWEST_TYPES} different collocates have a vector"
        if not can_be_dealt(self.labels, self.strata):
            return f"comparable authors can be dealt to the bins in fewer than {FEWEST_ARRANGEMENTS:,} ways"
        return None


def make_vocabulary(
    vectors: "KeyedVectors",
    collocates: Iterable[str],
    others: Iterable[str] = (),
    poles: Mapping[str, Sequence[str]] | None = None,
) -> Vocabulary:
    """Sentiment is standardised over the collocates, as in `collocate_sentiment`."""
    from semchange_assets.vectors.polarity import score_sentiment
    from semchange_assets.vectors.space import find_vector

    own = set(collocates)
    found = {
        word: each for word in sorted({*own, *others}) if (each := find_vector(vectors, word)) is not None
    }
    sentiment = np.full(len(found), np.nan)
    if poles:
        raw = np.array(score_sentiment(vectors, list(found), **poles), dtype=float)
        scale = raw[[word in own for word in found]]
        if len(scale) > 1 and np.ptp(scale) > 0:
            sentiment = (raw - scale.mean()) / scale.std(ddof=1)
    matrix = np.array(list(found.values())).reshape(len(found), vectors.vector_size)
    return Vocabulary(list(found), matrix, sentiment)


def with_periods(hits: pl.DataFrame, bins: Sequence[Any]) -> pl.DataFrame:
    """Adds `voice` and `period` to hits with `author`, `doc_id` and `bin`."""
    return hits.with_columns(
        VOICE, period=pl.col("bin").replace_strict(bins, range(len(bins)), return_dtype=pl.Int64)
    )


def usable_hits(hits: pl.DataFrame, vocabulary: Vocabulary) -> pl.DataFrame:
    """Those with a vector, in bins that have enough authors."""
    known = hits.filter(pl.col("collocate").is_in(vocabulary.words))
    return known.filter(pl.col("voice").n_unique().over("period") >= FEWEST_BLOCKS_IN_A_BIN)


def make_blocks(hits: pl.DataFrame, vocabulary: Vocabulary, within: str | None = None) -> Blocks:
    """From hits with `period` (the bin's position), `voice` (author or anonymous text) and `collocate`.

    Prolific authors really differ from others, so strata are classes of size: 1, 2-3, 4-7 hits and so on.
    With `within`, they are also that column's values, and a block keeps only the hits of its commonest.
    """
    block = ["period", "voice"]
    if within:
        known = hits.drop_nulls(within).with_columns(fellows=pl.len().over(*block, within))
        hits = known.filter(pl.col(within) == pl.col(within).sort_by("fellows", within).last().over(block))
    hits = usable_hits(hits, vocabulary).with_columns(
        size_class=pl.len().over(block).log(2).add(1e-9).floor()
    )

    def numbered(*columns: str) -> np.ndarray:
        return hits.select(pl.struct(*columns).rank("dense").cast(pl.Int64) - 1).to_series().to_numpy()

    rows, words = numbered(*block), sorted(set(hits["collocate"]))
    first = np.unique(rows, return_index=True)[1]
    periods, labels = np.unique(hits["period"].to_numpy()[first], return_inverse=True)
    counts = sparse.csr_array(
        (np.ones(len(rows)), (rows, numbered("collocate"))), shape=(len(first), len(words))
    )
    place = {word: at for at, word in enumerate(vocabulary.words)}
    chosen = [place[word] for word in words]
    types = Vocabulary(words, vocabulary.vectors[chosen], vocabulary.sentiment[chosen])
    return Blocks(counts, types, periods, labels, numbered("size_class", *filter(None, [within]))[first])
