"""Ordinary words as a yardstick. Over centuries, style alone sets the uses of almost any word apart."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import polars as pl

from semchange_assets.analyses.usages.method.change import shift, vectors_of
from semchange_assets.analyses.usages.method.induction import main_axes
from semchange_assets.inference.lots import lots
from semchange_assets.inference.yardstick import AMONG_CONTROLS, score_at
from semchange_assets.vectors.geometry import unit

COMMONEST = 1000  # from which the controls are drawn
USES_OF_A_CONTROL, FEWEST_IN_A_BIN = 128, 4  # few, since embedding is slow and their errors average out
LEAST_SHIFT = 0.025  # of their variety; over a few decades the controls hardly move at all
OWN_SCALE, LEAST_SCALE = 0.5, 1e-4
REMOTE = 0.7  # in units of an ordinary word's variety, beyond its spread
STYLE_DOUBT = 30  # uses; a bin's style is shrunk by as many


def control_quota(bins: int) -> int:
    return max(FEWEST_IN_A_BIN, USES_OF_A_CONTROL // max(1, bins))


def choose_controls(counts: pl.LazyFrame, words: Collection[str], count: int, seed: int) -> list[str]:
    """Common nouns, verbs and adjectives at random. Another chosen word displaces at most itself."""
    return (
        counts.filter(pl.col("pos").is_in(["NOUN", "VERB", "ADJ"]))
        .group_by("lemma", "pos")
        .agg(uses=pl.sum("uses"), bins=pl.col("bin").n_unique())
        .filter(pl.col("lemma").str.contains(r"^\p{L}[\p{L}\p{M}]+$"))
        .sort("bins", "uses", "lemma", "pos", descending=True)
        .head(COMMONEST)
        .filter(~pl.col("lemma").is_in([word.partition("/")[0] for word in words]))
        .select(word=pl.format("{}/{}", "lemma", "pos"))
        .sort(lots(seed, "word"))
        .head(count)
        .collect(engine="streaming")["word"]
        .to_list()
    )


class Scale(NamedTuple):
    """Of a word's uses, so that no threshold depends on the encoder."""

    spread: float  # the mean distance between two
    variety: float  # their variance along the three main axes


def _scale_of(vectors: np.ndarray) -> Scale:
    return Scale(float(vectors.var(axis=0).sum()), float(main_axes(vectors, 3).var(axis=0).sum()))


class Ordinary:
    """From the controls' usages, with `word`, `bin`, `author_id` and `vector`."""

    def __init__(self, controls: pl.DataFrame, least_family_distance: float = 0) -> None:
        self._least_family_distance = least_family_distance
        self.styles: dict[str, np.ndarray] = {}
        if len(controls):
            own = vectors_of(controls).copy()
            for word in controls["word"].unique():
                rows = (controls["word"] == word).to_numpy()
                own[rows] -= own[rows].mean(axis=0)
            for bin, count in controls["bin"].value_counts().rows():
                self.styles[bin] = own[(controls["bin"] == bin).to_numpy()].sum(axis=0) / (
                    count + STYLE_DOUBT
                )
        self.controls = [
            each.with_columns(vector=self.without_style(each)) for each in controls.partition_by("word")
        ]
        self._scale = np.mean(
            [_scale_of(vectors_of(each)) for each in self.controls] or [Scale(0, 0)], axis=0
        )
        self._shifts: dict[tuple[str, ...], float | None] = {}

    def scale(self, vectors: np.ndarray) -> Scale:
        """An ordinary word's. In formulaic texts that is near nothing, so the word's own sets a floor."""
        return Scale(*np.maximum(self._scale, OWN_SCALE * np.array(_scale_of(vectors))) + LEAST_SCALE)

    def family_distance(self, scale: Scale) -> float:
        """Uses that lie further apart are of different senses, whatever their dates."""
        return max(scale.spread + REMOTE * scale.variety, self._least_family_distance)

    def without_style(self, usages: pl.DataFrame) -> np.ndarray:
        """The vectors, less what all words of their bin share."""
        vectors = vectors_of(usages).copy()
        for bin, style in self.styles.items():
            vectors[(usages["bin"] == bin).to_numpy()] -= style
        return unit(vectors)

    def shift(self, bins: pl.Series, change_bin: str) -> float | None:
        """The controls' median, at the same cut and over the same bins."""
        key = (change_bin, *bins.unique().sort())
        if key not in self._shifts:
            shifts = [shift(own.filter(pl.col("bin").is_in(key[1:])), change_bin) for own in self.controls]
            known = [each for each in shifts if each is not None]
            self._shifts[key] = (
                max(score_at(AMONG_CONTROLS, known), LEAST_SHIFT * self._scale[1]) if known else None
            )
        return self._shifts[key]
