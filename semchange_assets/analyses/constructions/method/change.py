"""Testing for change: each measure against the same measure with the dates shuffled among blocks."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from scipy.special import ndtri, stdtrit

from semchange_assets.analyses.constructions.method.blocks import Blocks
from semchange_assets.analyses.constructions.method.evidence import Evidence
from semchange_assets.analyses.constructions.method.measures import Frequency, Measure, Shift
from semchange_assets.inference.significance import ALPHA, TIE, holm, most_extreme_cut
from semchange_assets.project.errors import SemchangeError

RESAMPLES = 200
CHUNK = 200  # shuffles between looks at whether the verdict is settled

Row = dict[str, Any]


@dataclass(frozen=True)
class Outcome:
    effect: float  # less its mean under shuffling, which need not be zero
    p_value: float
    cut: int  # for the shift, which cut is largest; otherwise 0
    curves: np.ndarray  # the observed one, then each shuffle's


def permutation_test(measure: Measure[Any], permutations: int, chunk: int = CHUNK) -> Outcome:
    """Shuffling ends early once no further shuffle could bring p down to ALPHA."""
    blocks, rng = measure.blocks, np.random.default_rng([measure.seed, 1])
    readings, ones = [measure.observed], np.ones(len(blocks.labels))
    while True:
        count = min(chunk, permutations + 1 - len(readings))
        readings += [measure.read(blocks.shuffled(rng), ones, rng) for _ in range(count)]
        effects, statistics, curves = map(np.array, zip(*readings, strict=True))
        cut, p_value = most_extreme_cut(statistics) if isinstance(measure, Shift) else _both_tails(statistics)
        if len(readings) > permutations or p_value * len(readings) > ALPHA * (permutations + 1) + TIE:
            return Outcome(float(effects[0, cut] - effects[1:, cut].mean()), p_value, cut, curves)


def _both_tails(statistics: np.ndarray) -> tuple[int, float]:
    tails = (statistics >= statistics[0] - TIE).mean(), (statistics <= statistics[0] + TIE).mean()
    return 0, float(min(1, 2 * min(tails)))


def margin(measure: Measure[Any], cut: int) -> float:
    """Half the width of the 95% interval."""
    blocks = measure.blocks
    labels, sizes = blocks.labels, blocks.sizes
    if isinstance(measure, Shift | Frequency):  # in these a block bears on other bins than its own
        rng = np.random.default_rng([measure.seed, 2])
        effects = [measure.read(labels, blocks.resampled(rng), rng).effect[cut] for _ in range(RESAMPLES)]
        sides = np.add.reduceat(sizes, [0, cut + 1]) if isinstance(measure, Shift) else sizes
        error, freedom = np.nanstd(effects, ddof=1), sides.min() - 1
    else:
        values = measure.values()
        squares = np.bincount(labels, (values - (np.bincount(labels, values) / sizes)[labels]) ** 2)
        parts = blocks.contrast**2 * squares / (sizes - 1) / sizes + 1e-30
        error, freedom = np.sqrt(parts.sum()), parts.sum() ** 2 / (parts**2 / (sizes - 1)).sum()  # Welch's
    return float(stdtrit(freedom, 1 - ALPHA / 2) * error)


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
        row: Row = {"measure": name, "verdict": "too_little_data", "reason": evidence.lacking(name)}
        try:
            rows.append(row if row["reason"] else row | _test(evidence.measure(name), permutations))
        except SemchangeError as error:  # only the user's own measures raise it
            rows.append(row | {"reason": str(error), "is_at_fault": True})
    tested = [row for row in rows if "p_value" in row]
    for row, adjusted in zip(tested, holm([row["p_value"] for row in tested]).tolist(), strict=True):
        row |= {"p_adjusted": adjusted, "verdict": "beyond_chance" if adjusted <= ALPHA else "no_evidence"}
    return rows


def _test(measure: Measure[Any], permutations: int) -> Row:
    outcome, periods, is_shift = (
        permutation_test(measure, permutations),
        measure.blocks.periods,
        isinstance(measure, Shift),
    )
    lower, upper = interval(outcome.effect, margin(measure, outcome.cut), outcome.p_value)
    # The shift is tested in other units, so it can pass while this estimate of a distance is below zero.
    has_size = not (is_shift and outcome.effect <= 0 and outcome.p_value <= ALPHA)
    direction = "apart" if is_shift else "up" if outcome.effect > 0 else "down"
    return {
        "effect": outcome.effect,
        "lower": lower if has_size else None,
        "upper": upper if has_size else None,
        "direction": direction if measure.has_direction else None,
        "period": int(periods[outcome.cut + 1]) if is_shift else None,
        "curve": _band(outcome.curves, periods[is_shift:]),
        "p_value": outcome.p_value,
    }


def author_values(evidence: Evidence, names: list[str]) -> Iterator[pl.DataFrame]:
    """For each measure that is a trend, what each block adds to it."""
    for name in names:
        if not isinstance(measure := evidence.for_posteriors(name), Shift):
            yield described(measure.blocks, evidence.rows(name), measure.values()).with_columns(
                outcome=pl.lit(name)
            )


def described(blocks: Blocks, rows: pl.DataFrame, values: np.ndarray) -> pl.DataFrame:
    """The blocks' values, with the `bin` and the commonest `genre`, `source` and `corpus` of their rows."""
    usual = rows.group_by("period", "voice").agg(
        pl.first("bin"), pl.col("genre", "source", "corpus").drop_nulls().mode().min()
    )
    own = pl.DataFrame({"period": blocks.periods[blocks.labels], "voice": blocks.voices, "value": values})
    return own.join(usual, on=["period", "voice"], maintain_order="left").rename({"voice": "author"})
