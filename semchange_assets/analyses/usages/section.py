"""The report's section on usages."""

import re
from collections.abc import Collection
from typing import Any

import altair as alt
import polars as pl

from semchange_assets.analyses.usages.tables import UsageChange, UsageSenses, UsageSenseShares
from semchange_assets.analyses.usages.wording import (
    USAGE_CAVEAT,
    name_sense,
    notable_events,
    state_history,
    typical_usages,
)
from semchange_assets.engine.scan import Scan
from semchange_assets.foundation.quoting import dated, quote_tokens
from semchange_assets.report.charts import ACCENT, ROWS, SHADES, by_bin
from semchange_assets.report.lines import spread_over_time, withhold
from semchange_assets.report.parts import Figure, Section
from semchange_assets.report.verdicts import word_headline

LINES_OF_A_SENSE, HEADLINE_EVENTS = 16, 2


def _panels() -> Any:
    share = alt.Y(
        "share:Q", title=None, scale=alt.Scale(domain=[0, 1]), axis=alt.Axis(format=".0%", values=[0, 0.5, 1])
    )
    base = alt.Chart(width=380, height=56).encode(x=by_bin())
    hints = [
        "label:N",
        "bin:O",
        "authors:Q",
        *(alt.Tooltip(f"{name}:Q", format=".0%") for name in ("share", "lower", "upper")),
    ]
    header = alt.Header(labelOrient="top", labelAnchor="start", labelAngle=0, labelPadding=2, labelLimit=380)
    return alt.layer(
        base.mark_bar(color=ACCENT, cursor="pointer").encode(y=share, tooltip=hints),
        base.mark_rule(color=SHADES[-1], strokeWidth=1.5).encode(y="lower:Q", y2="upper:Q"),
        data=ROWS,
    ).facet(row=alt.Row("label:N", title=None, header=header), spacing=8)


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
                "Each sense's share of the sampled uses, with a 95% interval that counts authors.",
                _panels(),
                shares.select("label", "bin", "uses", "authors", "share", "lower", "upper", key=_sense_key()),
            )
        )
    return figures


def _sense_key() -> pl.Expr:
    return pl.format("{}, sense {}", "word", "sense")


def usage_section(scan: Scan, unquoted: Collection[str]) -> Section:
    changes, figures = scan(UsageChange).collect().to_dicts(), sense_shares(scan)
    events = notable_events(scan)
    section = Section(
        "usages",
        "Senses over time",
        hint="Click a bar to read its sentences."
        if figures
        else "There is too little text to draw anything.",
        headlines=[
            word_headline(row, " ".join(state_history(row, events)[:HEADLINE_EVENTS]), False)
            for row in changes
        ],
        caveat=USAGE_CAVEAT,
    )
    usages = dated(scan, typical_usages(scan)).with_columns(key=_sense_key())
    chosen = spread_over_time(usages, ["key"], LINES_OF_A_SENSE).select("key", "doc_id", "year", "position")
    section.lines = section.sources.lines(withhold(quote_tokens(scan, chosen), unquoted), "key")
    return section.add(figures)
