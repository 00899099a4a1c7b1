"""Blocks for a construction's frequency: every author who could have used it, whether they did or not."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from semchange_assets.analyses.constructions.method.blocks import FEWEST_BLOCKS_IN_A_BIN, DatedBlocks
from semchange_assets.inference.blocks import make_blocks, strata

HALF_WEIGHT_HITS = 2  # authors differ in their habits, so beyond a few hits more text says little more
PRIOR_HITS = 0.05  # weighted, in each bin; they level bins that no genre links
MOST_STEPS = 60


@dataclass(frozen=True)
class RateBlocks(DatedBlocks):
    found: sparse.coo_array  # hits, weighted, by block and genre
    expected: sparse.coo_array  # in the same cells, at the genre's rate over all time
    per_million: float  # in all the texts

    def bin_weights(self) -> np.ndarray:
        """A bin whose genres hardly use the construction says little about time."""
        return np.bincount(self.labels, self.expected.sum(axis=1)) + 1e-9

    def by_bin_and_genre(self, labels: np.ndarray, weights: np.ndarray) -> list[np.ndarray]:
        """The hits that are found, and those that are expected."""
        (blocks, genres), shape = self.found.coords, (len(self.periods), self.found.shape[1])
        cells = labels[blocks] * shape[1] + genres
        return [
            np.bincount(cells, weights[blocks] * each.data, shape[0] * shape[1]).reshape(shape)
            for each in (self.found, self.expected)
        ]


def bin_effects(found: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """exp(b) in the Poisson model log E[found] = log expected + b[bin] + g[genre], for tables of both.

    Bins and genres are fitted together: a genre's rate over all time would hide a change that came with it.
    The genres are profiled out, and Newton's method fits the bins. It runs for every shuffle, and is about
    ten times as fast as scikit-learn's `PoissonRegressor`.
    """
    by_bin, bins = expected.sum(axis=1), len(found)
    if found.shape[1] == 1:
        return np.divide(found[:, 0], by_bin, out=np.ones(bins), where=by_bin > 0)
    hits, exposure = (np.column_stack([each, np.full(bins, PRIOR_HITS)]) for each in (found, expected))
    of_bins, of_genres, effects = hits.sum(axis=1), hits.sum(axis=0), np.ones(bins)
    for _ in range(MOST_STEPS):
        shares = exposure * effects[:, None] / (effects @ exposure + 1e-300)
        fitted = shares @ of_genres
        information = np.diag(fitted) - shares * of_genres @ shares.T + 1  # the 1 fixes the level
        step = np.linalg.solve(information, of_bins - fitted)
        effects *= np.exp(step / max(1, size := np.abs(step).max()))
        if size < 1e-5:
            break
    return effects * found.sum() / (effects @ by_bin + 1e-300)


class Writers:
    """From the searched texts, with `period`, `author_id`, `genre` and `words`.

    `within` divides the genres.
    """

    def __init__(self, texts: pl.DataFrame, within: str | None = None) -> None:
        if within:
            texts = texts.drop_nulls(within).with_columns(
                genre=pl.concat_str("genre", within, separator="\n", ignore_nulls=True)
            )
        texts = texts.filter(pl.col("words") > 0)
        texts = texts.filter(pl.col("author_id").n_unique().over("period") >= FEWEST_BLOCKS_IN_A_BIN)
        self.texts, blocks = make_blocks(texts, "words")
        self._genres = (
            self.texts["genre"].cast(pl.String).fill_null("").rank("dense").cast(pl.Int64).to_numpy() - 1
        )
        periods, labels = np.unique(blocks["period"].to_numpy(), return_inverse=True)
        self._blocks = (
            labels,
            strata(blocks, within_genre=True),
            periods,
            self.texts.unique("block").sort("block")["author_id"],
        )

    def rates(self, doc_ids: pl.Series, by_genre: bool = True) -> RateBlocks:
        """Given each hit's text."""
        counted = self.texts.select("doc_id").join(
            doc_ids.value_counts(), on="doc_id", how="left", maintain_order="left"
        )
        hits = counted["count"].fill_null(0).to_numpy()
        words, block = self.texts["words"].to_numpy(), self.texts["block"].to_numpy()
        genres = self._genres * by_genre
        rates = np.bincount(genres, hits) / np.maximum(np.bincount(genres, words), 1)
        expected = words * rates[genres]
        weights = 1 / (HALF_WEIGHT_HITS + np.bincount(block, expected))
        shape = len(weights), len(rates)
        cells, places = np.unique(block * shape[1] + genres, return_inverse=True)
        found, expected = (
            sparse.coo_array((np.bincount(places, weights[block] * each), np.divmod(cells, shape[1])), shape)
            for each in (hits, expected)
        )
        return RateBlocks(*self._blocks, found, expected, 1e6 * hits.sum() / max(words.sum(), 1))
