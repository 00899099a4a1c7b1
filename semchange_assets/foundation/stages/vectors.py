"""`embeddings` and `polarity_anchors`."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from semchange_assets.engine.build import Build, scan_files
from semchange_assets.engine.stage import Stage, file_source
from semchange_assets.foundation.tables.corpus import TaggedTokens
from semchange_assets.foundation.tables.vectors import Embeddings, PolarityAnchors
from semchange_assets.foundation.token_batches import token_batches
from semchange_assets.project.folder import Project

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

# Threads update the vectors in an order that no seed fixes, so a smaller corpus is trained on one.
FEWEST_WORDS_FOR_THREADS = 5_000_000


def stages(project: Project) -> Iterator[Stage]:
    settings = project.settings
    if settings.vectors.file:
        advice = "Correct `file` under [vectors], or remove it to train."
        file = file_source(project.locate(settings.vectors.file), advice)
        yield Stage(makes=(Embeddings,), build=_load, group="vectors", sources={"the vectors file": file})
    else:
        yield Stage(
            makes=(Embeddings,),
            reads=(TaggedTokens,),
            build=_train,
            version="1",
            group="vectors",
            settings={
                "seed": settings.seed,
                **settings.vectors.model_dump(exclude={"benchmarks", "compare"}),
            },
        )
    yield Stage(
        makes=(PolarityAnchors,),
        reads=(Embeddings, TaggedTokens),
        build=_choose_anchors,
        version="1",
        group="vectors",
        settings=settings.sentiment.model_dump(),
    )


def read_vectors(build: Build) -> "KeyedVectors":
    from semchange_assets.vectors.space import from_table

    return from_table(build.read(Embeddings))


def read_poles(build: Build) -> dict[str, list[str]] | None:
    from semchange_assets.vectors.polarity import poles_of

    return poles_of(build.read(PolarityAnchors))


def _write(build: Build, words: list[str], counts: np.ndarray | None, matrix: np.ndarray) -> None:
    vector = pl.Series(matrix).arr.to_list()
    build.write(Embeddings, pl.DataFrame({"word": words, "count": counts, "vector": vector}))


def _load(build: Build) -> None:
    from semchange_assets.vectors.space import load_vectors

    vectors = load_vectors(build.sources["the vectors file"])
    _write(build, vectors.index_to_key, None, vectors.vectors)


def _train(build: Build) -> None:
    from semchange_assets.vectors.checkpoint import Checkpoint
    from semchange_assets.vectors.gensim_trainer import train_with_gensim
    from semchange_assets.vectors.recipe import Recipe
    from semchange_assets.vectors.text import encode_corpus
    from semchange_assets.vectors.trainer import train

    settings = build.settings
    build.services.workers.release()  # training wants their memory

    def frames() -> Iterator[pl.DataFrame]:
        for piece in build.pieces(TaggedTokens):
            yield from token_batches(piece.path, settings.train_on)

    corpus = encode_corpus(frames, settings.train_on, settings.min_count, build.scratch / "corpus.ids")
    if len(corpus.words) < 2:
        build.note("Too few words are frequent enough for vectors. Add texts, or set `file` under [vectors].")
        return
    recipe = Recipe(
        dimensions=settings.dimensions,
        window=settings.window,
        epochs=settings.epochs,
        seed=settings.seed,
        threads=build.services.workers.count if corpus.counts.sum() >= FEWEST_WORDS_FOR_THREADS else 1,
    )
    trainer = train_with_gensim if settings.trainer == "gensim" else train
    matrix = trainer(corpus, recipe, build.services.progress, Checkpoint(build.checkpoints))
    _write(build, corpus.words, corpus.counts, matrix)


def _choose_anchors(build: Build) -> None:
    from semchange_assets.vectors.polarity import choose_anchors

    own = {polarity: words or [] for polarity, words in build.settings.items()}
    anchors, notes = choose_anchors(read_vectors(build), own, partial(_used_in_every_bin, build))
    build.notes += notes
    build.write(PolarityAnchors, PolarityAnchors.frame(anchors))


def _used_in_every_bin(build: Build, words: list[str]) -> set[str]:
    """Of the bins that have text. A word of one period would carry that period into the scale."""
    used: dict[str, set[str]] = {}
    for piece in build.pieces(TaggedTokens):
        tokens = scan_files([piece.path], TaggedTokens)
        found = used.setdefault(tokens.select("bin").head(1).collect().item(), set())
        for column in ("lemma", "norm"):
            own = tokens.select(column).filter(pl.col(column).is_in(words)).unique()
            found.update(own.collect(engine="streaming")[column])
    return set.intersection(*used.values()) if used else set(words)
