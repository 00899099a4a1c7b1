"""Testing for change: each measure against the same measure with the dates shuffled among blocks."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from scipy.stats import norm
from threadpoolctl import threadpool_limits

from semchange_assets.analyses.constructions.method.blocks import Blocks
from semchange_assets.analyses.constructions.method.measures import (
    MEASURES,
    Measure,
    OwnMeasure,
    Reading,
    make_measure,
)
from semchange_assets.inference.significance import ALPHA, TIE, holm, most_extreme_cut
from semchange_assets.project.errors import SemchangeError

RESAMPLES = 200
FEWEST_SCORED_TYPES = 10
CHUNK = 50  # shuffles between looks at whether the verdict is settled
SHUFFLES_IN_A_TASK = 25
_OBSERVED, _SHUFFLE, _RESAMPLE = range(3)


@dataclass(frozen=True)
class Procedure:
    seed: int = 1
    permutations: int = 999
    draws: int = 500
    threads: int = 1
    # Runs tasks on other machines, and gives their results in any order.
    spread: Callable[[Sequence[Callable[[], Any]]], Iterable[Any]] | None = None
    own_measures: Mapping[str, OwnMeasure] = field(default_factory=dict)

    def each(self, take: Callable[[int], Reading], numbers: range) -> list[Reading]:
        if self.spread:
            shares = [
                numbers[start : start + SHUFFLES_IN_A_TASK]
                for start in range(0, len(numbers), SHUFFLES_IN_A_TASK)
            ]
            parts = self.spread([partial(_take_each, take, share) for share in shares])
            taken = {number: reading for part in parts for number, reading in part.items()}
            return [taken[number] for number in numbers]
        with threadpool_limits(1, "blas"), ThreadPoolExecutor(self.threads) as pool:
            return list(pool.map(take, numbers))


def _stream(seed: int, purpose: int, number: int) -> np.random.Generator:
    """One for each shuffle, so that threads and machines change nothing."""
    return np.random.default_rng([seed, purpose, number])


def _take_each(take: Callable[[int], Reading], numbers: range) -> dict[int, Reading]:
    with threadpool_limits(1, "blas"):
        return {number: take(number) for number in numbers}


@dataclass(frozen=True)
class Outcome:
    effect: float  # less its mean under shuffling, which for sentiment is not zero
    p_value: float
    cut: int  # for the shift, which cut is largest; otherwise 0
    curves: np.ndarray  # the observed one, then each shuffle's


def lacking(name: str, blocks: Blocks) -> str | None:
    if reason := blocks.lacking():
        return reason
    if name == "sentiment" and np.isnan(blocks.types.sentiment).any():
        return "there is no sentiment scale"
    if name == "sentiment" and len(blocks.types.words) < FEWEST_SCORED_TYPES:
        return f"fewer than {FEWEST_SCORED_TYPES} different collocates have a sentiment"
    return None


def observe(measure: Measure, blocks: Blocks, procedure: Procedure) -> Reading:
    return measure(blocks.labels, np.ones(len(blocks.labels)), _stream(procedure.seed, _OBSERVED, 0))


def shuffle(measure: Measure, blocks: Blocks, procedure: Procedure, numbers: range) -> list[Reading]:
    seed = procedure.seed  # `take` may be sent to another machine, and the procedure cannot

    def take(number: int) -> Reading:
        rng = _stream(seed, _SHUFFLE, number)
        return measure(blocks.shuffled(rng), np.ones(len(blocks.labels)), rng)

    return procedure.each(take, numbers)


def resample(measure: Measure, blocks: Blocks, procedure: Procedure, count: int = RESAMPLES) -> np.ndarray:
    """Effects by resample and cut. The same seed and blocks give the same resamples."""
    seed = procedure.seed

    def take(number: int) -> Reading:
        rng = _stream(seed, _RESAMPLE, number)
        return measure(blocks.labels, blocks.resampled(rng), rng)

    return np.array([reading.effect for reading in procedure.each(take, range(count))])


def permutation_test(name: str, blocks: Blocks, procedure: Procedure, *, give_up_above: float = 1) -> Outcome:
    """Shuffling ends early once no further shuffle could bring p down to `give_up_above`."""
    measure = make_measure(name, blocks, procedure.draws, procedure.own_measures)
    readings = [observe(measure, blocks, procedure)]
    chunk = CHUNK if give_up_above < 1 and name != "shift" else procedure.permutations
    for start in range(0, procedure.permutations, chunk):
        readings += shuffle(
            measure, blocks, procedure, range(start, min(start + chunk, procedure.permutations))
        )
        if _as_extreme(readings) > give_up_above * (procedure.permutations + 1):
            break
    effects = np.array([reading.effect for reading in readings])
    excess = effects[0] - effects[1:].mean(axis=0)
    curves = np.array([reading.curve for reading in readings])
    if name != "shift":
        return Outcome(float(excess[0]), min(1, _as_extreme(readings) / len(readings)), 0, curves)
    cut, p_value = most_extreme_cut(np.array([reading.statistic for reading in readings]))
    return Outcome(float(excess[cut]), p_value, cut, curves)


def _as_extreme(readings: Sequence[Reading]) -> int:
    """Twice the smaller tail, the observed reading included."""
    statistics = np.array([reading.statistic[0] for reading in readings])
    return 2 * int(min((statistics >= statistics[0] - TIE).sum(), (statistics <= statistics[0] + TIE).sum()))


def _band(curves: np.ndarray, periods: np.ndarray) -> list[tuple[float, ...]]:
    """For each period, the observed value and the middle 95% of the shuffled ones."""
    rows = []
    for period, (observed, *others) in zip(periods.tolist(), curves.T.tolist(), strict=True):
        shuffled = [value for value in others if not np.isnan(value)] or [np.nan]
        rows.append((period, observed, *np.quantile(shuffled, [ALPHA / 2, 1 - ALPHA / 2]).tolist()))
    return rows


def change_tests(
    blocks: Blocks, procedure: Procedure, progress: Callable[[float], None] = lambda share: None
) -> Iterator[dict[str, Any]]:
    """A row for each measure. `period` is the position of the first bin after the shift."""
    names, outcomes, untested = list(dict.fromkeys([*MEASURES, *procedure.own_measures])), {}, {}
    for name in names:
        if reason := lacking(name, blocks):
            untested[name] = {"reason": reason}
            continue
        try:
            outcomes[name] = permutation_test(name, blocks, procedure)
        except SemchangeError as error:
            if name in MEASURES:
                raise
            untested[name] = {"reason": str(error), "is_at_fault": "yes"}
    adjusted = dict(zip(outcomes, holm([each.p_value for each in outcomes.values()]), strict=True))
    for number, name in enumerate(names):
        progress(number / len(names))
        if name in untested:
            yield {"measure": name, "verdict": "too_little_data"} | untested[name]
            continue
        outcome = outcomes[name]
        resampled = resample(
            make_measure(name, blocks, procedure.draws, procedure.own_measures), blocks, procedure
        )[:, outcome.cut]
        # Around the effect, not by percentiles: a resample has fewer types, which biases some measures.
        margin = norm.isf(ALPHA / 2) * float(np.nanstd(resampled, ddof=1))
        yield {
            "measure": name,
            "effect": outcome.effect,
            "lower": outcome.effect - margin,
            "upper": outcome.effect + margin,
            "direction": "apart" if name == "shift" else "up" if outcome.effect > 0 else "down",
            "period": int(blocks.periods[outcome.cut + 1]) if name == "shift" else None,
            "curve": _band(outcome.curves, blocks.periods[1:] if name == "shift" else blocks.periods),
            "p_value": outcome.p_value,
            "p_adjusted": float(adjusted[name]),
            "verdict": "changed" if adjusted[name] <= ALPHA else "no_evidence",
        }
