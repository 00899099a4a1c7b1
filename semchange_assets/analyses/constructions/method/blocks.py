"""Blocks: one author's hits in one bin. They, not the hits, are what a test may shuffle or resample."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from semchange_assets.inference.authors import AUTHOR_ID
from semchange_assets.inference.blocks import BLOCK, Blocks, has_enough_blocks
from semchange_assets.vectors.geometry import unit
from semchange_assets.vectors.lookup import WordVectors

FEWEST_BLOCKS_IN_A_BIN = 3
FEWEST_TYPES = 3


@dataclass(frozen=True)
class Vocabulary:
    """Words that have a vector, with their sentiment (NaN if there is no scale)."""

    words: list[str]
    vectors: np.ndarray
    sentiment: np.ndarray

    @cached_property
    def places(self) -> pl.DataFrame:
        return pl.DataFrame({"collocate": pl.Series(self.words, dtype=pl.String)}).with_row_index("type")


@dataclass(frozen=True)
class DatedBlocks(Blocks):
    periods: np.ndarray  # each label's position in time
    author_ids: pl.Series

    def bin_weights(self) -> np.ndarray:
        return self.sizes

    @cached_property
    def contrast(self) -> np.ndarray:
        """Times the bins' values, the change from first to last on a weighted line through them."""
        weights = self.bin_weights()
        centred = self.periods - np.average(self.periods, weights=weights)
        return weights * centred / (weights @ centred**2) * np.ptp(self.periods)


@dataclass(frozen=True)
class CollocateBlocks(DatedBlocks):
    counts: sparse.csr_array  # hits, by block and type
    types: Vocabulary
    in_other_classes: np.ndarray  # each block's share of hits outside the commonest word class

    @cached_property
    def hits(self) -> np.ndarray:
        return self.counts.sum(axis=1)

    @cached_property
    def shares(self) -> sparse.csr_array:
        """Each block's hits summing to one, so that blocks weigh equally."""
        counts = self.counts
        shares = counts.data / self.hits.repeat(np.diff(counts.indptr))
        return sparse.csr_array((shares, counts.indices, counts.indptr), shape=counts.shape)

    @cached_property
    def units(self) -> np.ndarray:
        return unit(self.types.vectors.astype(float))

    @cached_property
    def centres(self) -> np.ndarray:
        """Each block's mean unit vector. The product of two is the mean cosine between their hits."""
        return self.shares @ self.units

    def lacking(self) -> str | None:
        if has_enough_blocks(self.labels) and len(self.types.words) < FEWEST_TYPES:
            return f"fewer than {FEWEST_TYPES} different collocates have a vector"
        return super().lacking()


@dataclass(frozen=True)
class UseBlocks(DatedBlocks):
    centres: np.ndarray  # each block's mean vector
    hits: np.ndarray


def find_rows(vectors: WordVectors, hits: pl.DataFrame) -> dict[str, int]:
    """Each collocate's row among the vectors, in the word class that most of its hits have."""
    classes = hits.group_by("collocate", "collocate_pos").len().sort("collocate", "len", "collocate_pos")
    usual = classes.unique("collocate", keep="last", maintain_order=True)
    return {word: row for word, pos, _ in usual.iter_rows() if (row := vectors.row(word, pos)) is not None}


def make_vocabulary(vectors: WordVectors, hits: pl.DataFrame) -> Vocabulary:
    found = find_rows(vectors, hits)
    rows = np.array(list(found.values()), int)
    return Vocabulary(list(found), vectors.matrix[rows], vectors.sentiment(rows))


def with_periods(rows: pl.DataFrame, bins: Sequence[Any], author_id: pl.Expr = AUTHOR_ID) -> pl.DataFrame:
    """Adds `author_id` and `period` to rows with `author`, `year` and `bin`."""
    return rows.with_columns(
        author_id, period=pl.col("bin").replace_strict(bins, range(len(bins)), return_dtype=pl.Int64)
    )


def usable_hits(hits: pl.DataFrame, vocabulary: Vocabulary) -> pl.DataFrame:
    """Those with a vector, in bins that have enough authors, with their `type`."""
    return _in_peopled_bins(hits.join(vocabulary.places, on="collocate", maintain_order="left"))


def _in_peopled_bins(hits: pl.DataFrame) -> pl.DataFrame:
    return hits.filter(pl.col("author_id").n_unique().over("period") >= FEWEST_BLOCKS_IN_A_BIN)


def _of_main_stratum(hits: pl.DataFrame, within: str | None) -> pl.DataFrame:
    """Each block's hits of its commonest value in that column."""
    if not within:
        return hits
    block = ["period", "author_id"]
    known = hits.drop_nulls(within).with_columns(fellows=pl.len().over(*block, within))
    return known.filter(pl.col(within) == pl.col(within).sort_by("fellows", within).last().over(block))


def _dated(
    hits: pl.DataFrame, within: str | None
) -> tuple[tuple[np.ndarray, np.ndarray, np.ndarray, pl.Series], np.ndarray, np.ndarray]:
    """The fields of `DatedBlocks`, each hit's block, and each block's number of hits.

    Prolific authors really differ from others, so strata are classes of size: 1, 2-3, 4-7 hits and so on.
    With `within`, they are also that column's values.
    """
    rows = hits.select(BLOCK).to_series().to_numpy()
    _, first, sizes = np.unique(rows, return_index=True, return_counts=True)
    groups = hits[within].rank("dense").cast(pl.Int64).to_numpy()[first] if within else 0
    periods, labels = np.unique(hits["period"].to_numpy()[first], return_inverse=True)
    strata = np.log2(sizes + 0.5).astype(int) + 100 * groups
    return (labels, strata, periods, hits["author_id"].gather(first)), rows, sizes


def use_blocks(uses: pl.DataFrame, within: str | None = None) -> UseBlocks:
    """From uses with `period`, `author_id`, `word` and `vector`.

    Each word's mean is taken off, or *terribly* gaining on *awfully* would pass for a change of meaning.
    """
    uses = _in_peopled_bins(_of_main_stratum(uses, within))
    dated, rows, sizes = _dated(uses, within)
    vectors = (
        uses["vector"].list.to_array(len(uses["vector"][0]) if len(uses) else 1).to_numpy().astype(float)
    )
    for word in uses["word"].unique():
        is_own = (uses["word"] == word).to_numpy()
        vectors[is_own] -= vectors[is_own].mean(axis=0)
    shares = sparse.csr_array((1 / sizes[rows], (rows, np.arange(len(rows)))), (len(sizes), len(rows)))
    return UseBlocks(*dated, shares @ vectors, sizes)


def collocate_blocks(
    hits: pl.DataFrame, vocabulary: Vocabulary, within: str | None = None
) -> CollocateBlocks:
    """From hits with `period` (the bin's position), `author_id`, `collocate` and `collocate_pos`."""
    hits = usable_hits(_of_main_stratum(hits, within), vocabulary)
    dated, rows, sizes = _dated(hits, within)
    chosen, columns = np.unique(hits["type"].to_numpy(), return_inverse=True)
    classes = hits["collocate_pos"]
    is_other = (classes != classes.drop_nulls().mode().min()).fill_null(False) if classes.count() else None
    return CollocateBlocks(
        *dated,
        sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=(len(sizes), len(chosen))),
        Vocabulary(
            [vocabulary.words[at] for at in chosen], vocabulary.vectors[chosen], vocabulary.sentiment[chosen]
        ),
        np.zeros(len(sizes)) if is_other is None else np.bincount(rows, is_other.to_numpy()) / sizes,
    )
