"""The measures of change. Each can be taken with any bin labels, and any weights, for its blocks."""

from collections.abc import Callable
from functools import cached_property
from numbers import Real
from typing import ClassVar, Generic, NamedTuple, TypeVar

import numpy as np
from scipy.special import gammaln, xlogy

from semchange_assets.analyses.constructions.method.blocks import Blocks, CollocateBlocks
from semchange_assets.analyses.constructions.method.clustering import cuts_of_halves
from semchange_assets.analyses.constructions.method.frequency import RateBlocks, bin_effects
from semchange_assets.project.errors import SemchangeError

STEEPEST = 10
RIDGE = 0.2  # of the largest variance; without it, the noise of many faint directions would count fully
FEWEST_SCORED_TYPES = FEWEST_HITS = 10
MOST_EQUAL_HITS, MOST_EQUAL_TYPES = 100, 24
SHUFFLED_REPLICATES, REPLICATES_FOR_A_BLOCK, FEWEST_REPLICATES = 6, 10, 200

OwnBlocks = TypeVar("OwnBlocks", bound=Blocks)
OwnMeasure = Callable[[list[str], np.ndarray, np.ndarray], float]


class Reading(NamedTuple):
    """One value for a trend, and one for each cut in time for the shift."""

    effect: np.ndarray
    statistic: np.ndarray
    curve: np.ndarray  # the measure in each bin, or at each cut


def _ratio(sums: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    return np.divide(sums, numbers, out=np.full(len(sums), np.nan), where=numbers > 0)


class Measure(Generic[OwnBlocks]):
    """A value for each bin, whose trend is the effect."""

    is_relative: ClassVar[bool] = False  # its effects compare between constructions only as shares of it
    has_direction: ClassVar[bool] = True

    def __init__(self, blocks: OwnBlocks, seed: int = 1) -> None:
        self.blocks, self.seed = blocks, seed

    def lacking(self) -> str | None:
        return self.blocks.lacking()

    def curve(self, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def read(self, labels: np.ndarray, weights: np.ndarray, rng: np.random.Generator) -> Reading:
        return self._trend(self.curve(labels, weights))

    def _trend(self, curve: np.ndarray) -> Reading:
        effect = np.array([self.blocks.contrast @ curve])
        return Reading(effect, effect, curve)

    @cached_property
    def observed(self) -> Reading:
        labels = self.blocks.labels
        return self.read(labels, np.ones(len(labels)), np.random.default_rng(self.seed))

    def movement(self) -> float:
        """The effect, on a scale on which constructions can be compared."""
        effect, _, curve = self.observed
        level = np.average(curve, weights=self.blocks.sizes) if self.is_relative else 1
        return float(effect[0] / level)

    def values(self) -> np.ndarray:
        """Each block's own part: jackknife pseudo-values, whose mean in a bin is the measure there."""
        labels, sizes = self.blocks.labels, self.blocks.sizes
        turns = np.arange(len(labels)) - np.searchsorted(labels, labels)
        without = np.array([self.curve(labels, 1.0 * (turns != turn)) for turn in range(sizes.max())])
        return self._pseudo_values(without[turns, labels])

    def _pseudo_values(self, without: np.ndarray) -> np.ndarray:
        labels, sizes = self.blocks.labels, self.blocks.sizes
        usual = (np.bincount(labels, without) / sizes)[labels]
        return self.observed.curve[labels] + (sizes[labels] - 1) * (usual - without)

    def _membership(self, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
        table = np.zeros((len(labels), len(self.blocks.periods)))
        table[np.arange(len(labels)), labels] = weights
        return table


class Frequency(Measure[RateBlocks]):
    """Hits in a million words, as if all bins had the same genres."""

    def lacking(self) -> str | None:
        if np.count_nonzero(self.blocks.found.sum(axis=1)) < FEWEST_HITS:
            return f"fewer than {FEWEST_HITS} authors use it"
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


class _Mean(Measure[CollocateBlocks]):
    def values(self) -> np.ndarray:
        raise NotImplementedError

    @cached_property
    def _values(self) -> np.ndarray:
        return self.values()

    def curve(self, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.bincount(labels, weights * self._values) / np.bincount(labels, weights)


class Sentiment(_Mean):
    def lacking(self) -> str | None:
        if reason := super().lacking():
            return reason
        if np.isnan(self.blocks.types.sentiment).any():
            return "there is no sentiment scale"
        if len(self.blocks.types.words) < FEWEST_SCORED_TYPES:
            return f"fewer than {FEWEST_SCORED_TYPES} different collocates have a sentiment"
        return None

    def values(self) -> np.ndarray:
        return self.blocks.shares @ self.blocks.types.sentiment


class WordClass(_Mean):
    """The share of collocates outside their commonest class."""

    def lacking(self) -> str | None:
        is_one_class = not self.blocks.in_other_classes.any()
        return super().lacking() or ("the collocates are all of one class" if is_one_class else None)

    def values(self) -> np.ndarray:
        return self.blocks.in_other_classes


class Productivity(Measure[CollocateBlocks]):
    """The types expected among an equal number of hits from each bin."""

    is_relative = True

    @cached_property
    def equal_hits(self) -> int:
        """Well below the smallest bin's, which shuffled dates may make smaller still."""
        smallest = np.bincount(self.blocks.labels, self.blocks.hits).min()
        return int(min(MOST_EQUAL_HITS, max(2, smallest // 2)))

    @cached_property
    def _log_factorials(self) -> np.ndarray:
        return gammaln(1 + np.arange(self.blocks.hits.sum() + 1))

    def curve(self, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
        counts = (self.blocks.counts.T @ self._membership(labels, weights)).astype(int)
        total, logs = counts.sum(axis=0), self._log_factorials
        drawn, others = np.minimum(self.equal_hits, total), total - counts
        missed = logs[others] - logs[np.maximum(others - drawn, 0)] - logs[total] + logs[total - drawn]
        return (1 - np.exp(missed) * (others >= drawn)).sum(axis=0)


class OptimalK(Measure[CollocateBlocks]):
    """The number of clusters among an equal number of types, drawn from half of a bin's authors.

    In simulation a new class of collocates lowers it as readily as raises it, so its sign is not reported.
    """

    has_direction = False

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


class Diversity(Measure[CollocateBlocks]):
    """Rao's entropy: the mean cosine distance between two authors' collocates in a bin."""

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


class Shift(Measure[CollocateBlocks]):
    """For each cut, the energy distance between all earlier and all later bins, on cosine distances."""

    @cached_property
    def _points(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """As they are, and with each direction in units of how much all blocks vary along it.

        Otherwise authors' differing use of the commonest word would drown a new class of rarer ones.
        """
        points = self.blocks.centres
        centred = points - points.mean(axis=0)
        variances, directions = np.linalg.eigh(centred.T @ centred)
        studentised = centred @ directions / np.sqrt(variances + RIDGE * variances.max() + 1e-12)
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


def _energy(points: np.ndarray, with_itself: np.ndarray, members: np.ndarray) -> np.ndarray:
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


OF_COLLOCATES: dict[str, type[Measure[CollocateBlocks]]] = {
    "optimal_k": OptimalK,
    "sentiment": Sentiment,
    "diversity": Diversity,
    "shift": Shift,
    "productivity": Productivity,
    "word_class": WordClass,
}
