"""A study's `attestations`."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import polars as pl

from semchange_assets.constructions.query import (
    Pattern,
    is_query,
    marks_collocate,
    parse_query,
    phrase_pattern,
)
from semchange_assets.pipeline.build import Build, scan_files
from semchange_assets.pipeline.stage import Stage
from semchange_assets.pipeline.stages.tokens import tagger_choice
from semchange_assets.project.errors import SettingsError
from semchange_assets.project.folder import Project
from semchange_assets.project.settings import StudySettings
from semchange_assets.project.settings_file import choices
from semchange_assets.warehouse.tables.constructions import Attestations, ExclusionCounts, SearchedWords
from semchange_assets.warehouse.tables.corpus import CleanedCorpus, Documents, TaggedTokens

if TYPE_CHECKING:
    from semchange_assets.constructions.attestations import Search

_SEARCH_SETTINGS = {
    *("phrase", "query", "collocate", "side", "window", "exclude", "exclude_collocates"),
    *("start", "end", "corpora", "genres"),
}


def stage(project: Project, name: str) -> Stage:
    study = project.settings.constructions[name]
    _check_study(project, name, study)
    return Stage(
        makes=(Attestations, SearchedWords, ExclusionCounts),
        reads=(Documents, CleanedCorpus, TaggedTokens),
        build=partial(_search, study),
        version="1",
        group=name,
        study=name,
        per_bin=True,
        settings=study.model_dump(include=_SEARCH_SETTINGS),
    )


def _check_study(project: Project, name: str, study: StudySettings) -> None:
    """Before anything is built, which may take hours."""
    place = f"[constructions.{name}]"
    for phrase in filter(is_query, study.phrase):
        raise SettingsError(f"{place} phrase = {phrase!r} looks like a query. Give it as `query`.")
    try:
        queries = [parse_query(query) for query in study.query]
        for exclusion in filter(is_query, study.exclude):
            parse_query(exclusion)
    except SettingsError as error:
        raise SettingsError(f"{place} {error}") from None
    if not study.collocate and (study.phrase or not all(map(marks_collocate, queries))):
        raise SettingsError(f'{place} needs collocate, as in collocate = "VERB", or an @ in each query.')
    studied = [corpus for corpus, settings in project.settings.corpora.items() if settings.studied]
    for corpus in set(study.corpora) - set(studied):
        raise SettingsError(
            f"{place} corpora names {corpus}, which is no studied corpus. {choices(corpus, studied)}"
        )


def pattern_of(project: Project, written: str) -> Pattern:
    """A query, or a phrase in whatever spelling."""
    from semchange_assets.tagging.annotate import normalise_phrase

    if is_query(written):
        return parse_query(written)
    if norms := normalise_phrase(written, tagger_choice(project)):
        return phrase_pattern(norms)
    raise SettingsError(f"The phrase {written!r} holds no word.")


def _prepare(project: Project, study: StudySettings) -> "Search":
    from semchange_assets.constructions.attestations import Search
    from semchange_assets.constructions.collocates import Slot
    from semchange_assets.tagging.known_words import verb_of_participle

    verb_of = verb_of_participle if project.settings.language == "en" else Slot.verb_of
    return Search(
        queries=[parse_query(query) for query in study.query],
        phrases=[pattern_of(project, phrase) for phrase in study.phrase],
        slot=Slot(study.collocate, study.side, study.window, verb_of),
        exclusions={written: pattern_of(project, written) for written in study.exclude},
        excluded_collocates=study.exclude_collocates,
    )


def _studied_texts(study: StudySettings, build: Build) -> pl.DataFrame:
    texts = build.scan(Documents).filter(status="kept", studied=True)
    texts = texts.filter(pl.col("year").is_between(study.start or 0, study.end or 9999))
    for column, wanted in (("corpus", study.corpora), ("genre", study.genres)):
        texts = texts.filter(pl.col(column).is_in(wanted)) if wanted else texts
    return texts.select("doc_id", "year").collect()


def _hits_and_words(
    build: Build, search: "Search", texts: pl.Series
) -> Iterator[tuple[list[dict[str, Any]], int]]:
    from semchange_assets.constructions.attestations import find_attestations

    for piece in build.pieces(TaggedTokens):
        tokens = (
            scan_files([piece.path], TaggedTokens).filter(pl.col("doc_id").is_in(texts.implode())).collect()
        )
        cleaned = build.scan(CleanedCorpus).filter(
            pl.col("doc_id").is_in(tokens["doc_id"].unique().implode())
        )
        yield list(find_attestations(tokens, cleaned, search)), int((tokens["pos"] != "PUNCT").sum())


def _search(study: StudySettings, build: Build) -> None:
    from semchange_assets.constructions.attestations import set_aside_repeats

    search, texts = _prepare(build.project, study), _studied_texts(study, build)
    years = dict(texts.iter_rows())
    found = list(_hits_and_words(build, search, texts["doc_id"])) if years else []
    hits = [hit for hits, _ in found for hit in hits]
    hits.sort(key=lambda hit: (years[hit["doc_id"]], hit["doc_id"], hit["position"]))
    set_aside_repeats(hits)
    if not years:
        limits = [name for name in ("start", "end", "corpora", "genres") if getattr(study, name)]
        build.note(f"This bin has no studied text{' within ' + ', '.join(limits) if limits else ''}.")
    elif not hits:
        build.note(f"{' or '.join(map(repr, [*study.phrase, *study.query]))} does not occur in this bin.")
    reasons = Counter(dict.fromkeys(search.own_rules(), 0))
    reasons.update(hit["reason"] for hit in hits if hit["status"] == "set_aside")
    build.write(Attestations, Attestations.frame(hits))
    build.write(
        SearchedWords, SearchedWords.frame([{"texts": len(years), "words": sum(words for _, words in found)}])
    )
    build.write(
        ExclusionCounts, ExclusionCounts.frame([{"rule": rule, "hits": n} for rule, n in reasons.items()])
    )
