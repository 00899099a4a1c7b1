"""A measure that a user's analysis gives as a function."""

from collections.abc import Callable
from numbers import Real

import numpy as np

from semchange_assets.analyses.constructions.method.blocks import CollocateBlocks
from semchange_assets.analyses.constructions.method.measures.base import Measure
from semchange_assets.project.errors import SemchangeError

OwnMeasure = Callable[[list[str], np.ndarray, np.ndarray], float]


class Own(Measure[CollocateBlocks]):
    """A number that the user's function makes from a bin's collocates, their shares and their vectors."""

    def __init__(self, blocks: CollocateBlocks, seed: int, value: OwnMeasure) -> None:
        super().__init__(blocks, seed)
        self._value, self._words = value, np.array(blocks.types.words, dtype=object)

    def curve(self, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
        values, vectors = [], self.blocks.types.vectors
        for own in (self.blocks.shares.T @ self._membership(labels, weights)).T:
            used = np.flatnonzero(own)
            values.append(self._value(self._words[used].tolist(), own[used] / own.sum(), vectors[used]))
        if not all(isinstance(each, Real) and np.isfinite(float(each)) for each in values):
            raise SemchangeError("it must give a finite number for every bin")
        return np.array(values, dtype=float)
