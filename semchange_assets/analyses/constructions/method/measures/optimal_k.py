"""Into how many clusters do the collocates fall (Fonteyn & Manjavacas 2021, section 4.1)?"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from semchange_assets.analyses.constructions.method.blocks import CollocateBlocks
from semchange_assets.analyses.constructions.method.measures.base import Measure, Reading, Row, Words

MOST_EQUAL_TYPES = 24
SHUFFLED_REPLICATES, REPLICATES_FOR_A_BLOCK, FEWEST_REPLICATES = 6, 10, 200


class OptimalK(Measure[CollocateBlocks]):
    """The number of clusters among an equal number of types, drawn from half of a bin's authors.

    In simulation a new class of collocates lowers it as readily as raises it, so its sign is not reported.
    """

    words = Words("Number of clusters", "clusters among as many types")

    directions = (None, None)

    @cached_property
    def _equal_types(self) -> int:
        labels = self.blocks.labels
        types = np.count_nonzero(
            self.blocks.counts.T @ self._membership(labels, np.ones(len(labels))), axis=0
        )
        return int(np.clip(np.median(types) // 3, 4, MOST_EQUAL_TYPES))

    @cached_property
    def _units(self) -> np.ndarray:
        return self.blocks.units.astype(np.float32)

    def _replicates(
        self, members: np.ndarray, count: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Which of the members each replicate has, and its number of clusters."""
        from semchange_assets.analyses.constructions.method.clustering import cuts_of_halves

        shares = self.blocks.shares
        arrays = shares.indptr.astype(int, copy=False), shares.indices.astype(int, copy=False), shares.data
        return cuts_of_halves(self._units, arrays, members, count, self._equal_types, rng)

    def read(self, labels: np.ndarray, weights: np.ndarray, rng: np.random.Generator) -> Reading:
        return self._reading(labels, SHUFFLED_REPLICATES, rng)

    def _reading(self, labels: np.ndarray, count: int, rng: np.random.Generator) -> Reading:
        bins = (np.flatnonzero(labels == label) for label in range(len(self.blocks.periods)))
        return self._trend(np.array([self._replicates(each, count, rng)[1].mean() for each in bins]))

    def movement(self) -> float:
        rng = np.random.default_rng(self.seed)
        return float(self._reading(self.blocks.labels, 4 * SHUFFLED_REPLICATES, rng).effect[0])

    @cached_property
    def _closely(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """So many replicates that the seed hardly matters. The shuffles have fewer, which is cautious."""
        rng = np.random.default_rng(self.seed)
        return [
            self._replicates(
                np.flatnonzero(self.blocks.labels == label),
                max(FEWEST_REPLICATES, REPLICATES_FOR_A_BLOCK * size),
                rng,
            )
            for label, size in enumerate(self.blocks.sizes)
        ]

    @cached_property
    def observed(self) -> Reading:
        return self._trend(np.array([cuts.mean() for _, cuts in self._closely]))

    def values(self) -> np.ndarray:
        without = [cuts @ ~is_drawn / (~is_drawn).sum(axis=0) for is_drawn, cuts in self._closely]
        return self._pseudo_values(np.concatenate(without))

    @classmethod
    def details(cls, drivers: Sequence[Row]) -> str:
        return " Whether it rises or falls does not show whether the collocates widen."

    @classmethod
    def plainly(cls, test: Row, drivers: Sequence[Row]) -> str:
        return "its number of clusters varies"
