"""Do later collocates differ in meaning from earlier ones?"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from semchange_assets.analyses.constructions.method.blocks import CollocateBlocks, UseBlocks
from semchange_assets.analyses.constructions.method.measures.base import (
    Examples,
    Measure,
    Reading,
    Row,
    Words,
)

RIDGE = 0.2  # of the largest variance; without it, the noise of many faint directions would count fully
DRIVERS_NAMED = 4


class Shift(Measure[CollocateBlocks | UseBlocks]):
    """For each cut, the energy distance between all earlier and all later bins, on cosine distances."""

    is_at_a_cut, directions = True, ("apart", "apart")
    words = Words(
        "Shift",
        "energy distance, cut before bin",
        "they lie apart from the earlier ones by an energy distance of",
    )

    @cached_property
    def _points(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """As they are, and with each direction in units of how much all blocks vary along it.

        Otherwise authors' differing use of the commonest word would drown a new class of rarer ones.
        """
        from sklearn.decomposition import PCA

        points = self.blocks.centres
        with np.errstate(invalid="ignore"):  # all blocks may be alike
            places = PCA(svd_solver="covariance_eigh").fit_transform(points)
        variances = (places**2).sum(axis=0)
        studentised = places / np.sqrt(variances + RIDGE * variances.max() + 1e-12)
        return [(each, np.einsum("ij,ij->i", each, each)) for each in (points, studentised)]

    def read(self, labels: np.ndarray, weights: np.ndarray, rng: np.random.Generator) -> Reading:
        members = self._membership(labels, weights)
        energy, statistic = (_energy(*each, members) for each in self._points)
        return Reading(energy, statistic, energy)

    def movement(self) -> float:
        """As a distance, with cuts near the ends counting less, since few blocks decide those."""
        points, labels = self.blocks.centres, self.blocks.labels
        members = self._membership(labels, np.ones(len(labels)))
        energy = _energy(points, np.einsum("ij,ij->i", points, points), members)
        earlier = self.blocks.sizes.cumsum()[:-1] / len(labels)
        return float(np.sqrt(max(0, (4 * earlier * (1 - earlier) * energy).max())))

    def standard_error(self, cut: int) -> tuple[float, float]:
        return self._bootstrap_error(cut), np.add.reduceat(self.blocks.sizes, [0, cut + 1]).min() - 1

    @classmethod
    def details(cls, drivers: Sequence[Row]) -> str:
        moves = ["{collocate} ({share_before:.0%} to {share_after:.0%})".format_map(row) for row in drivers]
        return f" It comes most from {', '.join(moves[:DRIVERS_NAMED])}." * bool(moves)

    @classmethod
    def plainly(cls, test: Row, drivers: Sequence[Row]) -> str:
        return f"it takes other collocates from {int(test['change_bin'][:4])} on"

    @classmethod
    def briefly(cls, test: Row, drivers: Sequence[Row]) -> str:
        """With the chief word that rises, and the chief one that falls."""
        chief = [word for side in (True, False) for word in _drivers(drivers, side)[:1]]
        moves = ", ".join(
            "'{collocate}' from {share_before:.0%} to {share_after:.0%}".format_map(row)
            for row in drivers
            if row["collocate"] in chief
        )
        return cls.plainly(test, drivers) + f" ({moves} of its hits)" * bool(moves)

    @classmethod
    def evidence(cls, test: Row, found: Examples) -> tuple[list[str] | None, list[str]]:
        risen, fallen = (_drivers(found.drivers[:DRIVERS_NAMED], side) for side in (True, False))
        return risen or fallen, [bin for bin in found.bins if (bin >= test["change_bin"]) == bool(risen)]


def _drivers(drivers: Sequence[Row], have_risen: bool) -> list[str]:
    return [row["collocate"] for row in drivers if (row["share_after"] > row["share_before"]) == have_risen]


def _ratio(sums: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    return np.divide(sums, numbers, out=np.full(len(sums), np.nan), where=numbers > 0)


def _energy(points: np.ndarray, with_itself: np.ndarray, members: np.ndarray) -> np.ndarray:
    """2 d(earlier, later) - d(earlier, earlier) - d(later, later), where d is a mean over pairs of blocks."""

    def quarters(table: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        running = table.cumsum(axis=0).cumsum(axis=1)
        earlier = running.diagonal()[:-1]
        across = running[:-1, -1] - earlier
        return earlier, across, running[-1, -1] - earlier - 2 * across

    # For each pair of bins, the summed products of different blocks' points, and how many there are.
    totals, sizes, squares = members.T @ points, members.sum(axis=0), members**2
    sums = totals @ totals.T - np.diag(with_itself @ squares)
    pairs = np.outer(sizes, sizes) - np.diag(squares.sum(axis=0))
    earlier, across, later = map(_ratio, quarters(sums), quarters(pairs))
    return earlier + later - 2 * across
