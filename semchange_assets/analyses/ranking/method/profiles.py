"""A vector for each word in each period: the mean of its uses there."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from semchange_assets.analyses.ranking.method.contexts import SIZE, Contexts
from semchange_assets.analyses.ranking.method.kernel import add_block, add_uses
from semchange_assets.analyses.ranking.method.text import Texts

MOST_USES = 12_000  # of one word; more would add little but time
FULL_WEIGHT_USES = 5  # beyond these, one author's uses weigh as their square root
RIDGE = 0.05  # of a period's weight; periods that share no genre cannot be compared


@dataclass(frozen=True)
class Profiles:
    """By period and word."""

    sums: np.ndarray
    tallies: np.ndarray  # the weight of the uses, their number, and their blocks

    @property
    def weights(self) -> np.ndarray:
        return self.tallies[..., 0]

    @property
    def uses(self) -> np.ndarray:
        return self.tallies[..., 1]

    @property
    def blocks(self) -> np.ndarray:
        return self.tallies[..., 2]


@dataclass(frozen=True)
class Material:
    """All that a run over the corpus needs. The spans of `texts` have `block` and `period`."""

    texts: Texts
    contexts: Contexts
    targets: np.ndarray  # the ids of the words to rank, commonest first
    uses: np.ndarray  # of every word
    periods: int

    def reading(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """The arguments that the kernels share, for one pass over the texts."""
        rows = np.full(len(self.uses) + 1, -1, np.int32)
        rows[self.targets] = np.arange(len(self.targets))
        strides = (-(-self.uses[self.targets] // MOST_USES)).astype(np.int64)
        return rows, strides, np.ones_like(strides), self.contexts.beside, self.contexts.around

    def by_block(self) -> Iterator[tuple[int, list[tuple[int, int]]]]:
        spans = self.texts.spans.sort("block", "start").group_by("block", maintain_order=True)
        for block, starts, lengths in spans.agg(pl.col("start", "length")).iter_rows():
            yield block, list(zip(starts, lengths, strict=True))


def gather_profiles(
    material: Material, datings: Sequence[np.ndarray], genres: np.ndarray | None = None
) -> list[Profiles]:
    """One reading of the corpus serves several datings, each of which gives every block a period.

    Given each block's genre as a number, the periods' means are as if all had the same genres.
    """
    reading, count = material.reading(), len(material.targets)
    shape, kinds = (material.periods, count), 0 if genres is None else genres.max() + 1
    results = [Profiles(np.zeros((*shape, SIZE), np.float32), np.zeros((*shape, 3))) for _ in datings]
    by_genre = np.zeros((kinds, count, SIZE), np.float32)
    mixes = np.zeros((len(datings), count, material.periods, kinds), np.float32)
    sums, counts = np.zeros((count, SIZE), np.float32), np.zeros(count, np.int64)
    for block, spans in material.by_block():
        for span in spans:
            for _, ids in material.texts.pieces(*span):
                add_uses(ids, *reading, sums.ravel(), counts)
        used = np.flatnonzero(counts)
        uses = counts[used]
        weights = (1 / np.sqrt(1 + uses / FULL_WEIGHT_USES)).astype(np.float32)
        tallies = np.column_stack([weights * uses, uses, np.ones(len(used))])
        for dating, result, mix in zip(datings, results, mixes, strict=True):
            add_block(used, weights, sums, result.sums[dating[block]])
            result.tallies[dating[block], used] += tallies
            if genres is not None:
                mix[used, dating[block], genres[block]] += tallies[:, 0]
        if genres is not None:
            add_block(used, weights, sums, by_genre[genres[block]])
        sums[used], counts[used] = 0, 0
    if genres is not None:
        _remove_genres(results, by_genre, mixes)
    return results


def _remove_genres(results: list[Profiles], by_genre: np.ndarray, mixes: np.ndarray) -> None:
    """Fits use = period + genre for each word, by weighted least squares, and keeps the periods' part.

    `mixes` are the weights M by dating, word, period and genre; p and g sum them by period and by genre.
    The periods' effects solve (diag(p) - M diag(1/g) Mᵀ) effects = sums - M (the genres' means). A genre's
    mean alone, taken off, would take with it any change that came with the genre.
    """
    weights = np.maximum(mixes[0].sum(axis=1), 1e-9)
    overall = by_genre.sum(axis=0) / weights.sum(axis=1, keepdims=True)
    means = by_genre.swapaxes(0, 1) / weights[..., None]
    for result, mix in zip(results, mixes, strict=True):
        of_periods, sums = mix.sum(axis=2, keepdims=True), result.sums.swapaxes(0, 1)
        diagonal = np.eye(mix.shape[1]) * ((1 + RIDGE) * of_periods + 1e-9)
        normal = diagonal - mix / weights[:, None] @ mix.swapaxes(1, 2)
        sums[:] = (np.linalg.inv(normal) * (1 + RIDGE) * of_periods).astype(np.float32) @ (sums - mix @ means)
        sums += of_periods * overall[:, None]
