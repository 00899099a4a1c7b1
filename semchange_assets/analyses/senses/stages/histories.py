"""From `sense_units` to `sense_events`. Words are independent, so shards are sets of words."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial

import polars as pl

from semchange_assets.analyses.senses.method.term_vectors import TermVectors
from semchange_assets.analyses.senses.settings import SenseSettings
from semchange_assets.analyses.senses.tables import (
    CompanyChanges,
    Coordinations,
    SenseClusters,
    SenseEvents,
    SenseEvidence,
    SensePaths,
    SenseUnitClusters,
    SenseUnits,
    SenseUses,
    slice_years,
)
from semchange_assets.analysis import Project
from semchange_assets.engine.build import Build, Declared, ShardJob
from semchange_assets.engine.scan import Scan
from semchange_assets.engine.shards import Batch, divide
from semchange_assets.engine.stage import Stage
from semchange_assets.engine.table import Table
from semchange_assets.foundation.stored_index import open_indexes
from semchange_assets.foundation.tables.corpus import Documents
from semchange_assets.foundation.tables.index import TokenIndex
from semchange_assets.foundation.tables.vectors import Embeddings
from semchange_assets.inference.authors import AUTHOR_ID

MEMBERSHIPS_PER_SHARD = 60_000
MOST_SHARDS = 64  # roughly; each shard of events reads every list

TRACKED = (SenseUnits, SenseUnitClusters, SensePaths, SenseEvents, SenseEvidence, SenseUses)


def with_general(project: Project, settings: SenseSettings) -> Declared:
    return Declared(settings.model_dump() | project.settings.model_dump(include={"seed", "language"}))


def stages(project: Project, settings: SenseSettings) -> Iterator[Stage]:
    every = with_general(project, settings)
    yield Stage(
        makes=(SenseUnits, SenseUnitClusters),
        reads=(SenseClusters,),
        build=_build,
        settings=settings.model_dump(include={"words", "unit_similarity"}),
    )
    yield Stage(
        makes=(SensePaths,),
        reads=(SenseUnits, *_vectors(settings)),
        build=_build,
        settings=settings.model_dump(include={"path_similarity", "vector_similarity"}),
    )
    yield Stage(
        makes=(SenseEvents, SenseEvidence, SenseUses),
        keeps=(CompanyChanges,),
        reads=(SensePaths, *sources(every)),
        build=_build,
        version="4",
        settings={name: every[name] for name in ("unit_similarity", "vector_similarity", "seed", "language")},
    )


def sources(settings: Declared) -> list[type[Table]]:
    """What `track_words` reads."""
    vectors = _vectors(settings) if settings.language == "en" else [Embeddings]
    return [SenseClusters, Coordinations, Documents, TokenIndex, *vectors]


def track_words(settings: Declared, scan: Scan, words: Collection[str]) -> Scan:
    """The tables as they would be if the settings named these words."""
    from semchange_assets.analyses.senses.method.other_uses import confirmed_across_words

    for tracker in (_merge_units, _relate_units, _find_events):
        made = tracker(settings, scan, sorted(words))
        scan = scan.with_rows({table: table.checked(rows).lazy() for table, rows in made})
    changes = confirmed_across_words(scan(CompanyChanges).collect())
    return scan.with_rows({SenseEvents: pl.concat([scan(SenseEvents), changes.lazy()])})


def _vectors(settings: SenseSettings | Declared) -> list[type[Table]]:
    return [Embeddings] if settings.vector_similarity < 1 else []


def _build(build: Build) -> None:
    first, settings = build.stage.reads[0], build.settings
    tracker = {SenseClusters: _merge_units, SenseUnits: _relate_units, SensePaths: _find_events}[first]
    found = build.scan(first).select(pl.col("term" if first is SenseClusters else "word").alias("word"))
    sizes: dict[str, int] = dict(found.group_by("word").len().collect().iter_rows())
    if first is SenseClusters and settings.words:
        if absent := sorted(set(settings.words) - set(sizes)):
            build.note(f"No senses for {', '.join(absent)}: not in any cluster. `semchange word` says why.")
        sizes = {word: sizes[word] for word in settings.words if word in sizes}
    limit = max(MEMBERSHIPS_PER_SHARD, sum(sizes.values()) // MOST_SHARDS)
    files, digest = build.scan, build.fingerprint.digest()
    groups = divide(list(sizes), str, sizes.__getitem__, limit)
    build.compute([ShardJob([digest, words], partial(tracker, settings, files, words)) for words in groups])
    if tracker is _find_events:
        from semchange_assets.analyses.senses.method.other_uses import confirmed_across_words

        build.write(SenseEvents, confirmed_across_words(build.scan_shards(CompanyChanges).collect()))


def _clusters(scan: Scan) -> tuple[pl.DataFrame, int]:
    clusters = scan(SenseClusters).collect()
    return clusters, slice_years(clusters.lazy()) or 1


def _term_vectors(settings: Declared, scan: Scan) -> TermVectors | None:
    return TermVectors.from_table(scan(Embeddings).collect()) if _vectors(settings) else None


def _merge_units(settings: Declared, scan: Scan, words: Sequence[str]) -> Iterator[Batch]:
    from semchange_assets.analyses.senses.method.units import build_units

    clusters, years = _clusters(scan)
    units, members = build_units(
        clusters, words=words, slice_years=years, similarity=settings.unit_similarity
    )
    latest = clusters.select(pl.max("slice_end")).item()
    yield SenseUnits, units.with_columns(pl.min_horizontal("last_year", pl.lit(latest, pl.Int32)))
    yield SenseUnitClusters, members


def _relate_units(settings: Declared, scan: Scan, words: Sequence[str]) -> Iterator[Batch]:
    from semchange_assets.analyses.senses.method.paths import build_paths

    paths = build_paths(
        scan(SenseUnits).filter(pl.col("word").is_in(words)).collect(),
        similarity=settings.path_similarity,
        vectors=_term_vectors(settings, scan),
        vector_similarity=settings.vector_similarity,
    )
    yield SensePaths, paths


def _find_events(settings: Declared, scan: Scan, words: Sequence[str]) -> Iterator[Batch]:
    from semchange_assets.analyses.senses.method.history import trace_histories
    from semchange_assets.analyses.senses.method.listings import datable, find_listings
    from semchange_assets.analyses.senses.method.other_uses import (
        MOST_ALIKE,
        likeness,
        measure_other_uses,
        with_other_uses,
    )
    from semchange_assets.vectors.encoder import default_encoder

    clusters, years = _clusters(scan)
    texts = datable(scan(Documents).filter(status="kept", studied=True).collect(), years)
    listings, vectors = find_listings(scan(Coordinations), texts, words), _term_vectors(settings, scan)
    events, evidence, uses = trace_histories(
        clusters,
        scan(SensePaths).filter(pl.col("word").is_in(words)).collect(),
        listings,
        slice_years=years,
        similarity=settings.unit_similarity,
        vectors=vectors,
    )
    likenesses = likeness(events.filter("company"), listings, evidence, vectors) if vectors else {}
    events = events.with_columns(
        likeness=pl.col("event_id").replace_strict(likenesses, default=None, return_dtype=pl.Float64)
    )
    measured = measure_other_uses(
        events.filter("company", pl.col("likeness").fill_null(0) <= MOST_ALIKE),
        listings,
        evidence,
        texts.select("doc_id", "year", "bin", AUTHOR_ID),
        open_indexes(scan),
        partial(default_encoder, settings.language, lambda: scan(Embeddings).collect()),
        settings.language != "en",
        settings.seed,
    )
    events = with_other_uses(events, list(measured))
    yield from ((SenseEvents, events.filter(company=False)), (CompanyChanges, events.filter("company")))
    yield from ((SenseEvidence, evidence), (SenseUses, uses))
