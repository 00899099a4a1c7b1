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
from semchange_assets.engine.build import Build, Declared, ShardJob
from semchange_assets.engine.scan import Scan
from semchange_assets.engine.shards import Batch, divide
from semchange_assets.engine.stage import Stage
from semchange_assets.engine.table import Table
from semchange_assets.foundation.tables.corpus import Documents
from semchange_assets.foundation.tables.uses import PeriodStyles, UseVectors
from semchange_assets.foundation.tables.vectors import Embeddings
from semchange_assets.inference.authors import AUTHOR_ID
from semchange_assets.vectors.geometry import unpacked

MEMBERSHIPS_PER_SHARD = 60_000
MOST_SHARDS = 64  # roughly; each shard of events reads every list

TRACKED = (SenseUnits, SenseUnitClusters, SensePaths, SenseEvents, SenseEvidence, SenseUses)


def stages(settings: SenseSettings) -> Iterator[Stage]:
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
        reads=(SensePaths, *sources(settings)),
        build=_build,
        version="5",
        settings=settings.model_dump(include={"unit_similarity", "vector_similarity"}),
    )


def sources(settings: SenseSettings | Declared) -> list[type[Table]]:
    """What `track_words` reads."""
    return [SenseClusters, Coordinations, Documents, UseVectors, PeriodStyles, *_vectors(settings)]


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
        companions_by_side,
        likeness,
        measure_other_uses,
        with_other_uses,
    )
    from semchange_assets.vectors.ordinary import style_of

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
    sides = companions_by_side(events.filter("company"), listings, evidence)
    likenesses = likeness(sides, vectors) if vectors else {}
    events = events.with_columns(
        likeness=pl.col("event_id").replace_strict(likenesses, default=None, return_dtype=pl.Float64)
    )
    unlike = events.filter("company", pl.col("likeness").fill_null(0) <= MOST_ALIKE)
    sides, measured = sides.join(unlike, on="event_id", how="semi"), []
    nouns = pl.concat([unlike["word"], sides["near"].explode(), sides["far"].explode()]).unique() + "/NOUN"
    read = (
        scan(UseVectors)
        .filter(pl.col("word").is_in(nouns.implode()))
        .with_columns(pl.col("word").str.strip_suffix("/NOUN"))
        .join(texts.lazy().select("doc_id", "year", AUTHOR_ID), on="doc_id", maintain_order="left")
    )
    if len(unlike) and len(sample := read.collect()):
        styleless = unpacked(sample["vector"]) - style_of(sample["bin"], scan(PeriodStyles).collect())
        measured = [*measure_other_uses(unlike, sides, listings, sample.drop("vector"), styleless)]
    events = with_other_uses(events, measured)
    yield from ((SenseEvents, events.filter(company=False)), (CompanyChanges, events.filter("company")))
    yield from ((SenseEvidence, evidence), (SenseUses, uses))
