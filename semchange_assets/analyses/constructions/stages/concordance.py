"""A study's `imported_hits`: a concordance in place of a corpus."""

import re
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
import polars as pl

from semchange_assets.analyses.constructions.settings import StudySettings
from semchange_assets.analyses.constructions.stages.hits import SEARCH_SETTINGS, prepare_search
from semchange_assets.analysis import Project
from semchange_assets.coding.correcting import classes_of
from semchange_assets.coding.hit_tables import ImportedHits
from semchange_assets.coding.tables import ImportedCodes
from semchange_assets.engine.build import Build
from semchange_assets.engine.stage import Stage, file_source
from semchange_assets.foundation.concordances import CAUTIONS, SOURCE, codes_of, import_concordance
from semchange_assets.foundation.study_settings import in_scope
from semchange_assets.foundation.tagger_choice import TAGGER, tagger_source
from semchange_assets.project.errors import SettingsError
from semchange_assets.tagging.annotate import tag_passages

_JUDGEMENT = ("collocate", "collocate_pos", "status", "doubtful", "reason")

Hit = dict[str, Any]


def stage(project: Project, name: str, study: StudySettings) -> Stage:
    file = file_source(project.locate(study.hits or ""), f"Correct `hits` under [constructions.{name}].")
    return Stage(
        makes=(ImportedHits, ImportedCodes),
        build=_import,
        version="5",
        settings={
            "bins": project.bin_labels,
            **study.model_dump(include={*SEARCH_SETTINGS, "year_in_name", "columns", "codes"}),
        },
        sources={SOURCE: file, **tagger_source(project)},
        cautions={**CAUTIONS, "all_rows_used": "The rules set no row aside, and doubt no coded one."},
    )


def _import(build: Build) -> None:
    from semchange_assets.analyses.constructions.method.attestations import set_aside_repeats
    from semchange_assets.coding.method.corrections import excluded_collocate

    study, hits = build.settings, import_concordance(build).hits
    is_match = study.columns.get("collocate", "").lower() in (
        "match",
        study.columns.get("match", "match").lower(),
    )
    usable = [hit for hit in hits if hit["status"] != "set_aside"]
    doubted = [hit for hit in usable if study.exclude or is_match or not hit["collocate"]]
    if not (study.collocate or is_match or any(hit["collocate"] for hit in hits)):
        raise SettingsError(
            f'[constructions.{build.stage.study}] needs collocate, as in collocate = "VERB" or collocate = '
            f'"match", or {build.sources[SOURCE].name} a collocate column.'
        )
    codes = codes_of(hits)
    chosen = _chosen(hits, codes)
    spared = chosen & {hit["attestation_id"] for hit in usable}
    is_tagged = doubted and (study.collocate or study.exclude or (is_match and TAGGER in build.sources))
    found = dict(_find_collocates(build, doubted, is_match, chosen)) if is_tagged else {}
    for hit in doubted if is_match else ():
        hit["collocate"] = None if hit["attestation_id"] in found else hit["match"].lower()
    typed = [hit for hit in hits if hit["collocate"] and not hit["collocate_pos"]]
    for hit, pos in zip(typed, classes_of(build.sources.get(TAGGER), typed, study.collocate), strict=True):
        hit["collocate_pos"] = pos
    for hit in hits:
        hit |= _judge(hit, found.get(hit["attestation_id"]), hit["attestation_id"] in chosen)
        if (
            hit["attestation_id"] in spared
            and not hit["collocate"]
            and not hit["reason"].startswith("excluded")
        ):
            hit |= {"status": "kept", "doubtful": True}
        if hit["status"] == "kept" and hit["collocate"] in study.exclude_collocates:
            hit |= {"status": "set_aside", "reason": excluded_collocate(hit["collocate"])}
    wordings = pl.Series("wording", [hit["wording"] for hit in hits], dtype=pl.String)
    judged = set_aside_repeats(ImportedHits.frame(hits).with_columns(wordings)).filter(in_scope(study))
    _tell_of_the_rules(
        build,
        judged.filter(pl.col("attestation_id").is_in([hit["attestation_id"] for hit in usable])),
        chosen,
    )
    build.write(ImportedHits, judged)
    build.write(ImportedCodes, codes)


def _chosen(hits: list[Hit], codes: pl.DataFrame) -> set[str]:
    """The rows that the researcher has written in. A column that numbers the rows is no sign of that."""
    value = pl.col("value")
    is_numbering = (value.str.contains(r"^\d+$") & value.is_unique()).all().over("code")
    own = {
        hit["attestation_id"] for hit in hits if hit["reading"] or hit["collocate"] or hit["status"] == "kept"
    }
    return own | set(codes.filter(~is_numbering)["attestation_id"])


def _tell_of_the_rules(build: Build, hits: pl.DataFrame, chosen: Collection[str]) -> None:
    lost = hits.filter(
        ~pl.col("reason").str.starts_with("excluded"),
        (pl.col("status") == "set_aside") | pl.col("collocate").is_null(),
    )
    if len(lost):
        reasons = "; ".join(
            f"{count:,} as {reason}"
            for reason, count in lost["reason"]
            .sort()
            .value_counts()
            .sort("count", "reason", descending=True)
            .rows()
        )
        build.caution(
            "all_rows_used", f"{len(lost):,} of {len(hits):,} rows add no collocate to the tests: {reasons}."
        )
    if doubtful := len(
        hits.drop_nulls("collocate").filter(
            pl.col("attestation_id").is_in(list(chosen)), doubtful=True, status="kept"
        )
    ):
        build.caution("all_rows_used", f"{doubtful:,} coded rows are kept with a doubtful collocate.")
    if len(lost) or doubtful:
        build.caution("all_rows_used", f"`semchange review {build.stage.study}` shows them.")


def _judge(hit: Hit, found: Hit | None, is_chosen: bool) -> Hit:
    """A collocate or a status in the file wins over the rules. A chosen row is never taken for a repeat."""
    given = {"doubtful": False, "wording": None if is_chosen else _wording(hit)}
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


def _find_collocates(
    build: Build, hits: list[Hit], is_match: bool, chosen: Collection[str]
) -> Iterator[tuple[str, Hit]]:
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
    matches = Matches(
        start, end, end - 1 if is_match else np.full(len(start), UNMARKED), np.zeros(len(start), int), start
    )
    strict = judge_hits(index, matches, search)
    is_spared = (strict["collocate"].is_null() & strict["doc_id"].is_in(list(chosen))).to_numpy()
    yield from ((hit["doc_id"], hit) for hit in strict.iter_rows(named=True))
    if is_spared.any():
        lenient = judge_hits(index, matches.where(is_spared), search, may_set_aside=False)
        for hit, reason in zip(
            lenient.iter_rows(named=True), strict.filter(is_spared)["reason"], strict=True
        ):
            if hit["status"] == "kept":
                yield hit["doc_id"], hit | {"doubtful": True, "reason": reason}
