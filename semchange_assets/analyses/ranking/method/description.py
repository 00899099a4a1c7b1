"""What a word's change consists of: its neighbours on each side of its cut, and uses that show each side."""

import numpy as np
import polars as pl

from semchange_assets.analyses.ranking.method.contexts import SIZE
from semchange_assets.analyses.ranking.method.kernel import find_leaning_uses
from semchange_assets.analyses.ranking.method.movement import Space
from semchange_assets.analyses.ranking.method.views import Company
from semchange_assets.vectors.geometry import unit

NEIGHBOURS, CANDIDATES, CHUNK = 8, 6000, 256
EXAMPLES = 3  # on each side, each by another author
LISTS = ("neighbours_before", "neighbours_after", "away_from", "towards")


def describe_changes(space: Space, words: list[str], cuts: np.ndarray) -> tuple[pl.DataFrame, np.ndarray]:
    """`LISTS` for each word, and its step across its cut. A cut of 0 means none."""
    lists: dict[str, list[list[str]]] = {name: [[] for _ in words] for name in LISTS}
    own_steps = np.zeros_like(space.pooled)
    for cut in np.unique(cuts[cuts > 0]).tolist():
        (before, after), chosen = space.sides(cut), np.flatnonzero(cuts == cut)
        earlier, later = (unit(space.pooled + side.shifts) for side in (before, after))
        steps = later - earlier
        own_steps[chosen] = steps[chosen]
        for name, vectors, others, side in zip(
            LISTS,
            (earlier, later, -steps, steps),
            (earlier, later, space.pooled, space.pooled),
            (before, after, before, after),
            strict=True,
        ):
            candidates = np.flatnonzero(side.is_attested[:CANDIDATES])
            for own in np.array_split(chosen, -(-len(chosen) // CHUNK)):
                for row, nearest in zip(own, _nearest(vectors[own], others[candidates]), strict=True):
                    lists[name][row] = [
                        *dict.fromkeys(words[at] for at in candidates[nearest] if words[at] != words[row])
                    ][:NEIGHBOURS]
    return pl.DataFrame(lists, schema=dict.fromkeys(LISTS, pl.List(pl.String))), own_steps


def _nearest(vectors: np.ndarray, others: np.ndarray) -> np.ndarray:
    remoteness, count = -vectors @ others.T, min(NEIGHBOURS + 4, len(others))
    if not count:
        return np.zeros((len(vectors), 0), int)
    best = np.argpartition(remoteness, count - 1, axis=1)[:, :count]
    return np.take_along_axis(best, np.take_along_axis(remoteness, best, 1).argsort(axis=1), 1)


def find_examples(
    company: Company, periods: np.ndarray, cuts: np.ndarray, directions: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The uses that lean furthest to their side: whether each is after the cut, its word, and its place."""
    reading, count = company.reading(), len(cuts)
    best, places = np.full((2, count, EXAMPLES), -np.inf), np.zeros((2, count, EXAMPLES), np.int64)
    use, current = np.zeros(SIZE, np.float32), -1
    for block, pieces in company.by_block():
        if periods[block] != current:
            current = periods[block]
            is_after = (current >= cuts).astype(int)
            own_way = directions * (2 * is_after[:, None] - 1).astype(np.float32)
        leanings, found = np.full(count, -np.inf), np.zeros(count, np.int64)
        for place, ids in pieces:
            find_leaning_uses(ids, *reading, own_way, use, place, leanings, found)
        rows = np.flatnonzero(np.isfinite(leanings) & (cuts > 0))
        weakest = best[is_after[rows], rows].argmin(axis=1)
        is_better = leanings[rows] > best[is_after[rows], rows, weakest]
        rows, weakest = rows[is_better], weakest[is_better]
        best[is_after[rows], rows, weakest] = leanings[rows]
        places[is_after[rows], rows, weakest] = found[rows]
    sides, rows, _ = np.nonzero(np.isfinite(best))
    return sides == 1, rows, places[np.isfinite(best)]
