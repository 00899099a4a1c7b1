"""Does the construction take more different collocates?"""

from functools import cached_property

import numpy as np
import polars as pl
from scipy.special import gammaln

from semchange_assets.analyses.constructions.method.blocks import CollocateBlocks
from semchange_assets.analyses.constructions.method.measures.base import Measure, Words

MOST_EQUAL_HITS = 100


class Productivity(Measure[CollocateBlocks]):
    """The types expected among an equal number of hits from each bin."""

    words = Words(
        "Productivity",
        "types in an equal number of hits",
        "the different collocates in an equal number of hits go {direction} by",
        "it takes more different collocates",
        "it takes fewer different collocates",
        size="by {:.1f} in an equal number of hits",
    )

    is_relative = True

    @cached_property
    def equal_hits(self) -> int:
        """Well below the smallest bin's, which shuffled dates may make smaller still."""
        smallest = np.bincount(self.blocks.labels, self.blocks.hits).min()
        return int(min(MOST_EQUAL_HITS, max(2, smallest // 2)))

    @cached_property
    def _log_factorials(self) -> np.ndarray:
        return gammaln(1 + np.arange(self.blocks.hits.sum() + 1))

    def curve(self, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Rarefaction (Hurlbert 1971): the sum over types of 1 - C(N - n, m) / C(N, m), for m of N hits."""
        counts = (self.blocks.counts.T @ self._membership(labels, weights)).astype(int)
        total, logs = counts.sum(axis=0), self._log_factorials
        drawn, others = np.minimum(self.equal_hits, total), total - counts
        missed = logs[others] - logs[np.maximum(others - drawn, 0)] - logs[total] + logs[total - drawn]
        return (1 - np.exp(missed) * (others >= drawn)).sum(axis=0)

    @classmethod
    def telling(cls, sign: int) -> list[pl.Expr]:
        return [pl.col("late") == int(sign > 0), pl.col("hits") == 1]
