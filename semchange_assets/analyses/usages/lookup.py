"""The senses of any words, whether or not the settings name them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import polars as pl

from semchange_assets.analyses.usages.names_file import read_names
from semchange_assets.analyses.usages.reading import embedded, entries_of, open_encoder, sample, trace
from semchange_assets.analyses.usages.settings import NAMES_FILE, UsageSettings
from semchange_assets.analyses.usages.stages import (
    ENCODING_VERSION,
    FINDINGS,
    observe_model,
    own_vectors,
    rankings_of,
    with_general,
)
from semchange_assets.analyses.usages.tables import UsageChange, UsageSamples, UsageVectors
from semchange_assets.analysis import Lineage
from semchange_assets.engine.scan import Scan
from semchange_assets.foundation.tables.corpus import CleanedCorpus, Documents
from semchange_assets.foundation.tables.index import TokenIndex
from semchange_assets.foundation.tables.uses import PeriodStyles, UseVectors
from semchange_assets.foundation.tables.vectors import Embeddings
from semchange_assets.project.durable import replacing
from semchange_assets.project.errors import SemchangeError
from semchange_assets.project.hashing import hash_value
from semchange_assets.vectors.encoder import Encoder

CACHE, MOST_CACHED = "usage_cache", 300  # words, of about 2 MB each
SOURCES = (Documents, CleanedCorpus, TokenIndex)


def built_usages(lineage: Lineage) -> Scan | None:
    """The published tables, if they are up to date."""
    with suppress(SemchangeError):
        return lineage.published(*SOURCES, UsageSamples, *FINDINGS)
    return None


def look_up(
    lineage: Lineage, settings: UsageSettings, words: Sequence[str], warn: Callable[[str], None]
) -> Scan:
    """The tables as they would be if the settings named these words alone."""
    project = lineage.project
    own, needed = with_general(project, settings), own_vectors(project, settings)
    model, rankings = observe_model(project, settings.model, lineage.file_hashes), rankings_of(project)
    sources = (*SOURCES, Embeddings, UseVectors, PeriodStyles)
    try:
        scan = lineage.published(*sources, *rankings)
    except SemchangeError:  # the senses need no verdict
        scan, rankings = lineage.published(*sources), []
    encoder = cache(lambda: open_encoder(scan, own, model.value))
    identity = [
        ENCODING_VERSION,
        own.language,
        settings.model and [model.hash, settings.model, encoder().describe()],
        [path.parent.name for table in needed for path in scan.paths[table]],
    ]
    samples, folder = sample(scan, own, words), project.data / CACHE
    vectors = [
        _cached(folder / f"{hash_value(identity, each.drop('is_control').rows())}.parquet", each, encoder)
        for each in samples.partition_by("word")
    ]
    with suppress(OSError):  # another command may be at it too
        for path in sorted(folder.glob("*.parquet"), key=lambda path: path.stat().st_mtime)[:-MOST_CACHED]:
            path.unlink()
    scan = scan.with_rows(
        {UsageSamples: samples.lazy(), UsageVectors: pl.concat([UsageVectors.frame(), *vectors]).lazy()}
    )
    found = trace(scan, own, words, rankings, read_names(project.root / NAMES_FILE), encoder, warn)
    return scan.with_rows(
        {
            table: (
                found[table].select(table.polars_schema().names()) if table in found else table.frame()
            ).lazy()
            for table in FINDINGS
        }
    )


def look_up_lemma(
    lineage: Lineage, settings: UsageSettings, word: str, warn: Callable[[str], None]
) -> tuple[Scan, list[str]]:
    """From the built tables if they have the word, in whatever classes. Gives those entries too."""
    if built := built_usages(lineage):
        entries = built(UsageChange).select("word").collect()["word"].to_list()
        if own := entries_of(word, entries):
            for step in lineage.graph.steps:
                if step.stage == UsageChange.table_name() and (record := lineage.store.record(step)):
                    for message in record.cautions.values():
                        warn(message)
            return built, own
    scan = look_up(lineage, settings, [word], warn)
    return scan, scan(UsageChange).collect()["word"].to_list()


def _cached(path: Path, usages: pl.DataFrame, encoder: Callable[[], Encoder]) -> pl.DataFrame:
    with suppress(OSError, pl.exceptions.PolarsError):
        return pl.read_parquet(path, glob=False, hive_partitioning=False)
    vectors = embedded(encoder(), usages).cast(UsageVectors.polars_schema())
    with suppress(OSError), replacing(path) as staging:  # the project may be someone else's, and read-only
        vectors.write_parquet(staging)
    return vectors
