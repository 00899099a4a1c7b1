"""Each word's movement against that under shuffled dates, at like frequency (Dubossarsky et al. 2017)."""

from collections.abc import Sequence

import numpy as np

from semchange_assets.analyses.ranking.method.movement import Movement
from semchange_assets.inference.permutation import share_as_large

GROUP_SIZE, MOST_GROUPS = 300, 12  # of words that chance moves about equally far
PRIOR_SHUFFLES, PRIOR_WORDS = 2, 50


class Chance:
    """What shuffled dates do. Arrays are by cut and word, and distances are logarithms."""

    def __init__(self, shuffles: Sequence[Movement], uses: np.ndarray) -> None:
        self._size = np.log(uses) - np.log(uses).mean()
        self._shuffles = shuffles
        noises = np.concatenate([each.noise[np.isfinite(each.noise)] for each in shuffles])
        self._usual_noise = noises.mean() if len(noises) else 0
        # A small vocabulary cannot show how distance grows with noise, so theory has a say: as its fourth
        # root.
        normal = np.diag([1e-6, *[PRIOR_WORDS * len(shuffles)] * 5])
        moments = normal @ np.array([0, 0.25, 0, 0, 0, 0])
        for each in shuffles:
            seen = np.isfinite(each.distance)
            terms = self._terms(each)[seen]
            normal += terms.T @ terms
            moments += terms.T @ each.distance[seen]
        self._fit = np.linalg.solve(normal, moments)
        residuals = np.array([each.distance - self.at_like_frequency(each) for each in shuffles])
        self._seen = np.isfinite(residuals)
        self._residuals = np.nan_to_num(residuals)
        self._sums, self._counts = self._residuals.sum(axis=0), self._seen.sum(axis=0)

    def _terms(self, movement: Movement) -> np.ndarray:
        noise, size = np.broadcast_arrays(movement.noise - self._usual_noise, self._size)
        return np.stack([np.ones_like(size), noise, size, noise**2, noise * size, size**2], axis=-1)

    def at_like_frequency(self, movement: Movement) -> np.ndarray:
        """For any word that has so many uses, spread so unevenly over time."""
        return self._terms(movement) @ self._fit

    def _own(self, without: int | None = None) -> np.ndarray:
        """How much further than that this word moves: some differ more than others from author to author."""
        sums, counts = self._sums, self._counts
        if without is not None:
            sums, counts = sums - self._residuals[without], counts - self._seen[without]
        at_any_cut = sums.sum(axis=0) / (counts.sum(axis=0) + 1)
        return (sums + PRIOR_SHUFFLES * at_any_cut) / (counts + PRIOR_SHUFFLES)

    def scores(self, movement: Movement) -> np.ndarray:
        """Times as far as chance. The word's own shuffles count half, or the steadiest words would lead."""
        return np.exp(movement.distance - self.at_like_frequency(movement) - self._own() / 2)

    def _excess(self, movement: Movement, without: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        expected = self.at_like_frequency(movement) + self._own(without)
        return movement.distance - expected, expected

    def p_values(self, movement: Movement, cuts: np.ndarray) -> np.ndarray:
        """Of each word at its cut, among all words of all shuffles, each at its most extreme cut."""
        nulls = [self._excess(each, number) for number, each in enumerate(self._shuffles)]
        excesses, levels = (np.array(each) for each in zip(*nulls, strict=True))
        known = np.flatnonzero(np.isfinite(levels))
        if not len(known):
            return np.ones(len(cuts))
        # A deal of the authors moves all words at once. That is taken off, up to what any shuffle gives.
        shared_moves = np.array([_medians(each) for each in excesses])
        excesses -= shared_moves[..., None]
        excess, expected = self._excess(movement)
        excess -= np.minimum(_medians(excess), shared_moves.max(axis=0))[:, None]

        count = min(MOST_GROUPS, max(1, len(known) // (GROUP_SIZE * len(nulls))))
        groups = np.array_split(known[np.argsort(levels.flat[known], kind="stable")], count)
        middles = [np.median(levels.flat[group]) for group in groups]
        spreads = [excesses.flat[group].std() + 1e-9 for group in groups]
        largest = np.fmax.reduce(excesses / np.interp(levels, middles, spreads), axis=1)
        largest = largest[np.isfinite(largest)]
        observed = (excess / np.interp(expected, middles, spreads))[cuts, np.arange(len(cuts))]
        return share_as_large(np.nan_to_num(observed, nan=-np.inf), largest)


def _medians(rows: np.ndarray) -> np.ndarray:
    return np.array([np.median(known) if len(known := row[np.isfinite(row)]) else 0 for row in rows])
