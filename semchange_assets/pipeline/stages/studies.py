"""A study's `attestations` and `collocate_samples`."""

from collections.abc import Iterator
from functools import partial

import polars as pl

from semchange_assets.pipeline.build import Build, scan_files
from semchange_assets.pipeline.stage import Stage
from semchange_assets.pipeline.stages.tokens import tagger_choice
from semchange_assets.project.errors import SettingsError
from semchange_assets.project.folder import Project
from semchange_assets.project.settings import StudySettings
from semchange_assets.warehouse.tables.constructions import Attestations, CollocateSamples, SearchedWords
from semchange_assets.warehouse.tables.corpus import CleanedCorpus, Documents, TaggedTokens


def stages(project: Project, name: str) -> Iterator[Stage]:
    study = project.settings.constructions[name]
    yield Stage(
        makes=(Attestations, SearchedWords),
        reads=(Documents, CleanedCorpus, TaggedTokens),
        build=partial(_search, study),
        version="1",
        group=name,
        study=name,
        per_bin=True,
        settings=study.model_dump(include={"phrase", "collocate", "side", "window"}),
    )
    sampling = study.model_dump(include={"max_hits", "min_hits", "max_author_share"})
    yield Stage(
        makes=(CollocateSamples,),
        reads=(Documents, Attestations),
        build=partial(_sample, study),
        version="1",
        group=name,
        study=name,
        per_bin=True,
        settings={"seed": project.settings.seed, **sampling},
        cautions={"author_cap_met": "No author has more of the bin's sample than `max_author_share`."},
    )


def _search(study: StudySettings, build: Build) -> None:
    from semchange_assets.constructions.attestations import find_attestations
    from semchange_assets.constructions.collocates import Slot
    from semchange_assets.tagging.annotate import normalise_phrase

    phrase = normalise_phrase(study.phrase, tagger_choice(build.project))
    if not phrase:
        raise SettingsError(f"[constructions.{build.stage.study}] phrase holds no word.")
    slot = Slot(study.collocate, study.side, study.window)
    studied = build.scan(Documents).filter(status="kept", studied=True).collect()["doc_id"]
    hits, words = [], 0
    for piece in build.pieces(TaggedTokens):
        tokens = (
            scan_files([piece.path], TaggedTokens).filter(pl.col("doc_id").is_in(studied.implode())).collect()
        )
        words += int((tokens["pos"] != "PUNCT").sum())
        passages = build.scan(CleanedCorpus).filter(
            pl.col("doc_id").is_in(tokens["doc_id"].unique().implode())
        )
        hits += list(find_attestations(tokens, passages.collect(), phrase, slot))
    if studied.is_empty():
        build.note("No text of a studied corpus falls in this bin.")
    elif not hits:
        build.note(f"'{study.phrase}' does not occur in this bin.")
    build.write(Attestations, Attestations.frame(hits).sort("doc_id", "position"))
    build.write(SearchedWords, SearchedWords.frame([{"texts": len(studied), "words": words}]))


def _sample(study: StudySettings, build: Build) -> None:
    from semchange_assets.constructions.sampling import sample_hits

    authors = build.scan(Documents).select("doc_id", "author")
    hits = build.scan(Attestations).filter(status="kept").join(authors, on="doc_id").collect()
    sample = sample_hits(hits, **build.stage.settings)
    if hits.is_empty():
        build.note("This bin has no usable hit.")
    elif sample.hits.is_empty():
        build.note(f"This bin is left out: it has fewer than {study.min_hits} usable hits (`min_hits`).")
    elif sample.largest_share > study.max_author_share:
        build.caution(
            "author_cap_met",
            f"One author has {sample.largest_share:.0%} of this bin's sample: too few others use the "
            f"construction to hold that to {study.max_author_share:.0%}.",
        )
    build.write(CollocateSamples, sample.hits)
