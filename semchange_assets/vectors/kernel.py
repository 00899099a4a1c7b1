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
SIGMOID_LIMIT, SIGMOID_STEPS = 8.0, 2048
_SIGMOID = (1 / (1 + np.exp(-np.linspace(-SIGMOID_LIMIT, SIGMOID_LIMIT, SIGMOID_STEPS + 1)))).astype(
    np.float32
)
_SIGMOID[0], _SIGMOID[-1] = 0, 1

# numba cannot tell mypy how its intrinsics are called.
load: Any = lanes.load
store: Any = lanes.store
prefetch: Any = lanes.prefetch
spread: Any = lanes.spread
add: Any = lanes.add
fma: Any = lanes.multiply_add
total: Any = lanes.total
WIDTH = lanes.WIDTH

_inlined = njit(cache=True, nogil=True, error_model="numpy", inline="always")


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
    for i in range(count):
        row = rows[i]
        s0 = s1 = s2 = s3 = s4 = s5 = spread(0)
        for lane in range(0, width, WIDTH):
            x = load(inputs, row + lane)
            s0, s1 = fma(x, load(outputs, t0 + lane), s0), fma(x, load(outputs, t1 + lane), s1)
            s2, s3 = fma(x, load(outputs, t2 + lane), s2), fma(x, load(outputs, t3 + lane), s3)
            s4, s5 = fma(x, load(outputs, t4 + lane), s4), fma(x, load(outputs, t5 + lane), s5)
        at = np.uint64(i * OUTPUTS)
        for k, value in enumerate((total(s0), total(s1), total(s2), total(s3), total(s4), total(s5))):
            scores[at + np.uint64(k)] = value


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
            at = i * OUTPUTS
            g0, g1, g2 = spread(steps[at]), spread(steps[at + 1]), spread(steps[at + 2])
            g3, g4, g5 = spread(steps[at + 3]), spread(steps[at + 4]), spread(steps[at + 5])
            x = load(inputs, rows[i] + lane)
            d0, d1, d2 = fma(g0, x, d0), fma(g1, x, d1), fma(g2, x, d2)
            d3, d4, d5 = fma(g3, x, d3), fma(g4, x, d4), fma(g5, x, d5)
            moved = fma(g0, o0, fma(g1, o1, fma(g2, o2, fma(g3, o3, fma(g4, o4, fma(g5, o5, x))))))
            store(inputs, rows[i] + lane, moved)
        # Loaded again, since two negatives may be the same word.
        store(outputs, t0 + lane, add(d0, load(outputs, t0 + lane)))
        store(outputs, t1 + lane, add(d1, load(outputs, t1 + lane)))
        store(outputs, t2 + lane, add(d2, load(outputs, t2 + lane)))
        store(outputs, t3 + lane, add(d3, load(outputs, t3 + lane)))
        store(outputs, t4 + lane, add(d4, load(outputs, t4 + lane)))
        store(outputs, t5 + lane, add(d5, load(outputs, t5 + lane)))


@_inlined
def _to_steps(scores: np.ndarray, count: int, to: np.ndarray, rate: float) -> None:
    scale, middle = np.float32(SIGMOID_STEPS / (2 * SIGMOID_LIMIT)), np.float32(SIGMOID_STEPS / 2 + 0.5)
    for k in range(OUTPUTS):
        label = np.float32(k == 0)
        weight = np.float32(
            rate if k == 0 or to[k] != to[0] else 0
        )  # the centre word is not its own negative
        for i in range(count):
            place = scores[i * OUTPUTS + k] * scale + middle
            # Written so that a NaN, too, lands inside the table.
            place = min(place, np.float32(SIGMOID_STEPS)) if place > 0 else np.float32(0)
            scores[i * OUTPUTS + k] = (label - _SIGMOID[np.uint32(place)]) * weight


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
    scores = np.empty(BATCH * OUTPUTS, dtype=np.float32)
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
            for lane in range(0, width, WIDTH):
                prefetch(outputs, np.int64(words[centre + 1]) * width + lane)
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
