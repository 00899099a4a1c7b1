"""How far each word moves at each cut between two periods, under one dating of the corpus."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from semchange_assets.analyses.ranking.method.profiles import Profiles

FITTED_WORDS = 6000  # the commonest, from which the general drift is learnt
WORDS_FOR_AN_AXIS = 100  # with fewer, one word's own change would pass for drift
STEADY_WEIGHT = 30  # of uses, at which a period's vector is half as good as it can get
FEWEST_USES, FEWEST_BLOCKS = 15, 3  # on each side of a cut


class Side(NamedTuple):
    """The words before a cut, or after it."""

    shifts: np.ndarray
    weight: np.ndarray
    noise: np.ndarray  # proportional to the shift's variance
    is_attested: np.ndarray


@dataclass(frozen=True)
class Space:
    profiles: Profiles
    pooled: np.ndarray  # by word, at unit length
    shifts: np.ndarray  # from there, by period and word, less the drift that like words share

    @classmethod
    def of(cls, profiles: Profiles) -> "Space":
        weights = profiles.weights.astype(np.float32)[..., None]
        means = profiles.sums.sum(axis=0) / np.maximum(weights.sum(axis=0), 1e-9)
        pooled = means - means[:FITTED_WORDS].mean(axis=0)
        lengths = np.linalg.norm(pooled, axis=1, keepdims=True) + np.float32(1e-6)
        pooled /= lengths
        common = pooled[:FITTED_WORDS]
        main = np.linalg.eigh(common.T @ common)[1][:, ::-1][:, : len(common) // WORDS_FOR_AN_AXIS]
        traits, shifts = np.column_stack([pooled @ main, 1 / lengths]), np.empty_like(profiles.sums)
        for shift, sums, weight in zip(shifts, profiles.sums, weights, strict=True):
            shift[:] = (sums / np.maximum(weight, 1e-9) - means) / lengths
            trust = (weight / (weight + STEADY_WEIGHT))[:FITTED_WORDS]
            known = trust * traits[:FITTED_WORDS]
            normal = (known.T @ known).astype(float) + 1e-2 * np.eye(traits.shape[1])
            shift -= traits @ np.linalg.solve(normal, known.T @ (trust * shift[:FITTED_WORDS])).astype(
                np.float32
            )
        return cls(profiles, pooled, shifts)

    def sides(self, cut: int) -> tuple[Side, Side]:
        """`cut` is the first period after it."""
        return self._side(slice(cut)), self._side(slice(cut, None))

    def _side(self, periods: slice) -> Side:
        weights, uses, blocks = np.moveaxis(self.profiles.tallies[periods], -1, 0)
        trust = weights / (weights + STEADY_WEIGHT)
        shares = trust / np.maximum(trust.sum(axis=0), 1e-12)
        return Side(
            np.einsum("pw,pwv->wv", shares.astype(np.float32), self.shifts[periods]),
            trust.sum(axis=0),
            (shares**2 / np.maximum(weights, 1e-9)).sum(axis=0),
            (uses.sum(axis=0) >= FEWEST_USES) & (blocks.sum(axis=0) >= FEWEST_BLOCKS),
        )

    def movement(self) -> np.ndarray:
        """By cut and word: the variance between the sides, p(1 - p)·|after - before|², and its noise.

        p is the share of the weight that lies before. NaN where a word is too rare on one side.
        """
        result = np.full((2, len(self.shifts) - 1, len(self.pooled)), np.nan)
        for cut in range(1, len(self.shifts)):
            before, after = self.sides(cut)
            words = np.flatnonzero(before.is_attested & after.is_attested & (self.profiles.uses[cut] > 0))
            share = before.weight[words] / (before.weight + after.weight)[words]
            distances = ((after.shifts - before.shifts) ** 2).sum(axis=1)
            result[:, cut - 1, words] = (
                share * (1 - share) * np.array([distances, before.noise + after.noise])[:, words]
            )
        return result
