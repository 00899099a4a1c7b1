"""A study's `attestations`."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from semchange_assets.analyses.constructions.settings import StudySettings
from semchange_assets.analyses.constructions.stages.review import corrected
from semchange_assets.analyses.constructions.tables.hits import (
    Attestations,
    Corrections,
    ExclusionCounts,
    FoundHits,
    ImportedHits,
    SearchedTexts,
    SearchedWords,
)
from semchange_assets.engine.build import Build, Declared, ShardJob, scan_files
from semchange_assets.engine.shards import Batch
from semchange_assets.engine.stage import Stage
from semchange_assets.foundation.stages.tokens import with_their_tokens
from semchange_assets.foundation.tables.corpus import CleanedCorpus, Documents, TaggedTokens
from semchange_assets.foundation.tagger_choice import TAGGER, tagger_source
from semchange_assets.foundation.token_batches import token_batches
from semchange_assets.project.errors import SettingsError
from semchange_assets.project.folder import Project
from semchange_assets.project.text import choices
from semchange_assets.search.meaning import check_query, understand
from semchange_assets.search.query import is_query, marks_collocate, parse_query

if TYPE_CHECKING:
    from semchange_assets.analyses.constructions.method.attestations import Search

SEARCH_SETTINGS = {
    *("phrase", "query", "collocate", "side", "window", "exclude", "exclude_collocates"),
    *("start", "end", "corpora", "genres"),
}


def stage(project: Project, name: str, study: StudySettings) -> Stage:
    _check_study(project, name, study)
    return Stage(
        makes=(Attestations, SearchedWords, ExclusionCounts),
        keeps=(FoundHits, SearchedTexts),
        reads=(Corrections, ImportedHits)
        if study.hits
        else (Corrections, Documents, CleanedCorpus, TaggedTokens),
        build=_take_imported if study.hits else _search,
        version="2",
        per_bin=True,
        settings=study.model_dump(include={"bin_words", "collocate"} if study.hits else SEARCH_SETTINGS),
        # It respells the phrases, even where it leaves a bin's tokens as they were.
        sources=tagger_source(project),
    )


def _check_study(project: Project, name: str, study: StudySettings) -> None:
    """Before anything is built, which may take hours."""
    place, tagger = f"[constructions.{name}]", project.settings.tagger
    for phrase in filter(is_query, study.phrase):
        raise SettingsError(f"{place} phrase = {phrase!r} looks like a query. Give it as `query`.")
    try:
        queries = [parse_query(query) for query in study.query]
        for query in [*study.query, *filter(is_query, study.exclude)]:
            check_query(query, project.settings.language == "en" and not (tagger.model or tagger.spacy))
    except SettingsError as error:
        raise SettingsError(f"{place} {error}") from None
    if not study.hits and not study.collocate and (study.phrase or not all(map(marks_collocate, queries))):
        raise SettingsError(f'{place} needs collocate, as in collocate = "VERB", or an @ in each query.')
    for label in set(study.bin_words) - set(project.bin_labels):
        raise SettingsError(
            f"{place} bin_words names {label}, which is no bin. {choices(label, project.bin_labels)}"
        )
    studied = [corpus for corpus, settings in project.settings.corpora.items() if settings.studied]
    for corpus in set(study.corpora) - set(studied):
        raise SettingsError(
            f"{place} corpora names {corpus}, which is no studied corpus. {choices(corpus, studied)}"
        )


def prepare_search(build: Build) -> "Search":
    from semchange_assets.analyses.constructions.method.attestations import Search
    from semchange_assets.analyses.constructions.method.collocates import Slot
    from semchange_assets.tagging.known_words import is_adjective, verb_of_participle

    study, tagger = build.settings, build.sources[TAGGER]
    sought = {each: understand(tagger, each) for each in [*study.query, *study.phrase, *study.exclude]}
    for remark in dict.fromkeys(remark for each in sought.values() for remark in each.remarks):
        build.note(remark)
    english = (verb_of_participle, is_adjective) if tagger.language == "en" else ()
    return Search(
        queries=[sought[query].pattern for query in study.query],
        phrases=[sought[phrase].pattern for phrase in study.phrase],
        slot=Slot(study.collocate, study.side, study.window, *english),
        exclusions={written: sought[written].pattern for written in study.exclude},
        excluded_collocates=study.exclude_collocates,
    )


def in_scope(study: Declared) -> pl.Expr:
    wanted = (
        pl.col(name).fill_null("unknown").is_in(own)
        for name, own in (("corpus", study.corpora), ("genre", study.genres))
        if own
    )
    return pl.all_horizontal(
        pl.col("year").is_between(study.start or 0, study.end or 9999), *wanted
    ).fill_null(False)


def _search_shard(tagged: Path, cleaned: Path, texts: list[str], search: "Search") -> Iterator[Batch]:
    from semchange_assets.analyses.constructions.method.attestations import find_attestations

    seen: Counter[str] = Counter()
    for batch in token_batches(tagged):
        tokens = batch.filter(pl.col("doc_id").is_in(texts))
        hits = find_attestations(tokens, scan_files([cleaned], CleanedCorpus), search, seen=seen)
        yield FoundHits, FoundHits.frame(list(hits))
        by_text = tokens.group_by("doc_id", maintain_order=True)
        yield SearchedTexts, by_text.agg(words=(pl.col("pos") != "PUNCT").sum())


def _search(build: Build) -> None:
    from semchange_assets.analyses.constructions.method.attestations import set_aside_repeats

    search, study = prepare_search(build), build.settings
    texts = build.scan(Documents).filter(in_scope(study), status="kept", studied=True).collect()
    jobs, wanted, tagger = [], set(texts["doc_id"]), build.fingerprint.inputs[TAGGER]
    for cleaned, tagged in with_their_tokens(build):
        present = scan_files([cleaned.path], CleanedCorpus).select("doc_id").unique().collect()["doc_id"]
        if own := sorted(wanted.intersection(present)):
            inputs = [study, tagger, cleaned.hash, tagged.hash, own]
            jobs.append(ShardJob(inputs, partial(_search_shard, tagged.path, cleaned.path, own, search)))
    build.compute(jobs)
    described = texts.select("doc_id", "year", "author", "title", "genre", "corpus")
    hits = (
        build.scan_shards(FoundHits)
        .collect()
        .join(described, on="doc_id")
        .sort("year", "doc_id", "position")
        .to_dicts()
    )
    set_aside_repeats(hits)
    if texts.is_empty():
        limits = [name for name in ("start", "end", "corpora", "genres") if getattr(study, name)]
        build.note(f"This bin has no studied text{' within ' + ', '.join(limits) if limits else ''}.")
    elif not hits:
        build.note(f"{' or '.join(map(repr, [*study.phrase, *study.query]))} does not occur in this bin.")
    words = build.scan_shards(SearchedTexts).select(pl.sum("words")).collect().item()
    build.write(SearchedWords, SearchedWords.frame([{"texts": len(texts), "words": words}]))
    _publish(build, Attestations.frame(hits), search.own_rules())


def _take_imported(build: Build) -> None:
    hits = build.read(ImportedHits)
    if hits.is_empty():
        build.note("The concordance has no hit in this bin.")
    build.write(
        SearchedWords, SearchedWords.frame([{"words": build.settings.bin_words.get(build.step.bin or "")}])
    )
    _publish(build, hits, [])


def _publish(build: Build, hits: pl.DataFrame, rules: list[str]) -> None:
    hits = corrected(build, hits, build.settings.collocate)
    reasons = Counter(dict.fromkeys(rules, 0))
    reasons.update(hits.filter(status="set_aside")["reason"])
    build.write(Attestations, hits)
    build.write(
        ExclusionCounts, ExclusionCounts.frame([{"rule": rule, "hits": n} for rule, n in reasons.items()])
    )
