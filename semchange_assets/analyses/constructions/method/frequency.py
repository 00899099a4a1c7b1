"""Blocks for a construction's frequency: every author who could have used it, whether they did or not."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from semchange_assets.analyses.constructions.method.blocks import FEWEST_BLOCKS_IN_A_BIN, Blocks
from semchange_assets.inference.blocks import make_blocks, strata

HALF_WEIGHT_HITS = 2  # authors differ in their habits, so beyond a few hits more text says little more


@dataclass(frozen=True)
class RateBlocks(Blocks):
    found: np.ndarray  # hits, weighted
    expected: np.ndarray  # at their genres' rates over all time, weighted alike
    per_million: float  # in all the texts

    def bin_weights(self) -> np.ndarray:
        """A bin whose genres hardly use the construction says little about time."""
        return np.bincount(self.labels, self.expected) + 1e-9


class Writers:
    """From the searched texts, with `period`, `voice`, `genre` and `words`. `within` divides the genres."""

    def __init__(self, texts: pl.DataFrame, within: str | None = None) -> None:
        if within:
            texts = texts.drop_nulls(within).with_columns(
                genre=pl.concat_str("genre", within, separator="\n", ignore_nulls=True)
            )
        texts = texts.filter(pl.col("words") > 0)
        texts = texts.filter(pl.col("voice").n_unique().over("period") >= FEWEST_BLOCKS_IN_A_BIN)
        self.texts, blocks = make_blocks(texts, "words")
        self._genres = self.texts["genre"].rank("dense").fill_null(0).to_numpy()
        self._blocks = (
            *np.unique(blocks["period"].to_numpy(), return_inverse=True),
            strata(blocks, within_genre=True),
            self.texts.unique("block").sort("block")["voice"],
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
        expected = np.bincount(block, words * rates[genres])
        weights = 1 / (HALF_WEIGHT_HITS + expected)
        per_million = 1e6 * hits.sum() / max(words.sum(), 1)
        return RateBlocks(*self._blocks, weights * np.bincount(block, hits), weights * expected, per_million)
