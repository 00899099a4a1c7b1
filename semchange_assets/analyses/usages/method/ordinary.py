"""What `period_styles` says of ordinary words, against which one word's uses are read."""

import numpy as np
import polars as pl

from semchange_assets.vectors.geometry import unit
from semchange_assets.vectors.ordinary import spread_and_variety, style_of

LEAST_SHIFT = 0.025  # of their variety; over a few decades ordinary words hardly move at all
OWN_SCALE, LEAST_SCALE = 0.5, 1e-4
REMOTE = 0.7  # in units of an ordinary word's variety, beyond its spread


class Ordinary:
    def __init__(self, styles: pl.DataFrame, least_family_distance: float = 0) -> None:
        self._styles, self._least_family_distance = styles, least_family_distance
        self._scale = styles.select(pl.first("spread", "variety").fill_null(0)).row(0)

    def scales(self, vectors: np.ndarray) -> tuple[float, float]:
        """The distance beyond which uses are of different senses, and an ordinary word's variety.

        In formulaic texts that is near nothing, so the word's own sets a floor.
        """
        spread, variety = np.maximum(self._scale, OWN_SCALE * spread_and_variety(vectors)) + LEAST_SCALE
        return max(spread + REMOTE * variety, self._least_family_distance), variety

    def without_style(self, usages: pl.DataFrame) -> np.ndarray:
        return unit(vectors_of(usages) - style_of(usages["bin"], self._styles))

    def shift(self, change_bin: str) -> float | None:
        shifts = self._styles.filter(bin=change_bin)["shift"].drop_nulls()
        return max(shifts[0], LEAST_SHIFT * self._scale[1]) if len(shifts) else None


def vectors_of(usages: pl.DataFrame) -> np.ndarray:
    return usages["vector"].explode().to_numpy().reshape(len(usages), -1)
