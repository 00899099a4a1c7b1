"""How far each word moves at each cut between two periods, under one dating of the corpus."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import linalg

from semchange_assets.analyses.ranking.method.contexts import SIZE
from semchange_assets.analyses.ranking.method.profiles import Profiles
from semchange_assets.vectors.geometry import unit

DIMENSIONS = 128
LANDMARKS = 6000  # the commonest words, against which movement is measured
FITTED_WORDS = 6000  # the commonest, from which the general drift is learnt
WORDS_FOR_AN_AXIS = 25  # with fewer, one word's own change would pass for drift
STEADY_WEIGHT = 30  # of uses, at which a period's vector is half as good as it can get
DECAY = 0.5  # a period counts half as much as the one nearer the cut
FEWEST_USES, FEWEST_BLOCKS = 15, 3  # on each side of a cut
CHUNK = 256


class Side(NamedTuple):
    """The words before a cut, or after it."""

    vectors: np.ndarray  # at unit length
    lengths: np.ndarray  # shorter as a word's uses are more mixed
    noise: np.ndarray  # proportional to the vector's variance
    is_attested: np.ndarray


class Movement(NamedTuple):
    """By cut and word, as logarithms. NaN where a word is too rare on one side."""

    distance: np.ndarray
    noise: np.ndarray


@dataclass(frozen=True)
class Space:
    profiles: Profiles
    vectors: np.ndarray  # by period and word
    pooled: np.ndarray  # by word, at unit length
    axes: np.ndarray  # from a use to this space

    @classmethod
    def of(cls, profiles: Profiles) -> "Space":
        """Without the drift that like words share, and stretched where words differ and periods do not."""
        weights = profiles.weights.astype(np.float32)[..., None]
        means = profiles.sums.sum(axis=0) / np.maximum(weights.sum(axis=0), 1e-9)
        pooled = means - means[:FITTED_WORDS].mean(axis=0)
        lengths = np.linalg.norm(pooled, axis=1, keepdims=True) + np.float32(1e-6)
        pooled /= lengths
        common = pooled[:FITTED_WORDS]
        between = (common.T @ common).astype(float) / len(common)
        main = np.linalg.eigh(between)[1][:, ::-1][:, : len(common) // WORDS_FOR_AN_AXIS].astype(np.float32)
        traits = np.column_stack([pooled @ main, 1 / lengths])

        shifts, within = np.empty_like(profiles.sums), np.zeros((SIZE, SIZE))
        for shift, sums, weight in zip(shifts, profiles.sums, weights, strict=True):
            shift[:] = (sums / np.maximum(weight, 1e-9) - means) / lengths
            trust = (weight / (weight + STEADY_WEIGHT))[:FITTED_WORDS]
            known, seen = trust * traits[:FITTED_WORDS], shift[:FITTED_WORDS]
            normal = (known.T @ known).astype(float) + 1e-2 * np.eye(traits.shape[1])
            shift -= traits @ np.linalg.solve(normal, known.T @ (trust * seen)).astype(np.float32)
            left = trust * seen
            within += left.T @ left
        scale = np.trace(within) / SIZE + 1e-12
        # Towards no stretching in a small vocabulary, for the reason at WORDS_FOR_AN_AXIS.
        caution = (WORDS_FOR_AN_AXIS * SIZE / 5 / len(common)) ** 2
        ratios, axes = linalg.eigh(between, within / scale + caution * np.eye(SIZE))
        axes = (axes * np.abs(ratios) ** 0.25)[:, -DIMENSIONS:].astype(np.float32)
        pooled = pooled @ axes
        return cls(profiles, pooled + shifts @ axes, unit(pooled), axes)

    def sides(self, cut: int) -> tuple[Side, Side]:
        """`cut` is the first period after it."""
        return self._side(np.arange(cut)[::-1]), self._side(np.arange(cut, len(self.vectors)))

    def _side(self, periods: np.ndarray) -> Side:
        weights = self.profiles.weights[periods]
        shares = DECAY ** np.arange(len(periods))[:, None] * weights / (weights + STEADY_WEIGHT)
        shares /= np.maximum(shares.sum(axis=0), 1e-12)
        vectors = np.zeros_like(self.pooled)
        for period, share in zip(periods, shares.astype(np.float32), strict=True):
            vectors += share[:, None] * self.vectors[period]
        uses, blocks = (each[periods].sum(axis=0) for each in (self.profiles.uses, self.profiles.blocks))
        noise = (shares**2 / np.maximum(weights, 1e-9)).sum(axis=0)
        lengths = np.linalg.norm(vectors, axis=1) + np.float32(1e-6)
        return Side(unit(vectors), lengths, noise, (uses >= FEWEST_USES) & (blocks >= FEWEST_BLOCKS))

    def movement(self) -> Movement:
        shape = (len(self.vectors) - 1, len(self.pooled))
        result = Movement(np.full(shape, np.nan), np.full(shape, np.nan))
        for cut in range(1, len(self.vectors)):
            before, after = self.sides(cut)
            words = np.flatnonzero(before.is_attested & after.is_attested & (self.profiles.uses[cut] > 0))
            steps = after.vectors[words] - before.vectors[words]
            widening = before.lengths[words] / after.lengths[words]
            moved = distances(steps, widening, words, self.pooled[:LANDMARKS])
            result.distance[cut - 1, words] = np.log(moved + 1e-6)
            result.noise[cut - 1, words] = np.log(before.noise[words] + after.noise[words])
        return result


def distances(
    steps: np.ndarray, widening: np.ndarray, words: np.ndarray, landmarks: np.ndarray
) -> np.ndarray:
    """The greatest change in cosine with another word, over the root of the step's length.

    A sense that comes carries a word straight to that sense's words and widens its use, and one that goes
    does the reverse. Noise points nowhere.
    """
    rises, falls = np.empty((2, len(words)))
    for start in range(0, len(words), CHUNK):
        chunk = slice(start, start + CHUNK)
        own, changes = words[chunk], steps[chunk] @ landmarks.T
        changes[own < len(landmarks), own[own < len(landmarks)]] = 0
        rises[chunk], falls[chunk] = changes.max(axis=1), -changes.min(axis=1)
    largest = np.maximum(rises * np.sqrt(widening), falls / np.sqrt(widening))
    return largest / np.sqrt(np.linalg.norm(steps, axis=1) + 1e-12)
