"""The four measures of change. Each is taken on blocks with given bin labels and given weights."""

from collections.abc import Callable, Mapping
from numbers import Real
from typing import NamedTuple

import numpy as np

from semchange_assets.analyses.constructions.method.blocks import Blocks
from semchange_assets.analyses.constructions.method.clustering import best_cuts
from semchange_assets.project.errors import SemchangeError
from semchange_assets.vectors.geometry import unit

REPLICATES = 25  # for the observed number of clusters as for each shuffled one
RIDGE = 0.2  # of the largest variance; without it, the noise of many faint directions would count fully


class Reading(NamedTuple):
    """One value for a trend, and one for each cut in time for the shift."""

    effect: np.ndarray
    statistic: np.ndarray
    curve: np.ndarray  # the measure in each bin, or at each cut


Measure = Callable[[np.ndarray, np.ndarray, np.random.Generator], Reading]


def _single(effect: float, curve: np.ndarray, statistic: float | None = None) -> Reading:
    return Reading(np.array([effect]), np.array([effect if statistic is None else statistic]), curve)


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
        return _single(slope * np.ptp(time), best.reshape(-1, REPLICATES).mean(axis=1))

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
        bins, count = blocks.periods.searchsorted(first[seen]), len(blocks.periods)
        means = _ratio(
            np.bincount(bins, blocks.types.sentiment[seen], count), np.bincount(bins, minlength=count)
        )
        return _single(slope * np.ptp(blocks.periods), means)

    return measure


def _centres(blocks: Blocks) -> np.ndarray:
    """Each block's mean unit vector. The mean cosine between two blocks' hits is the product of theirs."""
    return blocks.shares @ unit(blocks.types.vectors.astype(float))


def _products(points: np.ndarray, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each pair of bins, the summed products of different blocks' points, and how many there are."""
    totals, sizes = members.T @ points, members.sum(axis=0)
    with_themselves = (members**2).T
    sums = totals @ totals.T - np.diag(with_themselves @ np.einsum("ij,ij->i", points, points))
    return sums, np.outer(sizes, sizes) - np.diag(with_themselves.sum(axis=1))


def _ratio(sums: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """NaN where a resample has drawn one block alone."""
    return np.divide(sums, numbers, out=np.full(len(sums), np.nan), where=numbers > 0)


def diversity(blocks: Blocks) -> Measure:
    """The trend in Rao's entropy: the mean cosine distance between two authors' collocates in a bin."""
    points, sizes = _centres(blocks), np.bincount(blocks.labels)
    with_itself = np.einsum("ij,ij->i", points, points)
    centred = blocks.periods - np.average(blocks.periods, weights=sizes)
    contrast = sizes * centred / (sizes @ centred**2) * np.ptp(blocks.periods)

    def measure(labels: np.ndarray, weights: np.ndarray, rng: np.random.Generator) -> Reading:
        totals = _membership(blocks, labels, weights).T @ points
        with_others = np.einsum("ij,ij->i", points, totals[labels]) - weights * with_itself
        others = sizes[labels] - weights
        entropy = 1 - _ratio(
            np.bincount(labels, weights * with_others), np.bincount(labels, weights * others)
        )
        # The variance of a mean over pairs, from how much its blocks differ.
        own = 1 - _ratio(with_others, others)
        spread = np.bincount(labels, weights * (own - entropy[labels]) ** 2) / (sizes - 1)
        error = np.sqrt(contrast**2 @ (4 * spread / sizes))
        return _single(contrast @ entropy, entropy, contrast @ entropy / (error + 1e-9))

    return measure


def _studentised(points: np.ndarray) -> np.ndarray:
    """Each direction in units of how much all blocks vary along it, which no bin label affects.

    Otherwise authors' differing use of the commonest word would drown a new class of rarer ones.
    """
    centred = points - points.mean(axis=0)
    variances, directions = np.linalg.eigh(centred.T @ centred)
    return centred @ directions / np.sqrt(variances + RIDGE * variances.max() + 1e-12)


def _energy(points: np.ndarray, members: np.ndarray) -> np.ndarray:
    def quarters(table: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        running = table.cumsum(axis=0).cumsum(axis=1)
        earlier = np.diag(running)[:-1]
        across = running[:-1, -1] - earlier
        return earlier, across, running[-1, -1] - earlier - 2 * across

    earlier, across, later = map(_ratio, *map(quarters, _products(points, members)))
    return earlier + later - 2 * across


def shift(blocks: Blocks) -> Measure:
    """For each cut, the energy distance between all earlier and all later bins, on cosine distances."""
    points = _centres(blocks)
    studentised = _studentised(points)

    def measure(labels: np.ndarray, weights: np.ndarray, rng: np.random.Generator) -> Reading:
        members = _membership(blocks, labels, weights)
        energy = _energy(points, members)
        return Reading(energy, _energy(studentised, members), energy)

    return measure


MEASURES = ("optimal_k", "sentiment", "diversity", "shift")


OwnMeasure = Callable[[list[str], np.ndarray, np.ndarray], float]


def trend_of(value: OwnMeasure, blocks: Blocks) -> Measure:
    """The trend in a number that is made from a bin's collocates, their shares and their vectors."""
    by_type, words = blocks.shares.T.tocsr(), np.array(blocks.types.words, dtype=object)

    def measure(labels: np.ndarray, weights: np.ndarray, rng: np.random.Generator) -> Reading:
        values = []
        for own in (by_type @ _membership(blocks, labels, weights)).T:
            used = np.flatnonzero(own)
            values.append(value(words[used].tolist(), own[used] / own.sum(), blocks.types.vectors[used]))
        if not all(isinstance(each, Real) and np.isfinite(float(each)) for each in values):
            raise SemchangeError("it must give a finite number for every bin")
        slope = np.polyfit(blocks.periods, values, 1, w=np.sqrt(np.bincount(blocks.labels)))[0]
        return _single(slope * np.ptp(blocks.periods), np.array(values, dtype=float))

    return measure


def make_measure(
    name: str, blocks: Blocks, draws: int, own: Mapping[str, OwnMeasure] | None = None
) -> Measure:
    if name not in MEASURES:
        return trend_of((own or {})[name], blocks)
    if name == "optimal_k":
        return optimal_k(blocks, draws)
    return {"sentiment": sentiment, "diversity": diversity, "shift": shift}[name](blocks)
