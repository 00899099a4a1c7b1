"""Skip-gram training by gensim."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from gensim.models import Word2Vec
from gensim.models.callbacks import CallbackAny2Vec

from semchange_assets.vectors.text import SENTENCE_END, EncodedCorpus

LONGEST_LINE = 5000  # gensim silently drops what follows the 10,000th word of a line


@dataclass(frozen=True)
class Recipe:
    """The defaults are those of Fonteyn & Manjavacas (2021), and the rest is gensim's own."""

    dimensions: int = 200
    window: int = 20
    epochs: int = 5
    seed: int = 1
    threads: int = 1


def train_with_gensim(
    corpus: EncodedCorpus,
    recipe: Recipe,
    progress: Callable[[float], None] = lambda share: None,
) -> np.ndarray:
    """A vector for each of the corpus's words, in their order."""
    lines = corpus.path.with_suffix(".txt")
    write_lines(corpus, lines)
    return train_on_lines(corpus, lines, recipe, progress)


def train_on_lines(
    corpus: EncodedCorpus,
    lines: Path,
    recipe: Recipe,
    progress: Callable[[float], None] = lambda share: None,
) -> np.ndarray:
    class Progress(CallbackAny2Vec):
        done = 0

        def on_epoch_end(self, model: Word2Vec) -> None:
            self.done += 1
            progress(self.done / recipe.epochs)

    model = Word2Vec(
        sg=1,
        vector_size=recipe.dimensions,
        window=recipe.window,
        min_count=1,
        seed=recipe.seed,
        workers=recipe.threads,
    )
    model.build_vocab_from_freq(dict(zip(corpus.words, corpus.counts.tolist(), strict=True)))
    model.train(
        corpus_file=str(lines),
        total_words=int(corpus.counts.sum()),
        epochs=recipe.epochs,
        callbacks=[Progress()],
    )
    return model.wv[corpus.words]


def write_lines(corpus: EncodedCorpus, path: Path) -> None:
    spellings = np.array([*(f"{word} " for word in corpus.words), "\n"], dtype=object)
    with path.open("w", encoding="utf-8", newline="") as file:
        for ids in corpus.chunks():
            places = np.arange(len(ids))
            since_end = places - np.maximum.accumulate(np.where(ids == SENTENCE_END, places, -1))
            breaks = np.flatnonzero((since_end > 0) & (since_end % LONGEST_LINE == 0))
            file.write("".join(spellings[np.insert(ids, breaks, SENTENCE_END)]))
