"""Do the collocates spread out in meaning?"""

from functools import cached_property

import numpy as np

from semchange_assets.analyses.constructions.method.blocks import CollocateBlocks
from semchange_assets.analyses.constructions.method.measures.base import Measure, Reading, Words


class Diversity(Measure[CollocateBlocks]):
    """Rao's entropy: the mean cosine distance between two authors' collocates in a bin."""

    words = Words(
        "Diversity",
        "mean cosine distance",
        "the mean cosine distance between collocates goes {direction} by",
        "its collocates grow more varied in meaning",
        "its collocates grow more alike in meaning",
    )

    @cached_property
    def _with_itself(self) -> np.ndarray:
        return np.einsum("ij,ij->i", self.blocks.centres, self.blocks.centres)

    def _from_others(self, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Each block's mean distance from the others of its bin."""
        points = self.blocks.centres
        totals = points.T @ self._membership(labels, weights)
        with_others = (points @ totals)[np.arange(len(labels)), labels] - weights * self._with_itself
        return 1 - with_others / (np.bincount(labels, weights)[labels] - weights)

    def curve(self, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.bincount(labels, weights * self._from_others(labels, weights)) / np.bincount(
            labels, weights
        )

    def read(self, labels: np.ndarray, weights: np.ndarray, rng: np.random.Generator) -> Reading:
        """Tested over its standard error, which follows from how much a bin's blocks differ."""
        own, sizes, contrast = self._from_others(labels, weights), self.blocks.sizes, self.blocks.contrast
        entropy = np.bincount(labels, own) / sizes
        spread = np.bincount(labels, (own - entropy[labels]) ** 2) / (sizes - 1)
        effect = np.array([contrast @ entropy])
        return Reading(effect, effect / (np.sqrt(contrast**2 @ (4 * spread / sizes)) + 1e-9), entropy)

    def values(self) -> np.ndarray:
        labels = self.blocks.labels
        sizes, entropy = self.blocks.sizes[labels], self.observed.curve[labels]
        own = self._from_others(labels, np.ones(len(labels)))
        return entropy + 2 * (sizes - 1) / (sizes - 2) * (own - entropy)
