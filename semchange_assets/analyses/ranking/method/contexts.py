"""The one space that all periods share, and a use of a word as a point in it. Nothing here sees a date."""

from collections.abc import Callable, Sized
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from semchange_assets.analyses.ranking.method.text import Texts
from semchange_assets.vectors.checkpoint import NO_CHECKPOINT, Checkpoint
from semchange_assets.vectors.geometry import unit
from semchange_assets.vectors.recipe import Recipe
from semchange_assets.vectors.text import SENTENCE_END, EncodedCorpus
from semchange_assets.vectors.trainer import train

RECIPE = Recipe(dimensions=96, window=5, epochs=5, rate=0.05, subsampling=1e-4)
MOST_TRAINING_TOKENS, STRETCH = 30_000_000, 2000  # in an epoch
FEWEST_TRAINING_TOKENS, MOST_EPOCHS = 40_000_000, 30  # in all: a small corpus is read more often

# A use is four sums of vectors side by side: the word before it, the word after it, the words within NEAR
# places, and those from there to FAR. The first two carry its grammar, and the others its topic.
NEAR, FAR = 4, 10
BESIDE_SIZE, NEAR_SIZE, FAR_SIZE = 48, 64, 32
SIZE = 2 * BESIDE_SIZE + NEAR_SIZE + FAR_SIZE


def train_contexts(
    texts: Texts,
    words: list[str],
    seed: int,
    scratch: Path,
    progress: Callable[[float], None] = lambda share: None,
    checkpoint: Checkpoint = NO_CHECKPOINT,
) -> np.ndarray:
    """Skip-gram vectors, from evenly spaced stretches of a large corpus. One thread makes them repeatable."""
    total, counts = int(texts.spans["length"].sum()), np.zeros(len(words) + 1, np.int64)
    step = max(STRETCH, STRETCH * total // MOST_TRAINING_TOKENS)
    with (scratch / "sample.ids").open("wb") as file:
        for start in range(0, total, step):
            ids = np.append(texts.read(start, STRETCH), np.int32(SENTENCE_END))
            np.add.at(counts, ids, 1)
            file.write(ids.tobytes())
    sample = EncodedCorpus(scratch / "sample.ids", words, np.maximum(counts[:-1], 1))
    recipe = replace(
        RECIPE,
        seed=seed,
        epochs=min(MOST_EPOCHS, max(RECIPE.epochs, FEWEST_TRAINING_TOKENS // total)),
        subsampling=_common_share(words),
    )
    return train(sample, recipe, progress, checkpoint)


def _common_share(words: Sized) -> float:
    """Commoner words count for less. In a small vocabulary every word is common."""
    return max(RECIPE.subsampling, 1 / len(words))


class Contexts(NamedTuple):
    """What each word adds to a use that it stands beside, or among the words around. Both are flat."""

    beside: np.ndarray
    around: np.ndarray

    @classmethod
    def of(cls, vectors: np.ndarray, uses: np.ndarray) -> "Contexts":
        uses = np.maximum(uses, 1)
        weights = np.minimum(1, np.sqrt(_common_share(uses) * uses.sum() / uses))
        around = _main_axes(vectors, uses * weights, NEAR_SIZE) * weights[:, None]
        beside = _main_axes(vectors, uses**0.75, BESIDE_SIZE)
        return cls(*(table.astype(np.float32).ravel() for table in (beside, around)))


def _main_axes(vectors: np.ndarray, weights: np.ndarray, count: int) -> np.ndarray:
    centred = unit(vectors - np.average(vectors, 0, weights))
    centred -= np.average(centred, 0, weights)
    return centred @ np.linalg.eigh((centred * weights[:, None]).T @ centred)[1][:, ::-1][:, :count]
