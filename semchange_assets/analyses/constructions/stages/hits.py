"""A study's `attestations`."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from semchange_assets.analyses.constructions.settings import StudySettings
from semchange_assets.analyses.constructions.tables.hits import ExclusionCounts, FoundHits, SearchedWords
from semchange_assets.analysis import Project
from semchange_assets.coding.correcting import corrected
from semchange_assets.coding.hit_tables import Attestations, Corrections, ImportedHits
from semchange_assets.coding.method.corrections import own_rules
from semchange_assets.engine.build import Build
from semchange_assets.engine.stage import Stage
from semchange_assets.foundation.stored_index import open_indexes, with_passages
from semchange_assets.foundation.study_settings import SCOPE, in_scope
from semchange_assets.foundation.tables.corpus import CleanedCorpus, Documents
from semchange_assets.foundation.tables.index import TokenIndex
from semchange_assets.foundation.tagger_choice import TAGGER, tagger_source
from semchange_assets.project.errors import SettingsError
from semchange_assets.project.text import choices
from semchange_assets.search.meaning import understand
from semchange_assets.search.query import is_query, marks_collocate, parse_query

if TYPE_CHECKING:
    from semchange_assets.analyses.constructions.method.attestations import Search

SEARCH_SETTINGS = {"phrase", "query", "collocate", "side", "window", "exclude", "exclude_collocates", *SCOPE}


def stages(project: Project, name: str, study: StudySettings) -> Iterator[Stage]:
    _check_study(project, name, study)
    if not study.hits:
        yield Stage(
            makes=(FoundHits, SearchedWords),
            reads=(Documents, CleanedCorpus, TokenIndex),
            build=_search,
            version="2",
            per_bin=True,
            settings=study.model_dump(include=SEARCH_SETTINGS),
            # It respells the phrases, even where it leaves a bin's tokens as they were.
            sources=tagger_source(project),
        )
    yield Stage(
        makes=(Attestations, ExclusionCounts, *[SearchedWords] * bool(study.hits)),
        reads=(Corrections, ImportedHits if study.hits else FoundHits),
        build=_correct,
        version="3",
        per_bin=True,
        settings=study.model_dump(include={"bin_words", "collocate", "exclude", "exclude_collocates"}),
        sources=tagger_source(project),
    )


def _check_study(project: Project, name: str, study: StudySettings) -> None:
    place = f"[constructions.{name}]"
    for phrase in filter(is_query, study.phrase):
        raise SettingsError(f"{place} phrase = {phrase!r} looks like a query. Give it as `query`.")
    study.check_search(project, place, [*study.query, *filter(is_query, study.exclude)])
    queries = map(parse_query, study.query)
    if not study.hits and not study.collocate and (study.phrase or not all(map(marks_collocate, queries))):
        raise SettingsError(f'{place} needs collocate, as in collocate = "VERB", or an @ in each query.')
    for label in set(study.bin_words) - set(project.bin_labels):
        raise SettingsError(
            f"{place} bin_words names {label}, which is no bin. {choices(label, project.bin_labels)}"
        )


def prepare_search(build: Build) -> "Search":
    from semchange_assets.analyses.constructions.method.attestations import Search
    from semchange_assets.search.collocates import slot_for

    study, tagger = build.settings, build.sources[TAGGER]
    sought = {each: understand(tagger, each) for each in [*study.query, *study.phrase, *study.exclude]}
    for remark in dict.fromkeys(remark for each in sought.values() for remark in each.remarks):
        build.note(remark)
    return Search(
        queries=[sought[query].pattern for query in study.query],
        phrases=[sought[phrase].pattern for phrase in study.phrase],
        slot=slot_for(tagger.language, study.collocate, study.side, study.window),
        exclusions={written: sought[written].pattern for written in study.exclude},
        excluded_collocates=study.exclude_collocates,
    )


def _search(build: Build) -> None:
    from semchange_assets.analyses.constructions.method.attestations import (
        find_hits,
        judge_hits,
        set_aside_repeats,
        with_lines,
    )
    from semchange_assets.search.no_hits import why_no_hits

    search, study, words, found = prepare_search(build), build.settings, 0, 0
    texts = build.scan(Documents).filter(in_scope(study), status="kept", studied=True).collect()
    for index in (indexes := open_indexes(build.scan).values()):
        words = int(index.texts.join(texts, on="doc_id", how="semi")["words"].sum())
        hits = judge_hits(index, find_hits(index, search, texts["doc_id"]), search)
        if found := len(hits):
            described = texts.select(
                "doc_id", "year", "last_year", "author", "title", "genre", "source", "corpus"
            )
            dated = with_lines(with_passages(build.scan, hits)).join(described, on="doc_id")
            build.write(
                FoundHits,
                set_aside_repeats(dated.sort("year", "doc_id", "position")).with_columns(reading=None),
            )
    if texts.is_empty():
        limits = [name for name in ("start", "end", "corpora", "genres") if getattr(study, name)]
        build.note(f"This bin has no studied text{' within ' + ', '.join(limits) if limits else ''}.")
    elif not found:
        for written, pattern in zip(
            [*study.phrase, *study.query], [*search.phrases, *search.queries], strict=True
        ):
            build.note(f"{written!r} does not occur in this bin. {why_no_hits(indexes, pattern)}")
    build.write(SearchedWords, SearchedWords.frame([{"texts": len(texts), "words": words}]))


def _correct(build: Build) -> None:
    study, is_imported = build.settings, ImportedHits in build.inputs
    hits = corrected(build, build.read(ImportedHits if is_imported else FoundHits), study.collocate)
    if is_imported:
        if hits.is_empty():
            build.note("The concordance has no hit in this bin.")
        build.write(SearchedWords, SearchedWords.frame([{"words": study.bin_words.get(build.step.bin)}]))
    reasons = Counter(
        dict.fromkeys([] if is_imported else own_rules(study.exclude, study.exclude_collocates), 0)
    )
    reasons.update(hits.filter(status="set_aside")["reason"])
    build.write(Attestations, hits)
    build.write(
        ExclusionCounts, ExclusionCounts.frame([{"rule": rule, "hits": n} for rule, n in reasons.items()])
    )
