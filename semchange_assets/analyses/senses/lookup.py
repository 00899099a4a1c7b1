"""The senses of any words, whether or not the settings track them."""

from collections.abc import Collection

import polars as pl

from semchange_assets.analyses.senses.settings import SenseSettings
from semchange_assets.analyses.senses.stages.histories import TRACKED, sources, track_words
from semchange_assets.analysis import Lineage
from semchange_assets.engine.build import Declared
from semchange_assets.engine.scan import Scan
from semchange_assets.foundation.tables.corpus import CleanedCorpus
from semchange_assets.foundation.tables.index import TokenIndex


def look_up_senses(lineage: Lineage, own: SenseSettings, words: Collection[str]) -> Scan:
    """The sense tables for these words alone, and the tables that lead back to their sentences."""
    settings = Declared(own.model_dump())
    if settings.words and not set(words) <= set(settings.words):
        return track_words(settings, lineage.published(CleanedCorpus, TokenIndex, *sources(settings)), words)
    return of_words(lineage.published(CleanedCorpus, TokenIndex, *sources(settings), *TRACKED), words)


def of_words(whole: Scan, words: Collection[str]) -> Scan:
    return whole.with_rows(
        {table: whole(table).filter(pl.col("word").is_in(list(words))) for table in TRACKED}
    )
