"""A study's `imported_hits`: a concordance in place of a corpus."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from semchange_assets.analyses.constructions.settings import StudySettings
from semchange_assets.analyses.constructions.stages.hits import SEARCH_SETTINGS, in_scope, prepare_search
from semchange_assets.analyses.constructions.stages.review import classes_of
from semchange_assets.analyses.constructions.tables.hits import ImportedHits
from semchange_assets.engine.build import Build
from semchange_assets.engine.exports import unguarded
from semchange_assets.engine.stage import Stage, file_source
from semchange_assets.foundation.tagger_choice import TAGGER, tagger_source
from semchange_assets.project.bins import bins_of
from semchange_assets.project.errors import SemchangeError, SettingsError
from semchange_assets.project.folder import Project
from semchange_assets.tagging.annotate import tag_passages

MOST_LOST = 0.1
_JUDGEMENT = ("collocate", "collocate_pos", "status", "doubtful", "reason")

Hit = dict[str, Any]


def stage(project: Project, name: str, study: StudySettings) -> Stage:
    file = file_source(project.locate(study.hits or ""), f"Correct `hits` under [constructions.{name}].")
    return Stage(
        makes=(ImportedHits,),
        build=_import,
        version="3",
        settings={"bins": project.bin_labels, **study.model_dump(include={*SEARCH_SETTINGS, "year_in_name"})},
        sources={"the concordance": file, **tagger_source(project)},
        cautions={
            "all_rows_read": "Every row has a match, and a date that lies in one bin.",
            "sources_known": "Every row names its author or its source.",
        },
    )


def _import(build: Build) -> None:
    from semchange_assets.analyses.constructions.method.attestations import set_aside_repeats
    from semchange_assets.analyses.constructions.method.corrections import excluded_collocate
    from semchange_assets.corpus.concordance import read_concordance

    path, study, name = build.sources["the concordance"], build.settings, str(build.stage.study)
    read = read_concordance(path, name, bins_of(study.bins), study.year_in_name)
    lost = f"{len(read.problems):,} rows of {path.name} cannot be used: {'; '.join(read.problems[:5])}."
    if len(read.problems) > MOST_LOST * (len(read.hits) + len(read.problems)):
        raise SemchangeError(f"{lost} Mend or remove them.")
    if not read.hits:
        raise SettingsError(f"No row of {path.name} falls in the bins. Correct [bins], or the file.")
    if read.problems:
        build.caution("all_rows_read", lost)
    if read.unsourced:
        build.caution(
            "sources_known",
            f"{read.unsourced:,} rows name no author or source, so the tests count each year's as one text.",
        )
    if read.out_of_range:
        build.note(f"{read.out_of_range:,} rows lie outside the bins.")

    hits = [
        {key: unguarded(value) if isinstance(value, str) else value for key, value in hit.items()}
        for hit in read.hits
    ]
    doubted = [
        hit for hit in hits if hit["status"] != "set_aside" and (study.exclude or not hit["collocate"])
    ]
    if (
        any(not hit["collocate"] for hit in doubted)
        and not study.collocate
        and not any(hit["collocate"] for hit in hits)
    ):
        raise SettingsError(
            f'[constructions.{name}] needs collocate, as in collocate = "VERB", or {path.name} a collocate '
            f"column."
        )
    found = dict(_find_collocates(build, doubted)) if doubted and (study.collocate or study.exclude) else {}
    typed = [hit for hit in hits if hit["collocate"] and not hit["collocate_pos"]]
    for hit, pos in zip(typed, classes_of(build.sources.get(TAGGER), typed, study.collocate), strict=True):
        hit["collocate_pos"] = pos
    for hit in hits:
        hit |= _judge(hit, found.get(hit["attestation_id"]))
        if hit["status"] == "kept" and hit["collocate"] in study.exclude_collocates:
            hit |= {"status": "set_aside", "reason": excluded_collocate(hit["collocate"])}
    wordings = pl.Series("wording", [hit["wording"] for hit in hits], dtype=pl.String)
    build.write(
        ImportedHits,
        set_aside_repeats(ImportedHits.frame(hits).with_columns(wordings)).filter(in_scope(study)),
    )


def _judge(hit: Hit, found: Hit | None) -> Hit:
    """A collocate or a status in the file wins over the rules. An export's repeats are already known."""
    given = {"doubtful": False, "wording": None if hit["status"] in ("kept", "set_aside") else _wording(hit)}
    if hit["status"] == "set_aside":
        return given | {"reason": hit["reason"] or "set aside in the concordance"}
    if found and (not hit["collocate"] or (found["reason"] or "").startswith("excluded: ")):
        return given | {name: found[name] for name in _JUDGEMENT}
    if hit["collocate"]:
        return given | {"status": "kept", "reason": None}
    return given | {"status": "set_aside", "reason": "the concordance gives no collocate"}


