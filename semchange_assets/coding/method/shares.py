"""Coded hits: whether their shares change, and how far coders agree."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from semchange_assets.inference.blocks import Blocks, group_bins, make_blocks
from semchange_assets.inference.permutation import Outcome, permutation_test
from semchange_assets.inference.significance import ALPHA


def shares_differ(sample: pl.DataFrame, permutations: int, seed: int) -> dict[str, Any]:
    """`sample` has `bin`, `author_id`, `genre` and `value`. Each author in a bin weighs one."""
    if sample["value"].n_unique() < 2:
        return {}
    dated, periods = group_bins(sample.with_columns(size=1))
    dated, blocks = make_blocks(dated, "size")
    if Blocks.of(blocks).lacking():
        return {}
    values = dated["value"].rank("dense").to_numpy() - 1
    shares = np.zeros((len(blocks), values.max() + 1))
    np.add.at(shares, (dated["block"].to_numpy(), values), 1)
    shares /= shares.sum(axis=1, keepdims=True)
    rng = np.random.default_rng(seed)

    def gaps(dating: np.ndarray) -> np.ndarray:
        is_later = dating >= np.arange(1, len(periods))[:, None]
        later, earlier = (side @ shares / side.sum(axis=1, keepdims=True) for side in (is_later, ~is_later))
        return np.abs(later - earlier).sum(axis=1)

    def test(within_genre: bool) -> Outcome:
        statistic = partial(np.apply_along_axis, gaps, 1)
        return permutation_test(statistic, Blocks.of(blocks, within_genre), permutations, rng)

    (p_value, cut, _), within = test(False), None
    if p_value <= ALPHA and blocks["genre"].n_unique() > 1:
        within = "untestable"
        if not Blocks.of(blocks, within_genre=True).lacking():
            within = "holds" if test(True).p_value <= ALPHA else "fails"
    return {"change_bin": periods["bin"][cut + 1], "p_value": p_value, "within_genre": within}


class Agreement(NamedTuple):
    hits: int
    agreed: float
    kappa: float | None  # none if both used only one value
    lower: float | None
    upper: float | None


def agreement(one: Sequence[Any], other: Sequence[Any], seed: int = 1) -> Agreement:
    """Cohen's kappa of two coders' values for the same hits, with a 95% interval."""
    if len(one) != len(other) or not len(one):
        raise ValueError("agreement needs two coders' values for the same hits, one for each.")
    values, places = np.unique([*map(str, one), *map(str, other)], return_inverse=True)
    table = np.zeros((len(values), len(values)))
    np.add.at(table, tuple(places.reshape(2, -1)), 1)
    agreed = float(table.trace() / len(one))
    if len(values) == 1:
        return Agreement(len(one), agreed, None, None, None)
    # A Bayesian bootstrap. Its two imagined hits keep a few perfect ones from seeming certain.
    drawn = (
        np.random.default_rng(seed).dirichlet(table.ravel() + 2 / table.size, 2000).reshape(-1, *table.shape)
    )
    kappa, (lower, upper) = float(_kappa(table / len(one))), np.quantile(_kappa(drawn), [0.025, 0.975])
    return Agreement(len(one), agreed, kappa, min(float(lower), kappa), max(float(upper), kappa))


def _kappa(shares: np.ndarray) -> np.ndarray:
    by_chance = (shares.sum(axis=-1) * shares.sum(axis=-2)).sum(axis=-1)
    return (shares.trace(axis1=-2, axis2=-1) - by_chance) / (1 - by_chance).clip(1e-12)
