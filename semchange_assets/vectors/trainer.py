"""semchange's own skip-gram trainer. It follows gensim's recipe, and streams word ids from disk."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from semchange_assets.vectors.checkpoint import NO_CHECKPOINT, Checkpoint
from semchange_assets.vectors.kernel import OUTPUTS, train_block
from semchange_assets.vectors.lanes import CACHE_LINE, WIDTH
from semchange_assets.vectors.recipe import NEGATIVE_POWER, Recipe
from semchange_assets.vectors.text import EncodedCorpus

LARGEST_BLOCK = 1 << 14  # words
FEWEST_BLOCKS = 100  # so that the rate falls smoothly on a small corpus too
ID_BYTES = 4


class NegativeSampler:
    """Draws words in proportion to their weights, in constant time (Walker's alias method)."""

    def __init__(self, weights: np.ndarray) -> None:
        share = (weights * len(weights) / weights.sum()).tolist()
        alias = list(range(len(share)))
        light = [word for word, value in enumerate(share) if value < 1]
        heavy = [word for word, value in enumerate(share) if value >= 1]
        while light and heavy:
            word, donor = light.pop(), heavy.pop()
            alias[word] = donor
            share[donor] -= 1 - share[word]
            (light if share[donor] < 1 else heavy).append(donor)
        self._share, self._alias = np.array(share, dtype=np.float32), np.array(alias, dtype=np.int32)

    def draw(self, rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
        words = rng.integers(len(self._alias), size=shape, dtype=np.int32)
        return np.where(rng.random(shape, dtype=np.float32) < self._share[words], words, self._alias[words])


def keep_chances(counts: np.ndarray, subsampling: float) -> np.ndarray:
    """word2vec's chance that a use of each word is kept, then 1 for the end of a sentence (id -1)."""
    relative = counts / (subsampling * counts.sum())
    return np.append(np.minimum(1, (np.sqrt(relative) + 1) / relative), 1).astype(np.float32)


def aligned_zeros(rows: int, width: int) -> np.ndarray:
    """Starting on a cache line, so that no load of lanes straddles two."""
    spare = np.zeros(rows * width + CACHE_LINE, dtype=np.float32)
    skip = -spare.ctypes.data // spare.itemsize % CACHE_LINE
    return spare[skip : skip + rows * width]


def train(
    corpus: EncodedCorpus,
    recipe: Recipe,
    progress: Callable[[float], None] = lambda share: None,
    checkpoint: Checkpoint = NO_CHECKPOINT,
) -> np.ndarray:
    """A vector for each of the corpus's words, in their order. With one thread, the seed fixes them."""
    rng, vocabulary = np.random.default_rng(recipe.seed), len(corpus.words)
    width = -(-recipe.dimensions // WIDTH) * WIDTH
    inputs, outputs = aligned_zeros(vocabulary, width), aligned_zeros(vocabulary, width)
    vectors = inputs.reshape(vocabulary, width)[:, : recipe.dimensions]
    vectors[:] = (rng.random(vectors.shape, dtype=np.float32) * 2 - 1) / recipe.dimensions
    sampler = NegativeSampler(corpus.counts.astype(float) ** NEGATIVE_POWER)
    chances = keep_chances(corpus.counts, recipe.subsampling)
    length = corpus.path.stat().st_size // ID_BYTES
    size = min(LARGEST_BLOCK, max(1024, length // FEWEST_BLOCKS))
    blocks = -(-length // size)

    def train_on(block: int, turn: int) -> None:
        own = np.random.default_rng([recipe.seed, turn])
        words = np.fromfile(corpus.path, dtype=np.int32, count=size, offset=block * size * ID_BYTES)
        words = words[own.random(len(words), dtype=np.float32) < chances[words]]
        reaches = own.integers(1, recipe.window + 1, size=len(words), dtype=np.int32)
        rate = recipe.rate + (recipe.final_rate - recipe.rate) * turn / (blocks * recipe.epochs)
        train_block(
            inputs, outputs, width, words, reaches, sampler.draw(own, (len(words), OUTPUTS - 1)), rate
        )

    done = checkpoint.restore(inputs, outputs)
    with ThreadPoolExecutor(recipe.threads) as pool:
        for epoch in range(recipe.epochs):
            # Shuffled: the corpus is in order of time, and the last period would have the last word.
            order = rng.permutation(blocks).tolist()
            if epoch < done:
                continue
            turns = range(epoch * blocks, (epoch + 1) * blocks)
            try:
                for turn, _ in zip(turns, pool.map(train_on, order, turns), strict=True):
                    if turn % 20 == 0:
                        progress(turn / (blocks * recipe.epochs))
            except BaseException:
                pool.shutdown(cancel_futures=True)  # or Ctrl-C would wait for the epoch's end
                raise
            checkpoint.save(epoch + 1, inputs, outputs)
    return vectors
