"""The permutation test: a statistic under the true dates, against the same under shuffled ones."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from semchange_assets.inference.blocks import Blocks
from semchange_assets.inference.significance import ALPHA, TIE

# Given datings by blocks, each a block's period, it gives datings by cuts in time. A trend is one column.
Statistic = Callable[[np.ndarray], np.ndarray]


class Outcome(NamedTuple):
    p_value: float
    cut: int  # the column that was tested
    datings: np.ndarray  # the true one first


def permutation_test(
    statistic: Statistic,
    blocks: Blocks,
    permutations: int,
    rng: np.random.Generator,
    *,
    is_two_sided: bool = False,
    cut: int | None = None,
    chunk: int | None = None,
    observed: np.ndarray | None = None,
) -> Outcome:
    """p = (1 + the shuffles that give as much) / (1 + the shuffles), after Phipson & Smyth (2010).

    The most extreme cut, or the given one, is set against each shuffle's most extreme (Westfall & Young's
    max-T). With `chunk`, shuffling ends once no further shuffle could bring p down to ALPHA. `observed` is
    the statistic under the true dates, where that is known more closely than `statistic` gives it.
    """
    datings = blocks.labels[None]
    values = statistic(datings) if observed is None else observed[None]
    while True:
        more = blocks.shuffles(min(chunk or permutations, permutations + 1 - len(datings)), rng)
        datings, values = np.vstack([datings, more]), np.vstack([values, statistic(more)])
        # Each cut counts in its own standard deviations, or the noisy ones near the ends would always lead.
        scores = (values - values.mean(axis=0)) / (values.std(axis=0) + TIE)
        tested = int(scores[0].argmax()) if cut is None else cut
        tails = [
            share_as_large(sign * scores[0, tested], (sign * scores[1:]).max(axis=1))
            for sign in ((1, -1) if is_two_sided else (1,))
        ]
        p_value = min(1.0, len(tails) * float(np.min(tails)))
        if len(datings) > permutations or p_value * len(datings) > ALPHA * (permutations + 1) + TIE:
            return Outcome(p_value, tested, datings)


def share_as_large(observed: np.ndarray | float, shuffled: np.ndarray) -> np.ndarray:
    """Each observed value's one-sided p. Values that differ only by rounding are ties."""
    smaller = np.searchsorted(np.sort(shuffled), observed - 1e-6)
    return (1 + len(shuffled) - smaller) / (1 + len(shuffled))