def _wording(hit: Hit) -> str | None:
    from semchange_assets.analyses.constructions.method.attestations import WORDS_OF_A_PASSAGE

    left, right = (re.findall(r"\w+", hit[side].lower()) for side in ("left_context", "right_context"))
    words = [*left[-WORDS_OF_A_PASSAGE:], hit["match"].lower(), *right[:WORDS_OF_A_PASSAGE]]
    # Lines are often cut to a few words a side.
    return " ".join(words) if len(words) > WORDS_OF_A_PASSAGE else None


def _find_collocates(build: Build, hits: list[Hit]) -> Iterator[tuple[str, Hit]]:
    from semchange_assets.analyses.constructions.method.attestations import judge_hits
    from semchange_assets.search.index import Index
    from semchange_assets.search.kernel import UNMARKED
    from semchange_assets.search.matching import Matches, find_matches

    if TAGGER not in build.sources:
        raise SettingsError(
            "Choosing collocates needs a [tagger] for the language, or else a collocate in every row."
        )
    left, match = pl.col("left_context"), pl.col("match")
    opening = pl.when(left == "").then(0).otherwise(left.str.len_chars() + 1)
    sentences = (
        hit | dict(zip(("left_context", "right_context"), hit["sentence"], strict=True)) for hit in hits
    )
    lines = ImportedHits.frame(list(sentences)).select(
        doc_id="attestation_id",
        passage=pl.lit(0, pl.Int32),
        text=pl.concat_str(left, match, "right_context", separator=" ").str.strip_chars(),
        first=opening,
        last=opening + match.str.len_chars(),
    )
    search = prepare_search(build)
    batches = tag_passages(lines.drop("first", "last"), build.sources[TAGGER])
    tokens = pl.concat(batches).rename({"start": "char_start", "end": "char_end"})
    spans = (
        tokens.with_row_index("row")
        .join(lines, on="doc_id", maintain_order="left")
        .filter(pl.col("char_start") >= pl.col("first"), pl.col("char_end") <= pl.col("last"))
        .group_by("doc_id", maintain_order=True)
        .agg(start=pl.min("row"), end=pl.max("row") + 1)
    )
    # A match column may hold the collocate too, as in "bored to death". The study's phrase then marks the
    # rest.
    index, start, end = (
        Index.of(tokens),
        *(spans[name].cast(pl.Int64).to_numpy(writable=True) for name in ("start", "end")),
    )
    phrases = find_matches(index, search.phrases)
    first = np.searchsorted(phrases.start, start)
    is_inside = np.append(phrases.start, len(tokens))[first] < end
    start[is_inside], end[is_inside] = phrases.start[first[is_inside]], phrases.end[first[is_inside]]
    matches = Matches(start, end, np.full(len(start), UNMARKED), np.zeros(len(start), int), start)
    yield from ((hit["doc_id"], hit) for hit in judge_hits(index, matches, search).iter_rows(named=True))
