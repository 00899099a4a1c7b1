"""The report's sections on the ranking and on usages."""

import re
from typing import Any, NamedTuple

import altair as alt
import polars as pl

from semchange_assets.project.settings import Settings
from semchange_assets.report.discovery import (
    NAMED,
    RANKING_CAVEAT,
    USAGE_CAVEAT,
    count_verdicts,
    name_sense,
    state_usage_change,
    state_word_change,
    typical_usages,
)
from semchange_assets.report.lines import Sources, dated, quote_tokens, spread_over_time, withhold
from semchange_assets.report.parts import ACCENT, BAND, INK, ROWS, SHADES, Figure, Listing, Section, heat_map
from semchange_assets.warehouse.table import Scan
from semchange_assets.warehouse.tables.discovery import (
    VERDICTS,
    UnrankedWords,
    WordChange,
    WordChangeExamples,
)
from semchange_assets.warehouse.tables.usages import UsageChange, UsageSenses, UsageSenseShares

LISTED, DRAWN, HEADLINES = 200, 25, 5
LINES_OF_A_SENSE = 16


class Headline(NamedTuple):
    word: str
    verdict: str
    sentence: str
    key: str | None  # of its lines


class Summary(NamedTuple):
    anchor: str
    title: str
    remark: str
    headlines: list[Headline]
    caveat: str


def top_words(ranked: pl.DataFrame) -> Figure:
    rows = ranked.sort("rank").head(DRAWN).select("word", "score", "verdict", "change_bin", key="word")
    present = [verdict for verdict in VERDICTS if verdict in rows["verdict"]]
    shades = dict(zip(VERDICTS, [ACCENT, SHADES[1], BAND, SHADES[3]], strict=True))
    chart = (
        alt.Chart(ROWS, width=380, height=alt.Step(16))
        .mark_bar(stroke=INK, strokeWidth=0.4, cursor="pointer")
        .encode(
            x=alt.X("score:Q", title="times as far as with shuffled dates"),
            y=alt.Y("word:N", sort=None, title=None),
            color=alt.Color(
                "verdict:N",
                title=None,
                scale=alt.Scale(domain=present, range=[shades[each] for each in present]),
                legend=alt.Legend(labelExpr="replace(datum.label, /_/g, ' ')"),
            ),
            tooltip=["word:N", "change_bin:O", alt.Tooltip("score:Q", format=".2f")],
        )
    )
    caption = "A word marked genre changed beyond chance, but not demonstrably within genres."
    return Figure("word-change", "The words that moved most", caption, chart, rows)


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


class DiscoveryReport:
    def __init__(self, scan: Scan, settings: Settings) -> None:
        self.scan, self.settings = scan, settings
        chosen = [
            word.partition("/")[0]
            for own in (settings.senses, settings.usages)
            for word in (own and own.words) or []
        ]
        is_shown = (pl.col("rank") <= LISTED) | pl.col("word").is_in(chosen)
        self.ranked = scan(WordChange).filter(is_shown).sort("rank").collect()

    def summaries(self) -> list[Summary]:
        summaries = []
        if self.settings.discovery:
            # Not the merely highest: where nothing changed, some word still comes first.
            leading = self.ranked.filter(pl.col("verdict") != "no_evidence").head(HEADLINES)
            headlines = [
                Headline(row["word"], row["verdict"], state_word_change(row), row["word"])
                for row in leading.iter_rows(named=True)
            ]
            summaries.append(
                Summary("ranking", "Ranking", count_verdicts(self.scan), headlines, RANKING_CAVEAT)
            )
        if self.settings.usages:
            headlines = [
                Headline(row["word"], row["verdict"], state_usage_change(row), None)
                for row in self.scan(UsageChange).collect().iter_rows(named=True)
            ]
            summaries.append(Summary("usages", "Usages", "", headlines, USAGE_CAVEAT))
        return summaries

    def sections(self) -> list[Section]:
        sections = []
        if self.settings.discovery:
            hint = "Click a word to read its sentences. The command “semchange word” shows any other word."
            ranking = Section("ranking", "Which words changed", name="Ranking", hint=hint)
            sections.append(ranking.add([top_words(self.ranked), self._listing(), self._respelt()]))
        if self.settings.usages:
            usages = Section("usages", "Usages", name="Usages", hint="Click a row to read its sentences.")
            sections.append(usages.add(sense_shares(self.scan)))
        return sections

    def _listing(self) -> Listing:
        rows = self.ranked.select(
            "word",
            "rank",
            "score",
            pl.col("verdict").str.replace_all("_", " "),
            "p_adjusted",
            "change_bin",
            pl.col("neighbours_before", "neighbours_after").list.head(NAMED).list.join(", "),
        )
        headings = ["word", "rank", "score", "verdict", "adjusted p", "at", "nearest before", "nearest after"]
        return Listing("The top of the ranking", headings, rows.rows(), has_lines=True)

    def _respelt(self) -> Listing:
        rows = (
            self.scan(UnrankedWords)
            .filter(kind="spelling")
            .sort("score", descending=True)
            .select("word", "uses", "score", "reason")
            .collect()
        )
        return Listing("Set aside as changes of spelling", ["word", "uses", "score", "why"], rows.rows())

    def evidence(self, sources: Sources) -> dict[str, Any]:
        examples = self.scan(WordChangeExamples).filter(pl.col("word").is_in(self.ranked["word"].implode()))
        usages = dated(self.scan, typical_usages(self.scan)).with_columns(key=_sense_key())
        uses = [
            dated(self.scan, examples).with_columns(key="word"),
            spread_over_time(usages, ["key"], LINES_OF_A_SENSE),
        ]
        together = pl.concat(each.select("key", "doc_id", "year", "bin", "position") for each in uses)
        if together.is_empty():
            return {}
        return sources.lines(
            withhold(quote_tokens(self.scan, together), self.settings.unquoted_corpora()), "key"
        )
