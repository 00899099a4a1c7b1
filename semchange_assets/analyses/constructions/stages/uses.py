"""A study's `hit_vectors`."""

import polars as pl

from semchange_assets.analyses.constructions.settings import StudySettings
from semchange_assets.analyses.constructions.stages import frames
from semchange_assets.analyses.constructions.stages.hits import SEARCH_SETTINGS, prepare_search
from semchange_assets.analyses.constructions.tables.hits import CollocateSamples, HitVectors
from semchange_assets.analysis import Project
from semchange_assets.coding.hit_tables import Attestations
from semchange_assets.engine.build import Build
from semchange_assets.engine.stage import Stage
from semchange_assets.foundation.stored_index import open_indexes
from semchange_assets.foundation.tables.corpus import Documents
from semchange_assets.foundation.tables.index import TokenIndex
from semchange_assets.foundation.tables.vectors import Embeddings
from semchange_assets.foundation.tagger_choice import tagger_source
from semchange_assets.inference.authors import AUTHOR_ID


def stage(project: Project, study: StudySettings) -> Stage:
    own_vectors = () if project.settings.language == "en" else (Embeddings,)
    return Stage(
        makes=(HitVectors,),
        reads=(CollocateSamples, Attestations, Documents, TokenIndex, *own_vectors),
        build=_read,
        settings={
            "bins": project.bin_labels,
            **project.settings.model_dump(include={"seed", "language"}),
            **study.model_dump(include=SEARCH_SETTINGS),
        },
        sources=tagger_source(project),
    )


def _read(build: Build) -> None:
    from semchange_assets.analyses.constructions.method.attestations import find_hits
    from semchange_assets.analyses.constructions.method.frames import Texts, shape_of
    from semchange_assets.analyses.constructions.method.uses import USES_OF_A_STUDY, own_word_rows, read_uses

    search = prepare_search(build)
    build.notes.clear()  # the search itself has said how it was respelt
    texts = Texts(open_indexes(build.scan), frames.searched_texts(build)["doc_id"])
    if not (found := shape_of(texts, search)) or not (encoder := frames.encoder_of(build)):
        return
    rows = pl.concat(
        own_word_rows(index, find_hits(index, search, texts.doc_ids), found[1])
        for index in texts.indexes.values()
    )
    hits = (
        build.read(CollocateSamples)
        .join(build.scan(Attestations).select("attestation_id", "position").collect(), on="attestation_id")
        .join(rows.group_by("doc_id", "position").agg(pl.min("row")), on=["doc_id", "position"])
        .sort("attestation_id")
        .with_columns(AUTHOR_ID)
    )
    if len(hits):
        build.write(HitVectors, read_uses(texts.indexes, hits, encoder, USES_OF_A_STUDY, build.settings.seed))
