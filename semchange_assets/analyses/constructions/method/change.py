"""Testing for change: each measure against the same measure with the dates shuffled among blocks."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from scipy.special import ndtri, stdtrit

from semchange_assets.analyses.constructions.method.blocks import DatedBlocks
from semchange_assets.analyses.constructions.method.evidence import Evidence
from semchange_assets.analyses.constructions.method.measures.base import Measure
from semchange_assets.inference.permutation import permutation_test
from semchange_assets.inference.significance import ALPHA, holm
from semchange_assets.inference.verdicts import judge
from semchange_assets.project.errors import SemchangeError

CHUNK = 200  # shuffles between looks at whether the verdict is settled

Row = dict[str, Any]


@dataclass(frozen=True)
class Outcome:
    effect: float  # less its mean under shuffling, which need not be zero
    p_value: float
    cut: int  # for the shift, which cut is largest; otherwise 0
    curves: np.ndarray  # the observed one, then each shuffle's


def against_chance(measure: Measure[Any], permutations: int, chunk: int = CHUNK) -> Outcome:
    blocks, rng = measure.blocks, np.random.default_rng([measure.seed, 1])
    readings, ones = [measure.observed], np.ones(len(blocks.labels))

    def statistic(datings: np.ndarray) -> np.ndarray:
        readings.extend(measure.read(labels, ones, rng) for labels in datings)
        return np.array([each.statistic for each in readings[-len(datings) :]])

    p_value, cut, _ = permutation_test(
        statistic,
        blocks,
        permutations,
        rng,
        is_two_sided=not measure.is_at_a_cut,
        chunk=chunk,
        observed=measure.observed.statistic,
    )
    effects, _, curves = map(np.array, zip(*readings, strict=True))
    return Outcome(float(effects[0, cut] - effects[1:, cut].mean()), p_value, cut, curves)


def interval(effect: float, half: float, p_value: float) -> tuple[float, float]:
    """A 95% interval that leaves out zero just when the two-sided p is at most ALPHA.

    An effect's variance depends on its size, so `half`, which is taken at the estimate, is wrong near zero.
    As in Wilson's interval, the inner limit uses the variance at that limit: it lies a distance d away, where
    d² = half² + (null² - half²) · d / |effect|, and `null` is the half-width that p implies at zero.
    """
    size = abs(effect)
    if p_value > ALPHA:
        inner = max(half, size)
    else:
        null = min(half, size * ndtri(ALPHA / 2) / ndtri(min(p_value, 0.99 * ALPHA) / 2))
        slope = (null**2 - half**2) / (2 * size + 1e-300)
        inner = slope + np.hypot(slope, half)
    return (effect - inner, effect + half) if effect > 0 else (effect - half, effect + inner)


def _band(curves: np.ndarray, periods: np.ndarray) -> list[tuple[float, ...]]:
    """For each period, the observed value and the middle 95% of the shuffled ones."""
    lower, upper = np.quantile(curves[1:], [ALPHA / 2, 1 - ALPHA / 2], axis=0).tolist()
    return list(zip(periods.tolist(), curves[0].tolist(), lower, upper, strict=True))


def change_tests(
    evidence: Evidence, permutations: int = 999, progress: Callable[[float], None] = lambda share: None
) -> list[Row]:
    """A row for each measure, against chance alone. `period` is that of the first bin after the shift."""
    rows = []
    for number, name in enumerate(evidence.names):
        progress(number / len(evidence.names))
        row: Row = {"measure": name, "verdict": judge(None), "reason": evidence.lacking(name)}
        try:
            rows.append(row if row["reason"] else row | _test(evidence.measure(name), permutations))
        except SemchangeError as error:  # only the user's own measures raise it
            rows.append(row | {"reason": str(error), "is_at_fault": True})
    tested = [row for row in rows if "p_value" in row]
    for row, adjusted in zip(tested, holm([row["p_value"] for row in tested]).tolist(), strict=True):
        row |= {"p_adjusted": adjusted, "verdict": judge(adjusted <= ALPHA)}
    return rows


def _test(measure: Measure[Any], permutations: int) -> Row:
    outcome, periods, is_at_a_cut = (
        against_chance(measure, permutations),
        measure.blocks.periods,
        measure.is_at_a_cut,
    )
    error, freedom = measure.standard_error(outcome.cut)
    lower, upper = interval(outcome.effect, stdtrit(freedom, 1 - ALPHA / 2) * error, outcome.p_value)
    # A distance is tested in other units, so it can pass while this estimate of it is below zero.
    has_size = not (is_at_a_cut and outcome.effect <= 0 and outcome.p_value <= ALPHA)
    return {
        "effect": outcome.effect,
        "lower": lower if has_size else None,
        "upper": upper if has_size else None,
        "direction": measure.directions[outcome.effect > 0],
        "period": int(periods[outcome.cut + 1]) if is_at_a_cut else None,
        "curve": _band(outcome.curves, periods[is_at_a_cut:]),
        "p_value": outcome.p_value,
    }


def author_values(evidence: Evidence, names: list[str]) -> Iterator[pl.DataFrame]:
    """For each measure that is a trend, what each block adds to it."""
    for name in names:
        if not (measure := evidence.for_posteriors(name)).is_at_a_cut:
            yield described(measure.blocks, evidence.rows(name), measure.values()).with_columns(
                outcome=pl.lit(name)
            )


def described(blocks: DatedBlocks, rows: pl.DataFrame, values: np.ndarray) -> pl.DataFrame:
    """The blocks' values, with the `bin` and the commonest `genre`, `source` and `corpus` of their rows."""
    usual = rows.group_by("period", "author_id").agg(
        pl.first("bin"), pl.col("genre", "source", "corpus").drop_nulls().mode().min()
    )
    own = pl.DataFrame(
        {"period": blocks.periods[blocks.labels], "author_id": blocks.author_ids, "value": values}
    )
    return own.join(usual, on=["period", "author_id"], maintain_order="left").rename({"author_id": "author"})
