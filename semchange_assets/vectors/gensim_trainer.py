"""Skip-gram training by gensim."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from gensim.models import Word2Vec

from semchange_assets.vectors.checkpoint import NO_CHECKPOINT, Checkpoint
from semchange_assets.vectors.recipe import NEGATIVE_POWER, NEGATIVES, Recipe
from semchange_assets.vectors.text import SENTENCE_END, EncodedCorpus

LONGEST_LINE = 5000  # gensim silently drops what follows the 10,000th word of a line


def train_with_gensim(
    corpus: EncodedCorpus,
    recipe: Recipe,
    progress: Callable[[float], None] = lambda share: None,
    checkpoint: Checkpoint = NO_CHECKPOINT,
) -> np.ndarray:
    """A vector for each of the corpus's words, in their order."""
    lines = corpus.path.with_suffix(".txt")
    write_lines(corpus, lines)
    return train_on_lines(corpus, lines, recipe, progress, checkpoint)


def train_on_lines(
    corpus: EncodedCorpus,
    lines: Path,
    recipe: Recipe,
    progress: Callable[[float], None] = lambda share: None,
    checkpoint: Checkpoint = NO_CHECKPOINT,
) -> np.ndarray:
    model = Word2Vec(
        sg=1,
        vector_size=recipe.dimensions,
        window=recipe.window,
        alpha=recipe.rate,
        min_alpha=recipe.final_rate,
        negative=NEGATIVES,
        ns_exponent=NEGATIVE_POWER,
        sample=recipe.subsampling,
        min_count=1,
        seed=recipe.seed,
        workers=recipe.threads,
    )
    model.build_vocab_from_freq(dict(zip(corpus.words, corpus.counts.tolist(), strict=True)))
    rates = np.linspace(recipe.rate, recipe.final_rate, recipe.epochs + 1)
    for epoch in range(checkpoint.restore(model.wv.vectors, model.syn1neg), recipe.epochs):
        model.random = np.random.RandomState([recipe.seed, epoch])  # the same, whether resumed or not
        model.min_alpha_yet_reached = recipe.rate  # or gensim warns of a rate that rises
        model.train(
            corpus_file=str(lines),
            total_words=int(corpus.counts.sum()),
            epochs=1,
            start_alpha=rates[epoch],
            end_alpha=rates[epoch + 1],
        )
        checkpoint.save(epoch + 1, model.wv.vectors, model.syn1neg)
        progress((epoch + 1) / recipe.epochs)
    return model.wv[corpus.words]


def write_lines(corpus: EncodedCorpus, path: Path) -> None:
    spellings = np.array([*(f"{word} " for word in corpus.words), "\n"], dtype=object)
    with path.open("w", encoding="utf-8", newline="") as file:
        for ids in corpus.chunks():
            places = np.arange(len(ids))
            since_end = places - np.maximum.accumulate(np.where(ids == SENTENCE_END, places, -1))
            breaks = np.flatnonzero((since_end > 0) & (since_end % LONGEST_LINE == 0))
            file.write("".join(spellings[np.insert(ids, breaks, SENTENCE_END)]))
