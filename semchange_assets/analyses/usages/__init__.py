"""Senses from all of a word's uses. This function is for notebooks."""

import warnings
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import pandas as pd

    from semchange_assets.analysis import HasLineage


class WordSenses(NamedTuple):
    """As the tables `usage_senses`, `usage_sense_shares` and `usage_events`, and the uses with their
    contexts.
    """

    senses: "pd.DataFrame"
    shares: "pd.DataFrame"
    events: "pd.DataFrame"
    uses: "pd.DataFrame"


def word_senses(project: "HasLineage", word: str) -> WordSenses:
    """A word's senses over time, as `semchange word` finds them.

    Takes a built project and a lemma, perhaps with its class. Gives the senses, their shares by bin, their
    rises and falls, and the sampled uses.

    >>> word_senses(project, "rock/NOUN").events
    """
    import polars as pl

    from semchange_assets.analyses.usages import tables
    from semchange_assets.analyses.usages.lookup import look_up_lemma
    from semchange_assets.analyses.usages.settings import settings_of
    from semchange_assets.project.setting_types import word_and_class

    lineage = project.lineage()
    scan, entries = look_up_lemma(lineage, settings_of(lineage.project), word_and_class(word), warnings.warn)
    uses = scan(tables.UsageSenseUses).join(
        scan(tables.UsageSamples), on=["word", "doc_id", "position"], maintain_order="left"
    )
    found = [*map(scan, (tables.UsageSenses, tables.UsageSenseShares, tables.UsageEvents)), uses]
    return WordSenses(*(rows.filter(pl.col("word").is_in(entries)).collect().to_pandas() for rows in found))
