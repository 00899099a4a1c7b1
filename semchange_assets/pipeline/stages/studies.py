"""A study's `attestations`."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from semchange_assets.constructions.corrections import apply_corrections
from semchange_assets.constructions.query import (
    Pattern,
    is_query,
    marks_collocate,
    parse_query,
    phrase_pattern,
)
from semchange_assets.pipeline.build import Build, ShardJob, scan_files
from semchange_assets.pipeline.stage import Stage
from semchange_assets.pipeline.stages.tokens import tagger_choice, with_their_tokens
from semchange_assets.project.errors import SettingsError
from semchange_assets.project.folder import Project
from semchange_assets.project.settings import StudySettings
from semchange_assets.project.settings_file import choices
from semchange_assets.warehouse.shards import Batch
from semchange_assets.warehouse.tables.constructions import (
    Attestations,
    Corrections,
    ExclusionCounts,
    FoundHits,
    ImportedHits,
    SearchedTexts,
    SearchedWords,
)
from semchange_assets.warehouse.tables.corpus import CleanedCorpus, Documents, TaggedTokens

if TYPE_CHECKING:
    from semchange_assets.constructions.attestations import Search

SEARCH_SETTINGS = {
    *("phrase", "query", "collocate", "side", "window", "exclude", "exclude_collocates"),
    *("start", "end", "corpora", "genres"),
}


def stage(project: Project, name: str) -> Stage:
    study = project.settings.constructions[name]
    _check_study(project, name, study)
    return Stage(
        makes=(Attestations, SearchedWords, ExclusionCounts),
        reads=(Corrections, ImportedHits)
        if study.hits
        else (Corrections, Documents, CleanedCorpus, TaggedTokens),
        build=partial(_take_imported if study.hits else _search, study),
        version="1",
        group=name,
        study=name,
        per_bin=True,
        settings=study.model_dump(include={"bin_words", "collocate"} if study.hits else SEARCH_SETTINGS),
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


def pattern_of(project: Project, written: str) -> Pattern:
    """A query, or a phrase in whatever spelling."""
    from semchange_assets.tagging.annotate import normalise_phrase

    if is_query(written):
        return parse_query(written)
    if norms := normalise_phrase(written, tagger_choice(project)):
        return phrase_pattern(norms)
    raise SettingsError(f"The phrase {written!r} holds no word.")


def prepare_search(project: Project, study: StudySettings) -> "Search":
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


def in_scope(study: StudySettings) -> pl.Expr:
    wanted = (
        pl.col(name).is_in(own) for name, own in (("corpus", study.corpora), ("genre", study.genres)) if own
    )
    return pl.all_horizontal(
        pl.col("year").is_between(study.start or 0, study.end or 9999), *wanted
    ).fill_null(False)


def _search_shard(tagged: Path, cleaned: Path, texts: list[str], search: "Search") -> Iterator[Batch]:
    from semchange_assets.constructions.attestations import find_attestations

    tokens = scan_files([tagged], TaggedTokens).filter(pl.col("doc_id").is_in(texts)).collect()
    yield (
        FoundHits,
        FoundHits.frame(list(find_attestations(tokens, scan_files([cleaned], CleanedCorpus), search))),
    )
    yield (
        SearchedTexts,
        tokens.group_by("doc_id", maintain_order=True).agg(words=(pl.col("pos") != "PUNCT").sum()),
    )


def _search(study: StudySettings, build: Build) -> None:
    from semchange_assets.constructions.attestations import set_aside_repeats

    search = prepare_search(build.project, study)
    texts = build.scan(Documents).filter(in_scope(study), status="kept", studied=True).collect()
    jobs, wanted = [], set(texts["doc_id"])
    for cleaned, tagged in with_their_tokens(build):
        present = scan_files([cleaned.path], CleanedCorpus).select("doc_id").unique().collect()["doc_id"]
        if own := sorted(wanted.intersection(present)):
            inputs = [build.stage.settings, repr(search.phrases), cleaned.hash, tagged.hash, own]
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
    _publish(study, build, Attestations.frame(hits), search.own_rules())


def _take_imported(study: StudySettings, build: Build) -> None:
    hits = build.read(ImportedHits)
    if hits.is_empty():
        build.note("The concordance has no hit in this bin.")
    build.write(SearchedWords, SearchedWords.frame([{"words": study.bin_words.get(build.step.bin or "")}]))
    _publish(study, build, hits, [])


def _publish(study: StudySettings, build: Build, hits: pl.DataFrame, rules: list[str]) -> None:
    hits = apply_corrections(hits, build.read(Corrections), study.collocate)
    reasons = Counter(dict.fromkeys(rules, 0))
    reasons.update(hits.filter(status="set_aside")["reason"])
    build.write(Attestations, hits)
    build.write(
        ExclusionCounts, ExclusionCounts.frame([{"rule": rule, "hits": n} for rule, n in reasons.items()])
    )
