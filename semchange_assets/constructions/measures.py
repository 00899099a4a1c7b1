"""The four measures of change. Each is taken on blocks with given bin labels and given weights."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from semchange_assets.constructions.blocks import Blocks
from semchange_assets.constructions.clustering import best_cuts

REPLICATES = 25  # for the observed number of clusters as for each shuffled one


class Reading(NamedTuple):
    """One value for a trend, and one for each cut in time for the shift."""

    effect: np.ndarray
    statistic: np.ndarray


Measure = Callable[[np.ndarray, np.ndarray, np.random.Generator], Reading]


def _single(effect: float, statistic: float | None = None) -> Reading:
    return Reading(np.array([effect]), np.array([effect if statistic is None else statistic]))


def _membership(blocks: Blocks, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    table = np.zeros((len(labels), len(blocks.periods)))
    table[np.arange(len(labels)), labels] = weights
    return table


def optimal_k(blocks: Blocks, draws: int) -> Measure:
    """The least-squares form of LINEAR(P)+S: the change in clusters, at an equal number of types."""
    by_type = blocks.counts.T.tocsr()
    time = blocks.periods.repeat(REPLICATES)

    def measure(labels: np.ndarray, weights: np.ndarray, rng: np.random.Generator) -> Reading:
        counts = (by_type @ _membership(blocks, labels, weights)).T
        present = np.zeros((len(counts), REPLICATES, counts.shape[1]), dtype=bool)
        for drawn, own in zip(present, counts, strict=True):
            attested = np.flatnonzero(own)
            drawn[:, attested] = rng.multinomial(draws, own[attested] / own.sum(), size=REPLICATES) > 0
        replicates = present.reshape(len(time), -1)
        best, _ = best_cuts(blocks.distances, replicates)
        sizes = present.sum(axis=2)
        # Where the bin alone fixes the number of types, its effect cannot be told from that of time.
        controls = [sizes.ravel()] if np.ptp(sizes, axis=1).any() else []
        slope = np.linalg.lstsq(np.column_stack([time, np.ones(len(time)), *controls]), best)[0][0]
        return _single(slope * np.ptp(time))

    return measure


def sentiment(blocks: Blocks) -> Measure:
    """The trend in the sentiment of collocates, each counted in its first bin."""
    by_type = blocks.counts.T.tocsr()

    def measure(labels: np.ndarray, weights: np.ndarray, rng: np.random.Generator) -> Reading:
        times = np.where(weights > 0, blocks.periods[labels], np.inf)
        first = np.minimum.reduceat(times[by_type.indices], by_type.indptr[:-1])
        seen = np.isfinite(first)
        centred = first[seen] - first[seen].mean()
        slope = centred @ blocks.types.sentiment[seen] / (centred @ centred) if centred.any() else 0.0
        return _single(slope * np.ptp(blocks.periods))

    return measure


class _Pairs(NamedTuple):
    """Distances between different blocks; a block's distance to itself is left out."""

    sums: np.ndarray  # by pair of bins
    numbers: np.ndarray
    to_own_bin: np.ndarray  # each block's mean distance to the others of its bin


def _pairs(blocks: Blocks, distances: np.ndarray) -> Callable[[np.ndarray, np.ndarray], _Pairs]:
    shares, by_type = blocks.shares, blocks.shares.T.tocsr()
    to_self = shares.multiply(shares @ distances).sum(axis=1)

    def pairs(labels: np.ndarray, weights: np.ndarray) -> _Pairs:
        members = _membership(blocks, labels, weights)
        to_bins = shares @ (distances @ (by_type @ members))
        own = np.arange(len(labels)), labels
        to_bins[own] -= weights * to_self
        sizes = members.sum(axis=0)
        numbers = np.outer(sizes, sizes) - np.diag(weights @ members)
        return _Pairs(members.T @ to_bins, numbers, _ratio(to_bins[own], sizes[labels] - weights))

    return pairs


def _ratio(sums: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """NaN where a resample has drawn one block alone."""
    return np.divide(sums, numbers, out=np.full(len(sums), np.nan), where=numbers > 0)


def diversity(blocks: Blocks) -> Measure:
    """The trend in Rao's entropy: the mean cosine distance between two authors' collocates in a bin."""
    pairs = _pairs(blocks, blocks.distances)
    sizes = np.bincount(blocks.labels)
    centred = blocks.periods - np.average(blocks.periods, weights=sizes)
    contrast = sizes * centred / (sizes @ centred**2) * np.ptp(blocks.periods)

    def measure(labels: np.ndarray, weights: np.ndarray, rng: np.random.Generator) -> Reading:
        sums, numbers, to_own_bin = pairs(labels, weights)
        entropy = _ratio(np.diag(sums), np.diag(numbers))
        # The variance of a mean over pairs, from how much its blocks differ.
        spread = np.bincount(labels, weights * (to_own_bin - entropy[labels]) ** 2) / (sizes - 1)
        error = np.sqrt(contrast**2 @ (4 * spread / sizes))
        return _single(contrast @ entropy, contrast @ entropy / (error + 1e-9))

    return measure


def chord_distances(blocks: Blocks) -> np.ndarray:
    """Straight lines between unit vectors. On cosine distances, energy would see only the mean move."""
    return np.sqrt(2 * blocks.distances)


def shift(blocks: Blocks) -> Measure:
    """The energy distance between all earlier and all later bins, for each cut."""
    pairs = _pairs(blocks, chord_distances(blocks))

    def quarters(table: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        running = table.cumsum(axis=0).cumsum(axis=1)
        earlier = np.diag(running)[:-1]
        across = running[:-1, -1] - earlier
        return earlier, across, running[-1, -1] - earlier - 2 * across

    def measure(labels: np.ndarray, weights: np.ndarray, rng: np.random.Generator) -> Reading:
        sums, numbers, _ = pairs(labels, weights)
        earlier, across, later = map(_ratio, quarters(sums), quarters(numbers))
        energy = 2 * across - earlier - later
        return Reading(energy, energy)

    return measure


MEASURES = ("optimal_k", "sentiment", "diversity", "shift")


def make_measure(name: str, blocks: Blocks, draws: int) -> Measure:
    if name == "optimal_k":
        return optimal_k(blocks, draws)
    return {"sentiment": sentiment, "diversity": diversity, "shift": shift}[name](blocks)
