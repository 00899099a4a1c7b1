"""`embeddings` and `polarity_anchors`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from semchange_assets.analysis import Project
from semchange_assets.engine.build import Build, ShardJob
from semchange_assets.engine.shards import Batch, divide, map_arrays, read_beside
from semchange_assets.engine.stage import Stage, file_source
from semchange_assets.foundation.stored_index import open_indexes
from semchange_assets.foundation.tables.corpus import TaggedTokens
from semchange_assets.foundation.tables.index import PartTokens, PartTypes, TokenIndex
from semchange_assets.foundation.tables.vectors import (
    ClassEmbeddings,
    CountedContexts,
    CountedPairs,
    CountedRows,
    Embeddings,
    PolarityAnchors,
)
from semchange_assets.foundation.token_batches import token_batches

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

    from semchange_assets.vectors.lookup import WordVectors

# Threads update the vectors in an order that no seed fixes, so a smaller corpus is trained on one.
FEWEST_WORDS_FOR_THREADS = 5_000_000
_TOO_FEW = "Too few words are frequent enough for vectors. Add texts, or set `file` under [vectors]."
TOKENS_IN_A_STRETCH = 16_000_000  # smaller ones would repeat most of each other's pairs


def stages(project: Project) -> Iterator[Stage]:
    settings = project.settings
    if settings.vectors.file:
        advice = "Correct `file` under [vectors], or remove it to train."
        file = file_source(project.locate(settings.vectors.file), advice)
        yield Stage(makes=(Embeddings,), build=_load, group="vectors", sources={"the vectors file": file})
    else:
        own = {"seed": settings.seed, "window": settings.vectors.reach()}
        own |= settings.vectors.model_dump(include={"train_on", "dimensions", "min_count"})
        if settings.vectors.trainer == "gensim":
            own["epochs"] = settings.vectors.epochs
            yield Stage(
                makes=(Embeddings,),
                reads=(TaggedTokens,),
                build=_train,
                version="2",
                group="vectors",
                settings=own,
            )
        else:
            yield Stage(
                makes=(Embeddings, ClassEmbeddings),
                keeps=(CountedRows, CountedContexts, CountedPairs),
                reads=(TokenIndex,),
                build=_factorise,
                version="3",
                group="vectors",
                settings=own,
            )
    yield Stage(
        makes=(PolarityAnchors,),
        reads=(Embeddings, TokenIndex),
        build=_choose_anchors,
        version="2",
        group="vectors",
        settings=settings.sentiment.model_dump(),
    )


def read_vectors(build: Build) -> "KeyedVectors":
    from semchange_assets.vectors.space import from_table

    return from_table(build.read(Embeddings))


def read_word_vectors(build: Build) -> "WordVectors":
    """With a sentiment scale, if the stage reads the anchors."""
    from semchange_assets.vectors.lookup import WordVectors

    anchors = build.read(PolarityAnchors) if PolarityAnchors in build.inputs else PolarityAnchors.frame()
    return WordVectors.of_tables(build.read(Embeddings), build.read(ClassEmbeddings), anchors)


def _write(build: Build, words: list[str], counts: np.ndarray | None, matrix: np.ndarray) -> None:
    vector = pl.Series(matrix).arr.to_list()
    build.write(Embeddings, pl.DataFrame({"word": words, "count": counts, "vector": vector}))


def _load(build: Build) -> None:
    from semchange_assets.vectors.space import load_vectors

    vectors = load_vectors(build.sources["the vectors file"])
    _write(build, vectors.index_to_key, None, vectors.vectors)


def _count(parts: list[Path], train_on: str, window: int, seed: int) -> Iterator[Batch]:
    from semchange_assets.vectors.cooccurrence import count_stretch

    loaded = [
        (
            map_arrays(part, PartTokens)["token"],
            read_beside(part, PartTypes).select("pos", "uses", word=train_on),
        )
        for part in parts
    ]
    rows, contexts, pairs = count_stretch(loaded, window, seed)
    yield from ((CountedRows, rows), (CountedContexts, contexts), (CountedPairs, pl.DataFrame(pairs())))


def _factorise(build: Build) -> None:
    from semchange_assets.vectors.cooccurrence import Stretch
    from semchange_assets.vectors.factorisation import vectors_from_counts

    settings, sizes = build.settings, dict[Path, int]()
    for path in build.scan.paths[TokenIndex]:
        parts = read_beside(path.parent, TokenIndex).group_by("folder").agg(pl.sum("tokens"))
        sizes |= {path.parent.with_name(folder): tokens for folder, tokens in parts.iter_rows()}
    counting = settings.train_on, settings.window, settings.seed
    shards = build.compute(
        [
            ShardJob([counting, [part.name for part in group]], partial(_count, group, *counting))
            for group in divide(list(sizes), lambda part: part.name, sizes.__getitem__, TOKENS_IN_A_STRETCH)
        ]
    )
    build.services.workers.release()  # the factorisation wants their memory
    folders = [
        build.folder_of(build.step) / each.name for each in shards if CountedPairs.table_name() in each.files
    ]
    stretches = [
        Stretch(
            read_beside(each, CountedRows),
            read_beside(each, CountedContexts),
            partial(map_arrays, each, CountedPairs),
        )
        for each in folders
    ]
    sought = settings.dimensions, settings.min_count, settings.seed, build.services.workers.count
    if not stretches or (vectors := vectors_from_counts(stretches, *sought)).is_empty():
        build.note(_TOO_FEW)
        return
    build.write(Embeddings, vectors.filter(pl.col("pos").is_null()))
    build.write(ClassEmbeddings, vectors.drop_nulls("pos"))


def _train(build: Build) -> None:
    from semchange_assets.vectors.gensim_trainer import Recipe, train_with_gensim
    from semchange_assets.vectors.text import encode_corpus

    settings = build.settings
    build.services.workers.release()  # training wants their memory

    def frames() -> Iterator[pl.DataFrame]:
        for piece in build.pieces(TaggedTokens):
            yield from token_batches(piece.path, settings.train_on)

    corpus = encode_corpus(frames, settings.train_on, settings.min_count, build.scratch / "corpus.ids")
    if len(corpus.words) < 2:
        build.note(_TOO_FEW)
        return
    recipe = Recipe(
        dimensions=settings.dimensions,
        window=settings.window,
        epochs=settings.epochs,
        seed=settings.seed,
        threads=build.services.workers.count if corpus.counts.sum() >= FEWEST_WORDS_FOR_THREADS else 1,
    )
    _write(build, corpus.words, corpus.counts, train_with_gensim(corpus, recipe, build.services.progress))


def _choose_anchors(build: Build) -> None:
    from semchange_assets.vectors.polarity import choose_anchors

    own = {polarity: words or [] for polarity, words in build.settings.items()}
    anchors, notes = choose_anchors(read_vectors(build), own, partial(_used_in_every_bin, build))
    build.notes += notes
    build.write(PolarityAnchors, PolarityAnchors.frame(anchors))


def _used_in_every_bin(build: Build, words: list[str]) -> set[str]:
    """Of the bins that have text. A word of one period would carry that period into the scale."""
    used = set(words)
    for index in open_indexes(build.scan).values():
        values = pl.concat([index.lexicon.values["lemma"], index.lexicon.values["norm"]])
        used &= set(values.filter(values.is_in(words)))
    return used
