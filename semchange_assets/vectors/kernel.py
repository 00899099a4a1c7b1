"""Skip-gram with negative sampling, with one draw of negatives shared by a window (Ji et al. 2016).

Sharing turns a window's updates into small matrix products over rows that are already in the cache. The
matrices are flat, with rows padded to a whole number of lanes, and a row is named by its offset.
"""

from typing import Any

import numpy as np
from numba import njit

from semchange_assets.vectors import lanes
from semchange_assets.vectors.text import SENTENCE_END

OUTPUTS = 6  # the centre word and five negatives; the kernels are unrolled for this number
# Updates in one batch do not see each other, and too many of them together overshoot.
BATCH = 16
_SIGNS = np.tile(np.array([1] + [-1] * (OUTPUTS - 1), dtype=np.float32), BATCH)
_F = np.float32

# numba cannot tell mypy how its intrinsics are called.
load: Any = lanes.load
store: Any = lanes.store
prefetch: Any = lanes.prefetch
spread: Any = lanes.spread
add: Any = lanes.add
fma: Any = lanes.multiply_add
store_totals: Any = lanes.store_totals
WIDTH, CACHE_LINE = lanes.WIDTH, lanes.CACHE_LINE

_inlined = njit(cache=True, nogil=True, error_model="numpy", inline="always")


@_inlined
def _both(x: Any, y: Any, factor: Any, x_sum: Any, y_sum: Any) -> tuple[Any, Any]:
    return fma(x, factor, x_sum), fma(y, factor, y_sum)


@_inlined
def _repeat(values: np.ndarray, at: int) -> Any:
    return spread(values[np.uint64(at)])  # unsigned, or numba would test for a negative index


@_inlined
def _score(
    inputs: np.ndarray,
    outputs: np.ndarray,
    rows: np.ndarray,
    count: int,
    to: np.ndarray,
    width: int,
    scores: np.ndarray,
) -> None:
    """scores[i * OUTPUTS + k] = inputs[rows[i]] · outputs[to[k]]"""
    t0, t1, t2, t3, t4, t5 = to[0], to[1], to[2], to[3], to[4], to[5]
    for i in range(0, count, 2):  # two rows share each load of an output
        one, other = rows[i], rows[min(i + 1, count - 1)]
        a0 = a1 = a2 = a3 = a4 = a5 = b0 = b1 = b2 = b3 = b4 = b5 = spread(0)
        for lane in range(0, width, WIDTH):
            x, y = load(inputs, one + lane), load(inputs, other + lane)
            a0, b0 = _both(x, y, load(outputs, t0 + lane), a0, b0)
            a1, b1 = _both(x, y, load(outputs, t1 + lane), a1, b1)
            a2, b2 = _both(x, y, load(outputs, t2 + lane), a2, b2)
            a3, b3 = _both(x, y, load(outputs, t3 + lane), a3, b3)
            a4, b4 = _both(x, y, load(outputs, t4 + lane), a4, b4)
            a5, b5 = _both(x, y, load(outputs, t5 + lane), a5, b5)
        store_totals(scores, i * OUTPUTS, a0, a1, a2, a3)
        store_totals(scores, i * OUTPUTS + 4, a4, a5, b0, b1)
        store_totals(scores, i * OUTPUTS + 8, b2, b3, b4, b5)


