"""A study's `ordinary_frames`, and what they share with the study's own tests."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from semchange_assets.analyses.constructions.method.measures import MEASURES, OVERALL, SCORED
from semchange_assets.analyses.constructions.settings import StudySettings
from semchange_assets.analyses.constructions.stages.hits import (
    SCOPE,
    SEARCH_SETTINGS,
    in_scope,
    prepare_search,
)
from semchange_assets.analyses.constructions.tables.change import FrameMovements, OrdinaryFrames
from semchange_assets.analysis import Project
from semchange_assets.engine.build import Build, ShardJob
from semchange_assets.engine.own_code import blamed_on
from semchange_assets.engine.shards import Batch
from semchange_assets.engine.stage import Observe, Source, Stage
from semchange_assets.foundation.stages.vectors import read_word_vectors
from semchange_assets.foundation.stored_index import open_indexes
from semchange_assets.foundation.tables.corpus import Documents
from semchange_assets.foundation.tables.index import TokenIndex
from semchange_assets.foundation.tables.vectors import ClassEmbeddings, Embeddings, PolarityAnchors
from semchange_assets.foundation.tagger_choice import tagger_source
from semchange_assets.project.errors import SettingsError
from semchange_assets.project.hashing import hash_value

if TYPE_CHECKING:
    from semchange_assets.analyses.constructions.method.frames import Shape, Texts
    from semchange_assets.search.collocates import Slot
    from semchange_assets.vectors.encoder import Encoder

OWN_MEASURES = "the measures of your own"
VECTORS = (Embeddings, ClassEmbeddings, PolarityAnchors)


def stage(project: Project, study: StudySettings) -> Stage:
    return Stage(
        makes=(OrdinaryFrames,),
        keeps=(FrameMovements,),
        reads=(Documents, TokenIndex, *VECTORS),
        build=_find_frames,
        version="3",
        settings={
            **project.settings.model_dump(include={"seed", "language"}),
            "bins": project.bin_labels,
            "measures": list(MEASURES),
            **study.model_dump(include=SEARCH_SETTINGS),
        },
        sources=tagger_source(project) | own_measures(project),
    )


def own_measures(project: Project) -> dict[str, Observe]:
    kinds = [kind for kind in project.kinds if kind.measures]
    measures = {name: measure for kind in kinds for name, measure in kind.measures.items()}
    for name in {OVERALL, *SCORED} & set(measures):
        raise SettingsError(f"A measure of your own is named {name}, as one of semchange's is. Rename it.")
    files = project.own_code()
    source = Source(
        hash_value([kind.module and kind.module.hash for kind in kinds]),
        {name: partial(_blaming, files, measure) for name, measure in measures.items()},
    )
    return {OWN_MEASURES: lambda hashes: source} if kinds else {}


def _blaming(files: set[Path], measure: Callable[..., float], *arguments: object) -> float:
    with blamed_on(files):
        return measure(*arguments)


def searched_texts(build: Build) -> pl.DataFrame:
    """With `period` and `author_id`, and their `words` as the index counts them."""
    from semchange_assets.analyses.constructions.method.blocks import with_periods

    texts = build.scan(Documents).filter(in_scope(build.settings), status="kept", studied=True)
    sized = texts.drop("words").join(build.scan(TokenIndex).select("doc_id", "words"), on="doc_id")
    return with_periods(sized.sort("doc_id").collect(), build.settings.bins).select(
        "doc_id", "bin", "period", "author_id", "genre", "source", "corpus", "words"
    )


def encoder_of(build: Build) -> "Encoder | None":
    from semchange_assets.vectors.encoder import default_encoder

    try:
        return default_encoder(build.settings.language, lambda: build.read(Embeddings))
    except SettingsError:  # another language, and no word vectors: their own stage has said so
        return None


def _find_frames(build: Build) -> None:
    from semchange_assets.analyses.constructions.method.frames import Texts, shape_of

    search, described = prepare_search(build), searched_texts(build)
    build.notes.clear()  # the search itself has said how it was respelt
    texts = Texts(open_indexes(build.scan), described["doc_id"])
    if not (found := shape_of(texts, search)):
        return
    shape, own_words = found
    shared = {*SCOPE, "seed", "language", "bins", "measures", "collocate", "side", "window"}
    inputs = [shape, {name: build.settings[name] for name in sorted(shared)}, build.fingerprint.inputs]
    job = ShardJob(inputs, partial(_measure, build, texts, described, shape, search.slot))
    build.compute([job], here=True, among_studies=True)
    is_own = pl.col("phrase").str.split(" ").list.set_intersection(own_words).list.len() > 0
    build.write(OrdinaryFrames, build.scan_shards(FrameMovements).filter(~is_own).collect())


def _measure(
    build: Build, texts: "Texts", described: pl.DataFrame, shape: "Shape", slot: "Slot"
) -> Iterator[Batch]:
    from threadpoolctl import threadpool_limits

    from semchange_assets.analyses.constructions.method.blocks import make_vocabulary
    from semchange_assets.analyses.constructions.method.evidence import Evidence
    from semchange_assets.analyses.constructions.method.frames import READ_FRAMES, choose_frames, frame_hits
    from semchange_assets.analyses.constructions.method.rates import Writers
    from semchange_assets.analyses.constructions.method.standing import movements
    from semchange_assets.analyses.constructions.method.uses import USES_OF_A_FRAME, read_uses

    seed, own = build.settings.seed, build.sources.get(OWN_MEASURES, {})
    if (frames := choose_frames(texts, shape, seed)).is_empty():
        return
    hits = frame_hits(texts, shape, frames, slot).join(described, on="doc_id", maintain_order="left")
    vocabulary, writers = make_vocabulary(read_word_vectors(build), hits), Writers(described)
    encoder, rows = encoder_of(build), []
    read = frames.join(hits, on="phrase", how="semi", maintain_order="left")["phrase"][:READ_FRAMES]
    with threadpool_limits(1):
        for (frame,), part in hits.group_by("phrase", maintain_order=True):
            uses = (
                read_uses(texts.indexes, part, encoder, USES_OF_A_FRAME, seed)
                if encoder and frame in read
                else None
            )
            evidence = Evidence(part, vocabulary, writers, part["doc_id"], seed, own, uses)
            rows += [(frame, *each) for each in movements(evidence)]
    measured = pl.DataFrame(rows, FrameMovements.frame().drop("hits").schema, orient="row")
    yield FrameMovements, measured.join(frames, on="phrase").sort("phrase", "measure")
