"""Two views of a word's uses: the words around all of them, and the encoder's vectors of a sample."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from semchange_assets.analyses.ranking.method.contexts import SIZE, Contexts
from semchange_assets.analyses.ranking.method.kernel import add_uses
from semchange_assets.analyses.ranking.method.text import Texts
from semchange_assets.vectors.geometry import unpacked

MOST_USES = 12_000  # of one word; more would add little but time

# A block, the rows of the words that it has, the sum of each one's uses, and their numbers.
BlockSums = tuple[int, np.ndarray, np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Company:
    """The spans of `texts` have `block` and `period`."""

    texts: Texts
    contexts: Contexts
    targets: np.ndarray  # the ids of the words to rank, commonest first
    uses: np.ndarray  # of every word

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.targets), SIZE

    def reading(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """The arguments that the kernels share, for one pass over the texts."""
        rows = np.full(len(self.uses) + 1, -1, np.int32)
        rows[self.targets] = np.arange(len(self.targets))
        strides = (-(-self.uses[self.targets] // MOST_USES)).astype(np.int64)
        return rows, strides, np.ones_like(strides), self.contexts.beside, self.contexts.around

    def by_block(self) -> Iterator[tuple[int, Iterator[tuple[int, np.ndarray]]]]:
        """Each with its pieces of text, and their places."""
        spans = self.texts.spans.sort("block", "start").group_by("block", maintain_order=True)
        for block, starts, lengths in spans.agg(pl.col("start", "length")).iter_rows():
            yield (
                block,
                (piece for span in zip(starts, lengths, strict=True) for piece in self.texts.pieces(*span)),
            )

    def sums(self) -> Iterator[BlockSums]:
        reading, sums, counts = (
            self.reading(),
            np.zeros(self.shape, np.float32),
            np.zeros(len(self.targets), int),
        )
        for block, pieces in self.by_block():
            for _, ids in pieces:
                add_uses(ids, *reading, sums.ravel(), counts)
            used = np.flatnonzero(counts)
            yield block, used, sums[used], counts[used]
            sums[used], counts[used] = 0, 0


@dataclass(frozen=True)
class Meanings:
    uses: pl.LazyFrame  # `block`, `vector`, and `row`, which indexes `words`
    words: np.ndarray  # their places among the words to rank
    size: int

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.words), self.size

    def sums(self) -> Iterator[BlockSums]:
        uses = self.uses.sort("block", "row", maintain_order=True).collect()
        for (block,), own in uses.group_by("block", maintain_order=True):
            used, firsts, counts = np.unique(own["row"], return_index=True, return_counts=True)
            yield int(str(block)), used, np.add.reduceat(unpacked(own["vector"]), firsts), counts


View = Company | Meanings
