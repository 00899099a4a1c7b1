"""The loops of matching. A token is twice its type's number, plus one if it opens a sentence."""

import numpy as np
from numba import njit

UNMARKED = -1
SHORTEST, LONGEST = range(2)
_NONE = 1 << 62
_FAR = 1 << 29  # beyond any row of a part

_compiled = njit(cache=True, nogil=True)


@_compiled
def postings(by_type: np.ndarray, ends: np.ndarray, types: np.ndarray) -> np.ndarray:
    """The rows that have these types, not yet sorted."""
    total = 0
    for own in types:
        total += ends[own] - (ends[own - 1] if own else 0)
    rows, count = np.empty(total, np.int32), 0
    for own in types:
        for at in range(ends[own - 1] if own else 0, ends[own]):
            rows[count] = by_type[at]
            count += 1
    return rows


@_compiled
def windows_around(tokens: np.ndarray, rows: np.ndarray, reach: int) -> np.ndarray:
    """Stretches of one sentence each, which do not overlap, and hold all within reach of the sorted rows."""
    windows, count = np.empty((len(rows), 2), np.int64), 0
    for row in rows:
        covered = windows[count - 1, 1] if count else 0
        first, end = np.int64(row), max(row + 1, covered)
        while first > covered and first > row - reach and not tokens[first] & 1:
            first -= 1
        while end < len(tokens) and end <= row + reach and not tokens[end] & 1:
            end += 1
        if not (count and (first < covered or (first == covered and not tokens[first] & 1))):
            windows[count, 0] = first
            count += 1
        windows[count - 1, 1] = end
    return windows[:count]


@_compiled
def scan(
    tokens: np.ndarray,
    types: np.ndarray,
    passes: np.ndarray,
    tests: np.ndarray,
    flags: np.ndarray,
    bounds: np.ndarray,
    following: np.ndarray,
    windows: np.ndarray,
    opens: bool,
    closes: bool,
    wanted: int,
) -> np.ndarray:
    """Rows of (start, end, marked): from each start, the best match with no marked word, and with one.

    It reads each window backwards, keeping for each state the best way to finish from there.
    """
    size = 0
    for window in range(len(windows)):
        size += windows[window, 1] - windows[window, 0]
    found, count, states = np.empty((2 * size, 3), np.int64), 0, len(tests)
    # By the token's parity, by whether a word is marked, and by state: the end, then the marked row, packed.
    best = np.empty((2, 2, states), np.int64)
    for window in range(len(windows)):
        first, end = windows[window, 0], windows[window, 1]
        for state in range(states):
            best[end & 1, 0, state] = best[end & 1, 1, state] = _NONE
        for row in range(end - 1, first - 1, -1):
            own, now, after = types[tokens[row] >> 1], row & 1, 1 - (row & 1)
            may_end = not closes or row + 1 == len(tokens) or tokens[row + 1] & 1 == 1
            from_here, marked_from_here = _NONE, _NONE
            for state in range(states):
                plain, marked = _NONE, _NONE
                if passes[tests[state], own]:
                    if flags[state, 2] and may_end:
                        plain = (_FAR - row - 1 if wanted == LONGEST else row + 1) << 32
                    for at in range(bounds[state], bounds[state + 1]):
                        plain = min(plain, best[after, 0, following[at]])
                        marked = min(marked, best[after, 1, following[at]])
                    if flags[state, 0]:
                        plain, marked = _NONE, plain | row
                    if flags[state, 1]:
                        from_here, marked_from_here = min(from_here, plain), min(marked_from_here, marked)
                best[now, 0, state], best[now, 1, state] = plain, marked
            if not opens or tokens[row] & 1:
                for has_mark in range(2):
                    packed = marked_from_here if has_mark else from_here
                    if packed < _NONE:
                        found[count, 0] = row
                        found[count, 1] = _FAR - (packed >> 32) if wanted == LONGEST else packed >> 32
                        found[count, 2] = packed & 0xFFFFFFFF if has_mark else UNMARKED
                        count += 1
    return found[:count]


@_compiled
def once_each(
    core: np.ndarray, end: np.ndarray, marked: np.ndarray, option: np.ndarray, turns: np.ndarray
) -> np.ndarray:
    """Of hits that are sorted by `core`, those that are not the same use as one taken in an earlier turn."""
    is_taken = np.zeros(len(core), np.bool_)
    is_lost = np.zeros(len(core), np.bool_)
    longest = (end - core).max() if len(core) else 0
    for own in turns:
        if is_lost[own]:
            continue
        is_taken[own] = True
        for other in range(np.searchsorted(core, core[own] - longest), np.searchsorted(core, end[own])):
            is_lost[other] |= end[other] > core[own] and (
                option[other] != option[own]
                or (marked[other] == marked[own] and marked[own] != UNMARKED)
                or (core[other] - core[own]) * (end[other] - end[own]) <= 0  # one holds the other
            )
    return is_taken
