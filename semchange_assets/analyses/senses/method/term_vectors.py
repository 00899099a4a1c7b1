"""Word vectors, for relating terms that are never listed together."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from semchange_assets.vectors.geometry import unit

ALIKE = 0.45  # a term's cosine with the centre of a cluster


@dataclass(frozen=True)
class TermVectors:
    """Unit vectors less their mean, which would otherwise make all centres alike."""

    words: pl.Series
    matrix: np.ndarray

    @classmethod
    def from_table(cls, embeddings: pl.DataFrame) -> "TermVectors | None":
        if embeddings.is_empty():
            return None
        matrix = unit(embeddings["vector"].list.to_array(len(embeddings["vector"][0])).to_numpy())
        return cls(embeddings["word"], unit(matrix - matrix.mean(axis=0)))

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def centre(self, terms: Iterable[str]) -> np.ndarray:
        return unit(self.matrix[sorted(self._rows[term] for term in terms if term in self._rows)].sum(axis=0))

    def widen(
        self, senses: Iterable[frozenset[str]], candidates: Collection[str]
    ) -> Iterator[frozenset[str]]:
        """Each set of terms, with those of the candidates that lie near its centre."""
        known = [term for term in candidates if term in self._rows]
        matrix = self.matrix[[self._rows[term] for term in known]]
        for terms in senses:
            near = np.flatnonzero(matrix @ self.centre(terms) > ALIKE)
            yield terms.union(known[at] for at in near)
