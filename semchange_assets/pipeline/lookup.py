"""The senses of any words, whether or not the settings track them."""

from collections.abc import Collection

import polars as pl

from semchange_assets.pipeline.lineage import Lineage
from semchange_assets.pipeline.stages.sense_histories import TRACKED, sources, track_words
from semchange_assets.project.errors import SettingsError
from semchange_assets.warehouse.table import Scan, Table
from semchange_assets.warehouse.tables.corpus import CleanedCorpus


def look_up_senses(lineage: Lineage, words: Collection[str]) -> Scan:
    """The sense tables for these words alone, and the tables that lead back to their sentences."""
    settings = lineage.project.settings.senses
    if not settings:
        raise SettingsError(
            "Senses are not tracked. Add a line [senses] to semchange.toml, and use `semchange run`."
        )
    if settings.words and not set(words) <= set(settings.words):
        return track_words(settings, lineage.published(CleanedCorpus, *sources(settings)), words)
    files = lineage.published(CleanedCorpus, *sources(settings), *TRACKED)

    def scan(table: type[Table]) -> pl.LazyFrame:
        return files(table).filter(pl.col("word").is_in(list(words))) if table in TRACKED else files(table)

    return scan
