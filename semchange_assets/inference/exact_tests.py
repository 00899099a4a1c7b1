"""Do more authors do something on one side of a date than on the other?"""

import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln, xlogy

SAME_DATE = 7.35  # the 95% point of the likelihood ratio for a change point's place


class Tally(NamedTuple):
    """Authors on the side where an event expects more, and on the other."""

    many: int
    out_of: int
    few: int
    few_out_of: int


def _chances(tally: Tally) -> np.ndarray:
    """Of each value of `many`, from 0, if the side makes no difference: the hypergeometric distribution."""
    doers = tally.many + tally.few
    least = max(0, doers - tally.few_out_of)
    many = np.arange(least, min(doers, tally.out_of) + 1)
    cells = np.array([many, tally.out_of - many, doers - many, tally.few_out_of - doers + many])
    logs = -gammaln(cells + 1).sum(axis=0)
    weights = np.exp(logs - logs.max())
    return np.concatenate([np.zeros(least), weights / weights.sum()])


def fisher(strata: Iterable[Tally], *, mid: bool = False) -> tuple[float, float]:
    """Fisher's one-sided p, summed exactly over strata, and the least p that their margins allow.

    A `mid` p counts half the chance of the observed value, since small strata make the test very cautious.
    """
    chances, observed = np.ones(1), 0
    for tally in strata:
        chances, observed = np.convolve(chances, _chances(tally)), observed + tally.many
    own = 0.5 if mid else 1
    return min(1.0, float(chances[observed + 1 :].sum() + own * chances[observed])), own * float(chances[-1])


def step_fit(doers: np.ndarray, authors: np.ndarray) -> np.ndarray:
    """For each cut between periods, twice the log-likelihood of a share that steps up there."""

    def fit(doers: np.ndarray, authors: np.ndarray) -> np.ndarray:
        doers = np.clip(doers, 0, authors)  # sums of fractions may stray
        return 2 * (xlogy(doers, doers / authors) + xlogy(authors - doers, 1 - doers / authors))

    early, early_authors = doers.cumsum()[:-1], authors.cumsum()[:-1]
    late, late_authors = doers.sum() - early, authors.sum() - early_authors
    stepped = fit(early, early_authors) + fit(late, late_authors)
    return np.where(late / late_authors > early / early_authors, stepped, fit(doers.sum(), authors.sum()))


def tests_that_count(least_p_values: Sequence[float], alpha: float) -> int:
    """Bonferroni's factor, without the tests whose margins could never give so small a p (Tarone 1990)."""
    least = np.sort(least_p_values)
    return next(k for k in itertools.count(1) if least.searchsorted(alpha / k, "right") <= k)