@_inlined
def _descend(
    inputs: np.ndarray,
    outputs: np.ndarray,
    rows: np.ndarray,
    count: int,
    to: np.ndarray,
    width: int,
    steps: np.ndarray,
) -> None:
    """inputs[rows] += steps @ outputs[to] and outputs[to] += steps.T @ inputs[rows], in one pass."""
    t0, t1, t2, t3, t4, t5 = to[0], to[1], to[2], to[3], to[4], to[5]
    for lane in range(0, width, WIDTH):
        o0, o1, o2 = load(outputs, t0 + lane), load(outputs, t1 + lane), load(outputs, t2 + lane)
        o3, o4, o5 = load(outputs, t3 + lane), load(outputs, t4 + lane), load(outputs, t5 + lane)
        d0 = d1 = d2 = d3 = d4 = d5 = spread(0)
        for i in range(count):
            at, place = i * OUTPUTS, rows[i] + lane
            moved = x = load(inputs, place)
            d0, moved = _both(x, o0, _repeat(steps, at), d0, moved)
            d1, moved = _both(x, o1, _repeat(steps, at + 1), d1, moved)
            d2, moved = _both(x, o2, _repeat(steps, at + 2), d2, moved)
            d3, moved = _both(x, o3, _repeat(steps, at + 3), d3, moved)
            d4, moved = _both(x, o4, _repeat(steps, at + 4), d4, moved)
            d5, moved = _both(x, o5, _repeat(steps, at + 5), d5, moved)
            store(inputs, place, moved)
        # Loaded again, since two negatives may be the same word.
        store(outputs, t0 + lane, add(d0, load(outputs, t0 + lane)))
        store(outputs, t1 + lane, add(d1, load(outputs, t1 + lane)))
        store(outputs, t2 + lane, add(d2, load(outputs, t2 + lane)))
        store(outputs, t3 + lane, add(d3, load(outputs, t3 + lane)))
        store(outputs, t4 + lane, add(d4, load(outputs, t4 + lane)))
        store(outputs, t5 + lane, add(d5, load(outputs, t5 + lane)))


@_inlined
def _to_steps(scores: np.ndarray, count: int, to: np.ndarray, rate: float) -> None:
    """rate * (label - sigmoid(score)), by a Padé approximant of tanh, which can be computed in lanes."""
    for at in range(np.uint64(-(-count * OUTPUTS // WIDTH) * WIDTH)):
        x = min(max(_F(0.5) * scores[at], _F(-4.97)), _F(4.97))  # where the approximant reaches 1
        square = x * x
        above = _F(135135) + square * (_F(17325) + square * (_F(378) + square))
        below = _F(135135) + square * (_F(62370) + square * (_F(3150) + square * _F(28)))
        scores[at] = (_SIGNS[at] - x * above / below) * _F(rate / 2)
    for k in range(1, OUTPUTS):
        if to[k] == to[0]:  # the centre word is not its own negative
            for i in range(count):
                scores[i * OUTPUTS + k] = 0


@njit(cache=True, nogil=True, error_model="numpy")
def train_block(
    inputs: np.ndarray,
    outputs: np.ndarray,
    width: int,
    words: np.ndarray,
    reaches: np.ndarray,
    negatives: np.ndarray,
    rate: float,
) -> None:
    """One pass over `words`. Word i has `reaches[i]` words of context each way, and `negatives[i]`."""
    rows, to = np.empty(BATCH, dtype=np.int64), np.empty(OUTPUTS, dtype=np.int64)
    scores = np.zeros(BATCH * OUTPUTS, dtype=np.float32)
    start = end = 0
    for centre in range(len(words)):
        if words[centre] == SENTENCE_END:
            continue
        if centre >= end:
            start = end = centre
            while end < len(words) and words[end] != SENTENCE_END:
                end += 1
        to[0] = np.int64(words[centre]) * width
        for k in range(1, OUTPUTS):
            to[k] = np.int64(negatives[centre, k - 1]) * width
        if centre + 1 < end:
            for lane in range(0, width, CACHE_LINE):
                prefetch(outputs, np.int64(words[centre + 1]) * width + lane)
                prefetch(inputs, np.int64(words[min(centre + BATCH, len(words) - 1)]) * width + lane)
                for k in range(OUTPUTS - 1):
                    prefetch(outputs, np.int64(negatives[centre + 1, k]) * width + lane)
        count, last = 0, min(end, centre + reaches[centre] + 1) - 1
        for context in range(max(start, centre - reaches[centre]), last + 1):
            if context != centre:
                rows[count] = np.int64(words[context]) * width
                count += 1
            if count == BATCH or (count and context == last):
                _score(inputs, outputs, rows, count, to, width, scores)
                _to_steps(scores, count, to, rate)
                _descend(inputs, outputs, rows, count, to, width, scores)
                count = 0
