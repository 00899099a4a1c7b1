"""Is the construction used more, or less?"""

from collections.abc import Sequence
from math import exp

import numpy as np
from scipy.special import xlogy

from semchange_assets.analyses.constructions.method.measures.base import Examples, Measure, Row, Words
from semchange_assets.analyses.constructions.method.rates import RateBlocks, bin_effects

STEEPEST, FEWEST_USERS = 10, 10


class Frequency(Measure[RateBlocks]):
    """Hits in a million words, as if all bins had the same genres."""

    is_of_rates = True
    words = Words(
        "Frequency",
        "hits per million, within genres",
        "within genres, the hits in a million words go {direction} by",
        "it becomes more common",
        "it becomes rarer",
        method="Frequency is the bin's effect in a Poisson model of bin and genre.",
        file="frequency-within-genres",
    )

    def lacking(self) -> str | None:
        if np.count_nonzero(self.blocks.found.sum(axis=1)) < FEWEST_USERS:
            return f"fewer than {FEWEST_USERS} authors use it"
        return super().lacking()

    def curve(self, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return self.blocks.per_million * bin_effects(*self.blocks.by_bin_and_genre(labels, weights))

    def movement(self) -> float:
        """The logarithm of the last bin's rate over the first's, by Poisson regression on time and genre."""
        blocks, slopes = self.blocks, np.linspace(-STEEPEST, STEEPEST, 2001)
        time = (blocks.periods - blocks.periods[0]) / np.ptp(blocks.periods)
        found, expected = blocks.by_bin_and_genre(blocks.labels, np.ones(len(blocks.labels)))
        totals = np.exp(np.outer(slopes, time)) @ expected  # by slope and genre
        fits = slopes * (time @ found).sum() - xlogy(found.sum(axis=0), totals).sum(axis=1)
        return float(slopes[np.argmax(fits - 1e-6 * slopes**2)])  # level, if no genre spans two bins

    def standard_error(self, cut: int) -> tuple[float, float]:
        """By the bootstrap, since through its genre a block bears on other bins than its own."""
        return self._bootstrap_error(cut), self.blocks.sizes.min() - 1

    @classmethod
    def plainly(cls, test: Row, drivers: Sequence[Row]) -> str:
        """By the fitted growth, from the first bin to the last."""
        is_rising = test["direction"] == "up"
        factor = exp(test["movement"] if is_rising else -test["movement"])
        if factor < 1.1:
            return super().plainly(test, drivers)
        if not is_rising:
            return f"its rate falls by {'over 99%' if factor > 100 else f'about {1 - 1 / factor:.0%}'}"
        times = "over 100" if factor > 100 else f"about {float(f'{factor:.2g}'):g}"
        return f"it becomes {times} times as common"

    @classmethod
    def evidence(cls, test: Row, found: Examples) -> tuple[list[str] | None, list[str]]:
        return None, [found.commonest_in]
