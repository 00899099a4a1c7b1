"""The report's section on usages."""

import re
from collections.abc import Collection, Mapping
from typing import Any

import polars as pl

from semchange_assets.analyses.usages.tables import UsageChange, UsageSenses, UsageSenseShares, UsageSenseUses
from semchange_assets.analyses.usages.wording import (
    USAGE_CAVEAT,
    name_sense,
    notable_events,
    state_event,
    state_history,
)
from semchange_assets.engine.scan import Scan
from semchange_assets.foundation.quoting import dated, quote_tokens
from semchange_assets.inference.verdicts import (
    ADJUSTED_P,
)
from semchange_assets.report.charts import share_panels
from semchange_assets.report.lines import span_of, withhold
from semchange_assets.report.parts import Figure, Headline, Opens, Section
from semchange_assets.report.verdicts import word_headline

LINES_IN_A_BIN = 5  # of a sense
TERMS = {
    "sense": "A group of like uses, named by the words that set its contexts apart.",
    "confirmed": (
        "A rise or fall that shows in authors who had no part in proposing it, and exceeds ordinary words'."
    ),
    "adjusted p": ADJUSTED_P,
}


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
                "Each sense's share of the sampled uses, with a 95% interval that counts authors. A bar "
                "opens its most typical sentences.",
                share_panels(),
                shares.select("label", "bin", "uses", "authors", "share", "lower", "upper", key=_sense_key()),
            )
        )
    return figures


def _sense_key() -> pl.Expr:
    return pl.format("{}, sense {}", "word", "sense")


def _evidence(event: Mapping[str, Any], bins: pl.Series) -> Opens:
    """The sense's lines in the bins after its rise, or before its fall."""
    first, last = (bins.str.slice(at, 4).cast(pl.Int32) for at in (0, 5))
    has_risen = event["share_after"] > event["share_before"]
    own = bins.filter(last >= event["year"] if has_risen else first < event["year"])
    return {"key": f"{event['word']}, sense {event['sense']}", "bin": span_of(own)}


def usage_section(scan: Scan, unquoted: Collection[str], words: Collection[str] | None = None) -> Section:
    """Of these words, or of all."""
    if words is not None:
        tables = (UsageChange, UsageSenses, UsageSenseUses)
        scan = scan.with_rows(
            {table: scan(table).filter(pl.col("word").is_in(list(words))) for table in tables}
        )
    figures, events = {figure.title: figure for figure in sense_shares(scan)}, notable_events(scan)
    every = dated(scan, scan(UsageSenseUses)).with_columns(key=_sense_key())
    section = Section("usages", "Senses over time", caveat=USAGE_CAVEAT, terms=TERMS)
    for row in scan(UsageChange).collect().to_dicts():
        headline = word_headline(row, " ".join(state_history(row, events, is_brief=True)), has_lines=False)
        section.headlines.append(headline._replace(figure=figures.get(row["word"])))
        section.statistics += (
            Headline(state_event(event), word=row["word"], opens=_evidence(event, every["bin"].unique()))
            for event in events.filter(word=row["word"]).to_dicts()
        )
    # The most typical, but by bin, so that every bar has lines: a doubtful one should be seen to be so.
    is_shown = pl.col("typicality").rank("ordinal", descending=True).over("key", "bin") <= LINES_IN_A_BIN
    chosen = (
        every.sort("year", "doc_id", "position").filter(is_shown).select("key", "doc_id", "year", "position")
    )
    section.add_lines(withhold(quote_tokens(scan, chosen), unquoted), "key", every)
    return section
