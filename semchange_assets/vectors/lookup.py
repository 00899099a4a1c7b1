"""Looking up words' vectors and their sentiment, without gensim, which is slow to import."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from semchange_assets.vectors.geometry import unit
from semchange_assets.vectors.text import prepare_word

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

POLES = {"positive": "good", "negative": "bad"}
SCALE_WORDS = 10_000  # the commonest, on which the sentiment scale is set


def poles_of(anchors: pl.DataFrame) -> dict[str, list[str]] | None:
    """The anchors by polarity, if both ends of the scale have some."""
    poles = {end: anchors.filter(polarity=end)["word"].to_list() for end in POLES}
    return poles if all(poles.values()) else None


@dataclass(frozen=True)
class WordVectors:
    """Rows for whole words, commonest first, and then for words in one class."""

    words: Sequence[str]
    matrix: np.ndarray
    classes: Sequence[str] = ()  # of the last rows
    poles: Mapping[str, Sequence[str]] | None = None

    @classmethod
    def of_tables(cls, whole: pl.DataFrame, by_class: pl.DataFrame, anchors: pl.DataFrame) -> "WordVectors":
        rows = pl.concat([whole.select("word", "vector"), by_class.select("word", "vector")])
        width = len(rows["vector"][0]) if len(rows) else 1
        matrix = rows["vector"].list.to_array(width).to_numpy().reshape(-1, width)
        return cls(rows["word"].to_list(), matrix, by_class["pos"].to_list(), poles_of(anchors))

    @classmethod
    def of_gensim(cls, vectors: "KeyedVectors", poles: Mapping[str, Sequence[str]] | None) -> "WordVectors":
        return cls(vectors.index_to_key, vectors.vectors, (), poles)

    @cached_property
    def _rows(self) -> dict[tuple[str | None, str | None], int]:
        classes = [*[None] * (len(self.words) - len(self.classes)), *self.classes]
        return {key: row for row, key in enumerate(zip(self.words, classes, strict=True))}

    def row(self, word: str, pos: str | None = None) -> int | None:
        key = prepare_word(word)
        return self._rows.get((key, pos), self._rows.get((key, None)))

    def raw_sentiment(self, rows: Sequence[int] | np.ndarray) -> np.ndarray:
        """Equation 4 of Fonteyn & Manjavacas (2021), except that no word is its own anchor."""
        assert self.poles
        whole = [self._rows[self.words[row], None] for row in rows]
        units = unit(self.matrix[rows].astype(float))
        with_itself = np.einsum("ij,ij->i", units, unit(self.matrix[whole].astype(float)))

        def nearness(anchors: Sequence[str]) -> np.ndarray:
            places = [self._rows[word, None] for word in anchors]
            is_anchor = np.isin(whole, places) & (len(places) > 1)
            cosines = units @ unit(self.matrix[places].astype(float)).sum(axis=0)
            return (cosines - is_anchor * with_itself) / (len(places) - is_anchor)

        return nearness(self.poles["positive"]) - nearness(self.poles["negative"])

    @cached_property
    def _scale(self) -> tuple[np.ndarray, float]:
        rows = np.arange(min(SCALE_WORDS, len(self.words) - len(self.classes)))
        terms, raw = _by_rank(rows), self.raw_sentiment(rows)
        fit = np.linalg.lstsq(terms, raw)[0]
        return fit, float((raw - terms @ fit).std())

    def sentiment(self, rows: Sequence[int] | np.ndarray) -> np.ndarray:
        """In standard deviations from words of like frequency, since the raw score follows frequency."""
        if not self.poles or not self._scale[1]:
            return np.full(len(rows), np.nan)
        fit, spread = self._scale
        ranks = np.array([self._rows[self.words[row], None] for row in rows], int)
        return (self.raw_sentiment(rows) - _by_rank(np.minimum(ranks, SCALE_WORDS)) @ fit) / spread


def _by_rank(ranks: np.ndarray) -> np.ndarray:
    return np.vander(np.log(ranks + 100), 2)
