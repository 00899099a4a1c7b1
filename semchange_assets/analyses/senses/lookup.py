"""The senses of any words, whether or not the settings track them."""

from collections.abc import Collection

import polars as pl

from semchange_assets.analyses.senses.stages.histories import TRACKED, sources, track_words
from semchange_assets.engine.lineage import Lineage
from semchange_assets.engine.table import Scan, Table
from semchange_assets.foundation.tables.corpus import CleanedCorpus
from semchange_assets.project.errors import SettingsError


def look_up_senses(lineage: Lineage, words: Collection[str]) -> Scan:
    """The sense tables for these words alone, and the tables that lead back to their sentences."""
    settings = getattr(lineage.project.settings, "senses", None)
    if not settings:
        raise SettingsError(
            "Senses are not tracked. Add a line [senses] to semchange.toml, and use `semchange run`."
        )
    if settings.words and not set(words) <= set(settings.words):
        return track_words(settings, lineage.published(CleanedCorpus, *sources(settings)), words)
    return of_words(lineage.published(CleanedCorpus, *sources(settings), *TRACKED), words)


def of_words(whole: Scan, words: Collection[str]) -> Scan:
    def scan(table: type[Table]) -> pl.LazyFrame:
        return whole(table).filter(pl.col("word").is_in(list(words))) if table in TRACKED else whole(table)

    return scan
