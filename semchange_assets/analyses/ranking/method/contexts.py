"""The one space that all periods share, and a use of a word as a point in it. Nothing here sees a date."""

from typing import NamedTuple

import numpy as np

from semchange_assets.analyses.ranking.method.text import Texts
from semchange_assets.vectors.cooccurrence import GAP, count_pairs, keep_chances
from semchange_assets.vectors.factorisation import CONTEXTS, Addend, factorise
from semchange_assets.vectors.geometry import unit

DIMENSIONS, WINDOW = 96, 4
MOST_COUNTED_TOKENS, STRETCH = 30_000_000, 2000

# A use is four sums of vectors side by side: the word before it, the word after it, the words within NEAR
# places, and those from there to FAR. The first two carry its grammar, and the others its topic.
NEAR, FAR = 4, 10
BESIDE_SIZE, NEAR_SIZE, FAR_SIZE = 48, 64, 32
BESIDE_WEIGHT = 0.5  # at 1 phrases lead the ranking, and at 0 abstract words do
SIZE = 2 * BESIDE_SIZE + NEAR_SIZE + FAR_SIZE


def train_contexts(texts: Texts, words: list[str], seed: int, threads: int = 1) -> np.ndarray:
    """Vectors from counts, on evenly spaced stretches of a large corpus."""
    total = int(texts.spans["length"].sum())
    starts = range(0, total, max(STRETCH, STRETCH * total // MOST_COUNTED_TOKENS))
    ids = np.concatenate([np.append(texts.read(start, STRETCH), np.int32(GAP)) for start in starts])
    chances = np.append(keep_chances(np.bincount(ids + 1, minlength=len(words) + 1)[1:]), 1).astype(
        np.float32
    )
    stream = ids[np.random.default_rng(seed).random(len(ids), np.float32) < chances[ids]]
    rows, contexts = np.arange(len(words)), np.arange(min(len(words), CONTEXTS), dtype=np.int32)
    counts = count_pairs(stream, np.where(rows < CONTEXTS, rows, -1), WINDOW)
    return factorise(
        [Addend(counts.ends, counts.pairs, counts.totals, contexts, rows, rows)],
        len(words),
        len(contexts),
        DIMENSIONS,
        seed,
        threads,
    )


class Contexts(NamedTuple):
    """What each word adds to a use that it stands beside, or among the words around. Both are flat."""

    beside: np.ndarray
    around: np.ndarray

    @classmethod
    def of(cls, vectors: np.ndarray, uses: np.ndarray) -> "Contexts":
        uses = np.maximum(uses, 1)
        weights = keep_chances(uses)
        around = _main_axes(vectors, uses * weights, NEAR_SIZE) * weights[:, None]
        beside = BESIDE_WEIGHT * _main_axes(vectors, uses**0.75, BESIDE_SIZE)
        return cls(*(table.astype(np.float32).ravel() for table in (beside, around)))


def _main_axes(vectors: np.ndarray, weights: np.ndarray, count: int) -> np.ndarray:
    centred = unit(vectors - np.average(vectors, 0, weights))
    centred -= np.average(centred, 0, weights)
    return centred @ np.linalg.eigh((centred * weights[:, None]).T @ centred)[1][:, ::-1][:, :count]
