"""The loops over every token. `rows` gives a word's row in the results, or -1, and ends in -1."""

import numpy as np
from numba import njit

from semchange_assets.analyses.ranking.method.contexts import (
    BESIDE_SIZE,
    FAR,
    FAR_SIZE,
    NEAR,
    NEAR_SIZE,
    SIZE,
)
from semchange_assets.vectors.text import SENTENCE_END

_compiled = njit(cache=True, fastmath=True, error_model="numpy")
_inlined = njit(cache=True, fastmath=True, error_model="numpy", inline="always")


@_inlined
def _add(to: np.ndarray, offset: int, table: np.ndarray, start: int, size: int) -> None:
    target, source = np.uint64(offset), np.uint64(start)  # unsigned, so that the loop is vectorised
    for place in range(size):
        to[target + np.uint64(place)] += table[source + np.uint64(place)]


@_inlined
def _add_use(
    ids: np.ndarray, at: int, beside: np.ndarray, around: np.ndarray, to: np.ndarray, offset: int
) -> None:
    for side in (-1, 1):
        for distance in range(1, FAR + 1):
            place = at + side * distance
            if not 0 <= place < len(ids) or ids[place] == SENTENCE_END:
                break
            other = int(ids[place])
            if other == ids[at]:  # or a word that grows commoner would seem to keep new company
                continue
            if distance == 1:
                _add(to, offset + (side > 0) * BESIDE_SIZE, beside, other * BESIDE_SIZE, BESIDE_SIZE)
            if distance <= NEAR:
                _add(to, offset + 2 * BESIDE_SIZE, around, other * NEAR_SIZE, NEAR_SIZE)
            else:
                _add(to, offset + SIZE - FAR_SIZE, around, other * NEAR_SIZE, FAR_SIZE)


@_inlined
def _is_taken(row: int, strides: np.ndarray, waits: np.ndarray) -> bool:
    """Of a very common word, every so many uses are enough."""
    if row < 0:
        return False
    waits[row] -= 1
    if waits[row] > 0:
        return False
    waits[row] = strides[row]
    return True


@_compiled
def add_uses(
    ids: np.ndarray,
    rows: np.ndarray,
    strides: np.ndarray,
    waits: np.ndarray,
    beside: np.ndarray,
    around: np.ndarray,
    sums: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Adds each use to its word's row of `sums`, which is flat."""
    for at in range(len(ids)):
        row = int(rows[ids[at]])
        if _is_taken(row, strides, waits):
            _add_use(ids, at, beside, around, sums, row * SIZE)
            counts[row] += 1


@_compiled
def add_block(used: np.ndarray, sums: np.ndarray, totals: np.ndarray) -> None:
    """totals[used] += sums"""
    for number, row in enumerate(used):
        for place in range(sums.shape[1]):
            totals[row, place] += sums[number, place]


@_compiled
def find_leaning_uses(
    ids: np.ndarray,
    rows: np.ndarray,
    strides: np.ndarray,
    waits: np.ndarray,
    beside: np.ndarray,
    around: np.ndarray,
    directions: np.ndarray,
    use: np.ndarray,
    start: int,
    leanings: np.ndarray,
    places: np.ndarray,
) -> None:
    """For each row, the place of the use that points most nearly in its direction. `use` is scratch."""
    for at in range(len(ids)):
        row = int(rows[ids[at]])
        if _is_taken(row, strides, waits):
            use[:] = 0
            _add_use(ids, at, beside, around, use, 0)
            along, square = np.float32(0), np.float32(1)
            for place in range(SIZE):
                along += use[place] * directions[row, place]
                square += use[place] * use[place]
            if along / np.sqrt(square) > leanings[row]:
                leanings[row], places[row] = along / np.sqrt(square), start + at
