"""`embeddings` and `polarity_anchors`."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from semchange_assets.pipeline.build import Build, scan_files
from semchange_assets.pipeline.stage import Stage
from semchange_assets.project.errors import SettingsError
from semchange_assets.project.folder import Project
from semchange_assets.warehouse.file_hashes import FileHashes
from semchange_assets.warehouse.tables.corpus import TaggedTokens
from semchange_assets.warehouse.tables.vectors import Embeddings, PolarityAnchors
from semchange_assets.warehouse.token_batches import token_batches

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

# Threads update the vectors in an order that no seed fixes, so a smaller corpus is trained on one.
FEWEST_WORDS_FOR_THREADS = 5_000_000


def stages(project: Project) -> Iterator[Stage]:
    settings = project.settings
    if settings.vectors.file:
        observe = partial(_observe_file, project, settings.vectors.file)
        yield Stage(makes=(Embeddings,), build=_load, version="1", group="vectors", observe=observe)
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
    """The anchors by polarity, if both ends of the scale have some."""
    anchors = build.read(PolarityAnchors)
    poles = {end: anchors.filter(polarity=end)["word"].to_list() for end in ("positive", "negative")}
    return poles if all(poles.values()) else None


def _observe_file(project: Project, written: str, hashes: FileHashes) -> dict[str, str]:
    path = project.locate(written)
    if not path.is_file():
        raise SettingsError(
            f"There is no file {path}. Correct `file` under [vectors], or remove it to train."
        )
    return {"the vectors file": hashes.of(path)}


def _write(build: Build, words: list[str], counts: np.ndarray | None, matrix: np.ndarray) -> None:
    vector = pl.Series(matrix).arr.to_list()
    build.write(Embeddings, pl.DataFrame({"word": words, "count": counts, "vector": vector}))


def _load(build: Build) -> None:
    from semchange_assets.vectors.space import load_vectors

    vectors = load_vectors(build.project.locate(build.project.settings.vectors.file or ""))
    _write(build, vectors.index_to_key, None, vectors.vectors)


def _train(build: Build) -> None:
    from semchange_assets.vectors.checkpoint import Checkpoint
    from semchange_assets.vectors.gensim_trainer import train_with_gensim
    from semchange_assets.vectors.recipe import Recipe
    from semchange_assets.vectors.text import encode_corpus
    from semchange_assets.vectors.trainer import train

    settings = build.project.settings.vectors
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
        seed=build.project.settings.seed,
        threads=build.services.workers.count if corpus.counts.sum() >= FEWEST_WORDS_FOR_THREADS else 1,
    )
    trainer = train_with_gensim if settings.trainer == "gensim" else train
    matrix = trainer(corpus, recipe, build.services.progress, Checkpoint(build.checkpoints))
    _write(build, corpus.words, corpus.counts, matrix)


def _choose_anchors(build: Build) -> None:
    from semchange_assets.vectors.polarity import ANCHORS_PER_POLE, POLES, anchor_candidates
    from semchange_assets.vectors.text import prepare_word

    vectors = read_vectors(build)
    own = {polarity: getattr(build.project.settings.sentiment, polarity) or [] for polarity in POLES}
    if both := set(own["positive"]) & set(own["negative"]):
        raise SettingsError(f"[sentiment] lists {', '.join(sorted(both))} as both positive and negative.")
    candidates = {polarity: anchor_candidates(vectors, polarity) for polarity in POLES if not own[polarity]}
    stable = _used_in_every_bin(build, [word for ranked in candidates.values() for word, _ in ranked])
    stable -= {*own["positive"], *own["negative"]}
    rows = []
    for polarity, pole in POLES.items():
        keys = {prepare_word(word) or word: None for word in own[polarity]}
        if missing := [word for word in keys if word not in vectors]:
            build.note(f"These {polarity} words have no vector and are left out: {', '.join(missing)}.")
        ranked = [pair for pair in candidates.get(polarity, []) if pair[0] in stable][:ANCHORS_PER_POLE]
        chosen: Sequence[tuple[str, float | None]] = ranked or [
            (word, None) for word in keys if word in vectors
        ]
        if polarity in candidates and len(chosen) < ANCHORS_PER_POLE:
            build.note(
                f"Only {len(chosen)} {polarity} neighbours of '{pole}' have a vector and are used in every "
                f"bin. You can give a list of your own as `{polarity}` under [sentiment]."
            )
        rows += [{"polarity": polarity, "word": word, "similarity": cosine} for word, cosine in chosen]
    build.write(PolarityAnchors, PolarityAnchors.frame(rows))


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
