"""The posterior of the coefficients and the two standard deviations.

A position is the coefficients followed by the roots of the deviations, on which scale it is nearly Gaussian.
"""

import numpy as np
from scipy.optimize import minimize

from semchange_assets.analyses.variants.method.likelihood import Cells, Integral, Likelihood

SD_RATE, UNSEEN_RATE = 1.0, 20.0  # of the exponential prior on a standard deviation
LEAST_REPEATS = 0.25  # further hits for each author, without which authors' habits cannot be seen
CHAINS, FREEDOM, PILOT = 4, 10, 10  # the last in draws for each parameter
RIDGE_FREEDOM = 3  # of the proposals, whose tails must then be heavy
NUDGE = 1e-3


def _sd_rates(cells: Cells) -> np.ndarray:
    """An effect that the data cannot show is held near zero. Left free, it would only steepen the curve."""
    authors = cells.author[-1] + 1
    has_repeats = cells.hits.sum() >= (1 + LEAST_REPEATS) * authors
    has_years = len(cells.author) > authors
    return np.where([has_repeats, has_repeats and has_years], SD_RATE, UNSEEN_RATE)


class Posterior:
    def __init__(self, cells: Cells, design: np.ndarray, dating: np.ndarray, prior_sds: np.ndarray) -> None:
        self.likelihood, self.design, self.prior_sds = Likelihood(cells), design, prior_sds
        self.dating, self.sd_rates = dating, _sd_rates(cells)
        # With ranges, few authors have two dates. The deviations then trade off, along a curved ridge.
        self.freedom = RIDGE_FREEDOM if dating.any() else FREEDOM
        bounds = [(None, None)] * len(prior_sds) + [(0.02, 5)] * 2

        def cost(position: np.ndarray) -> tuple[float, np.ndarray]:
            integral = self.integrate(position)
            return -integral.log_likelihood - self._log_prior(position), -self._gradient(position, integral)

        start = np.append(np.zeros(len(prior_sds)), [1, 0.7])
        self.mode = minimize(
            cost, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxcor": 40}
        ).x
        slope = cost(self.mode)[1]
        curvature = (
            np.array([cost(self.mode + step)[1] - slope for step in NUDGE * np.eye(len(start))]) / NUDGE
        )
        precisions, axes = np.linalg.eigh((curvature + curvature.T) / 2)
        self.spread = axes / np.sqrt(precisions.clip(prior_sds.max() ** -2))
        self.log_likelihood = self.integrate(self.mode).log_likelihood

    def integrate(self, position: np.ndarray) -> Integral:
        fixed = self.design @ position[:-2]
        return self.likelihood.integrate(fixed, position[-2] ** 2, self._text_sds(position))

    def _text_sds(self, position: np.ndarray) -> np.ndarray:
        """A text's unknown place in its range adds to its variance (Berkson error)."""
        return np.hypot(position[-1] ** 2, self.dating @ position[:-2])

    def _log_prior(self, position: np.ndarray) -> float:
        roots = position[-2:]
        return (
            np.log(roots).sum() - self.sd_rates @ roots**2 - ((position[:-2] / self.prior_sds) ** 2).sum() / 2
        )

    def _gradient(self, position: np.ndarray, integral: Integral) -> np.ndarray:
        (by_cell, by_author_sd, by_text_sd), roots = self.likelihood.scores(integral), position[-2:]
        by_part = by_text_sd / self._text_sds(position)  # d hypot(a, b) / da = a / hypot(a, b)
        by_dating = by_part * (self.dating @ position[:-2]) @ self.dating
        by_sd = [by_author_sd, by_part.sum() * roots[1] ** 2]
        return np.append(
            by_cell @ self.design + by_dating - position[:-2] / self.prior_sds**2,
            2 * roots * by_sd + 1 / roots - 2 * self.sd_rates * roots,
        )

    def log_density(self, position: np.ndarray) -> float:
        if position[-2:].min() <= 0:
            return -np.inf
        return self.integrate(position).log_likelihood + self._log_prior(position)

    def gaussian(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Draws from the approximation at the mode."""
        return self.mode + rng.normal(size=(count, len(self.mode))) @ self.spread.T

    def sample(self, draws: int, rng: np.random.Generator) -> np.ndarray:
        """Chain x draw x parameter, by Metropolis-Hastings with proposals from a Student's t."""
        pilot, log_weights = self._propose(self.mode, PILOT * len(self.mode) + 100, rng)
        weights = np.exp(log_weights - log_weights.max())
        weights = weights.clip(max=weights.mean() * np.sqrt(len(weights)) / 3)
        centre = weights @ pilot / weights.sum()  # the mean, which for the deviations lies above the mode
        chains = np.empty((CHAINS, draws, len(centre)))
        for chain in chains:
            proposals, log_weights = self._propose(centre, draws + draws // 20, rng)
            at, path = int(np.isfinite(log_weights).argmax()), []
            for number, threshold in enumerate(log_weights + rng.exponential(size=len(proposals))):
                path.append(at := number if threshold > log_weights[at] else at)
            chain[:] = proposals[path[-draws:]]
        return chains

    def _propose(
        self, centre: np.ndarray, count: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        freedom = self.freedom
        steps = rng.normal(size=(count, len(centre))) / np.sqrt(rng.chisquare(freedom, (count, 1)) / freedom)
        proposals = centre + steps @ self.spread.T
        log_chances = -(freedom + len(centre)) / 2 * np.log1p((steps**2).sum(axis=1) / freedom)
        return proposals, np.array([self.log_density(each) for each in proposals]) - log_chances

    def author_effects(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Their means and standard deviations, in log-odds."""
        moments = []
        for position in positions:
            integral = self.integrate(position)
            effects = position[-2] ** 2 * integral.author_nodes
            moments.append([(integral.author_weights * effects**power).sum(axis=1) for power in (1, 2)])
        mean, square = np.mean(moments, axis=0)
        return mean, np.sqrt((square - mean**2).clip(0))
