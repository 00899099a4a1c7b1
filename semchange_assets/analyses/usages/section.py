"""The report's section on usages."""

import re
from collections.abc import Collection

import polars as pl

from semchange_assets.analyses.usages.tables import UsageChange, UsageSenses, UsageSenseShares
from semchange_assets.analyses.usages.wording import (
    USAGE_CAVEAT,
    name_sense,
    state_usage_change,
    typical_usages,
)
from semchange_assets.engine.scan import Scan
from semchange_assets.foundation.quoting import dated, quote_tokens
from semchange_assets.report.charts import heat_map
from semchange_assets.report.lines import spread_over_time, withhold
from semchange_assets.report.parts import Figure, Section
from semchange_assets.report.verdicts import word_headline

LINES_OF_A_SENSE = 16


def sense_shares(scan: Scan) -> list[Figure]:
    figures = []
    for number, senses in enumerate(scan(UsageSenses).collect().partition_by("word"), start=1):
        word = senses["word"][0]
        labels = senses.select(
            "sense", label=pl.Series([name_sense(row) for row in senses.iter_rows(named=True)])
        )
        shares = (
            scan(UsageSenseShares).filter(word=word).collect().join(labels, on="sense").sort("sense", "bin")
        )
        figures.append(
            Figure(
                f"usages-{number}-{re.sub(r'[^a-z0-9]+', '-', word.lower())}",
                word,
                "A row is a cluster of usages, named by the words that set it apart.",
                heat_map("label", "share of the bin's sample"),
                shares.select("label", "bin", "uses", "share", key=_sense_key()),
            )
        )
    return figures


def _sense_key() -> pl.Expr:
    return pl.format("{}, sense {}", "word", "sense")


def usage_section(scan: Scan, unquoted: Collection[str]) -> Section:
    changes, figures = scan(UsageChange).collect().to_dicts(), sense_shares(scan)
    section = Section(
        "usages",
        "Usages",
        hint="Click a row to read its sentences."
        if figures
        else "There is too little text to draw anything.",
        headlines=[word_headline(row, state_usage_change(row), False) for row in changes],
        caveat=USAGE_CAVEAT,
    )
    usages = dated(scan, typical_usages(scan)).with_columns(key=_sense_key())
    chosen = spread_over_time(usages, ["key"], LINES_OF_A_SENSE).select("key", "doc_id", "year", "position")
    section.lines = section.sources.lines(withhold(quote_tokens(scan, chosen), unquoted), "key")
    return section.add(figures)
