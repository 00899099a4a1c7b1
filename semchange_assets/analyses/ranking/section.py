"""The report's section on the ranking."""

from collections.abc import Collection, Sequence

import altair as alt
import polars as pl

from semchange_assets.analyses.ranking.tables import UnrankedWords, WordChangeExamples
from semchange_assets.analyses.ranking.wording import (
    NAMED,
    RANKING_CAVEAT,
    count_verdicts,
    labelled,
    lead_word_change,
    state_word_change,
)
from semchange_assets.engine.scan import Scan
from semchange_assets.foundation.quoting import dated, quote_tokens
from semchange_assets.inference.verdicts import (
    ADJUSTED_P,
    CHANGED,
    DRIFT,
    GENRE,
    NO_EVIDENCE,
    TOO_LITTLE_DATA,
    VERDICTS,
    label,
)
from semchange_assets.report.charts import ACCENT, BAND, INK, ROWS, SHADES
from semchange_assets.report.lines import withhold
from semchange_assets.report.parts import Figure, Listing, Section
from semchange_assets.report.verdicts import word_headline

LISTED, DRAWN, HEADLINES = 200, 25, 5


def top_words(ranked: pl.DataFrame) -> Figure:
    rows = ranked.sort("rank").head(DRAWN).select("word", "score", "verdict", "change_bin", key="word")
    shades = {
        CHANGED: ACCENT,
        GENRE: SHADES[1],
        NO_EVIDENCE: BAND,
        TOO_LITTLE_DATA: SHADES[3],
        DRIFT: SHADES[5],
    }
    present = [verdict for verdict in shades if verdict in rows["verdict"]]
    chart = (
        alt.Chart(ROWS, width=380, height=alt.Step(16))
        .mark_bar(stroke=INK, strokeWidth=0.4, cursor="pointer")
        .encode(
            x=alt.X("score:Q", title="standard deviations above stable words"),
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


def ranking_section(scan: Scan, named: Sequence[str], unquoted: Collection[str]) -> Section:
    is_shown = (pl.col("rank") <= LISTED) | pl.col("word").is_in(list(named))
    shown = labelled(scan).filter(is_shown).collect()
    ranked = shown.with_columns(word="label")
    # Not the merely highest: where nothing changed, some word still comes first.
    leading = ranked.filter(pl.col("verdict") != NO_EVIDENCE).head(HEADLINES)
    section = Section(
        "ranking",
        "Which words changed",
        hint="Click a word to read its sentences. The command “semchange word” shows any other word."
        if len(ranked)
        else "There is too little text to draw anything.",
        headlines=[word_headline(row, lead_word_change(row), True) for row in leading.to_dicts()],
        statistics=[word_headline(row, state_word_change(row), False) for row in leading.to_dicts()],
        terms={"nearest words": "Those used in the most similar contexts.", "adjusted p": ADJUSTED_P},
        summary="Ranking",
        remark=count_verdicts(scan),
        caveat=RANKING_CAVEAT,
        menu="Ranking",
    )
    examples = dated(
        scan,
        scan(WordChangeExamples)
        .join(shown.lazy().select("word", "pos", "label"), on=["word", "pos"], maintain_order="left")
        .with_columns(word="label"),
    )
    section.lines = section.sources.lines(withhold(quote_tokens(scan, examples), unquoted), "word")
    return section.add([top_words(ranked), _listing(ranked), _respelt(scan)])


def _listing(ranked: pl.DataFrame) -> Listing:
    rows = ranked.select(
        "word",
        "rank",
        "score",
        pl.col("verdict").replace({each: label(each) for each in VERDICTS}),
        "kind",
        "p_adjusted",
        "change_bin",
        pl.col("neighbours_before", "neighbours_after").list.head(NAMED).list.join(", "),
    )
    headings = [
        "word",
        "rank",
        "score",
        "verdict",
        "looks like",
        "adjusted p",
        "at",
        "nearest before",
        "nearest after",
    ]
    return Listing(
        "The top of the ranking", headings, rows.rows(), opens=[{"key": word} for word in rows["word"]]
    )


def _respelt(scan: Scan) -> Listing:
    rows = (
        scan(UnrankedWords)
        .filter(kind="spelling")
        .sort("score", descending=True)
        .select("word", "uses", "score", "reason")
    )
    return Listing(
        "Set aside as changes of spelling", ["word", "uses", "score", "why"], rows.collect().rows()
    )
