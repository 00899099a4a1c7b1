"""A vector for each word in each period: the mean of its uses there."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from semchange_assets.analyses.ranking.method.kernel import add_block
from semchange_assets.analyses.ranking.method.views import View

FULL_WEIGHT_USES = 5  # beyond these, one author's uses weigh as their square root


@dataclass(frozen=True)
class Profiles:
    """By period and word."""

    sums: np.ndarray
    tallies: np.ndarray  # the weight of the uses, their number, and their blocks

    @property
    def weights(self) -> np.ndarray:
        return self.tallies[..., 0]

    @property
    def uses(self) -> np.ndarray:
        return self.tallies[..., 1]

    @property
    def blocks(self) -> np.ndarray:
        return self.tallies[..., 2]


def gather_profiles(view: View, datings: Sequence[np.ndarray]) -> list[Profiles]:
    """One reading of the corpus serves several datings, each of which gives every block a period."""
    (count, size), periods = view.shape, datings[0].max() + 1
    results = [
        Profiles(np.zeros((periods, count, size), np.float32), np.zeros((periods, count, 3))) for _ in datings
    ]
    for block, used, sums, uses in view.sums():
        weights = 1 / np.sqrt(1 + uses / FULL_WEIGHT_USES)
        sums *= weights.astype(np.float32)[:, None]
        tallies = np.column_stack([weights * uses, uses, np.ones(len(used))])
        for dating, result in zip(datings, results, strict=True):
            add_block(used, sums, result.sums[dating[block]])
            add_block(used, tallies, result.tallies[dating[block]])
    return results
