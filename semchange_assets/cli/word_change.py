"""The ranking and the usages, in the terminal."""

from collections.abc import Iterator

import polars as pl
from rich.console import RenderableType

from semchange_assets.cli.quoting import quoted
from semchange_assets.cli.terminal import grid, heading, plain
from semchange_assets.pipeline.lineage import Lineage
from semchange_assets.pipeline.stages.discovery import RANKING
from semchange_assets.pipeline.stages.usages import FINDINGS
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
from semchange_assets.report.lines import dated, quote_tokens, spread_over_time
from semchange_assets.warehouse.table import Scan
from semchange_assets.warehouse.tables.corpus import CleanedCorpus, Documents, TaggedTokens
from semchange_assets.warehouse.tables.discovery import (
    UnrankedWords,
    WordChange,
    WordChangeByBin,
    WordChangeExamples,
)
from semchange_assets.warehouse.tables.usages import UsageChange, UsageSenses, UsageSenseShares

TOP, EXAMPLES = 15, 3
_TEXTS = (Documents, CleanedCorpus, TaggedTokens)


def top_of_ranking(lineage: Lineage) -> Iterator[RenderableType]:
    scan = lineage.published(WordChange)
    yield heading(count_verdicts(scan))
    rows = scan(WordChange).sort("rank").head(TOP).collect()
    if len(rows):
        neighbours = pl.col("neighbours_before", "neighbours_after").list.head(NAMED).list.join(", ")
        yield grid(
            ["word", "score", "verdict", "at", "nearest before", "nearest after"],
            rows.select("word", pl.col("score").round(1), "verdict", "change_bin", neighbours).rows(),
        )
        yield "\n`semchange word` shows a word's sentences before and after."


def place_in_ranking(lineage: Lineage, word: str) -> Iterator[RenderableType]:
    scan = lineage.published(*RANKING, *_TEXTS)
    own = scan(WordChange).filter(word=word).collect()
    if own.is_empty():
        reasons = scan(UnrankedWords).filter(word=word).collect()["reason"]
        yield heading("Ranking")
        reason = next(
            iter(reasons), "it is a name, too rare (see `min_uses`), or not a single word of letters"
        )
        yield plain(f"{word} is not ranked: {reason}.")
        return
    row = own.row(0, named=True)
    yield heading(f"Rank {row['rank']:,} of {scan(WordChange).select(pl.len()).collect().item():,} by change")
    yield plain(state_word_change(row))
    yield plain(
        f"It moves away from {', '.join(row['away_from'][:NAMED])}, and towards "
        f"{', '.join(row['towards'][:NAMED])}.\n"
    )
    by_bin = scan(WordChangeByBin).filter(word=word).sort("years").collect()
    yield grid(
        ["years", "uses read", "authors", "score of a change here"],
        by_bin.select("years", "uses_read", "authors", pl.col("score").round(1)).rows(),
    )
    examples = quote_tokens(scan, dated(scan, scan(WordChangeExamples).filter(word=word))).sort(
        "year", "doc_id"
    )
    for side in ("before", "after"):
        yield f"\n{side.capitalize()}:"
        yield from map(quoted, examples.filter(side=side).iter_rows(named=True))
    yield f"\n{RANKING_CAVEAT}"


def usages_of(lineage: Lineage, lemma: str | None = None) -> Iterator[RenderableType]:
    """Of one lemma, with sentences, or of every word in the settings."""
    scan = lineage.published(*FINDINGS, *_TEXTS)
    changes = scan(UsageChange).collect().to_dicts()
    chosen = [row for row in changes if lemma in (None, row["word"].partition("/")[0])]
    for row in chosen:
        yield heading(f"Usages of {row['word']}")
        yield plain(state_usage_change(row))
        if row["uses"]:
            yield from _senses(scan, row["word"], with_sentences=bool(lemma))
    yield (
        f"\n{USAGE_CAVEAT}" if chosen else plain(f"\nFor its usages, add {lemma} to `words` under [usages].")
    )


def _senses(scan: Scan, word: str, with_sentences: bool) -> Iterator[RenderableType]:
    senses = scan(UsageSenses).filter(word=word).sort("sense").collect()
    if with_sentences:
        typical = dated(scan, typical_usages(scan).filter(word=word))
        examples = quote_tokens(scan, spread_over_time(typical, ["sense"], EXAMPLES))
    for sense in senses.iter_rows(named=True):
        yield plain(f"Sense {name_sense(sense)} ({sense['uses']:,} uses)")
        if with_sentences:
            yield from map(quoted, examples.filter(sense=sense["sense"]).iter_rows(named=True))
    shares = scan(UsageSenseShares).filter(word=word).sort("bin", "sense").collect()
    yield ""
    yield grid(
        ["bin", "uses", *(f"sense {number}" for number in senses["sense"])],
        [
            [own["bin"][0], own["uses"].sum(), *(f"{share:.0%}" for share in own["share"])]
            for own in shares.partition_by("bin")
        ],
    )
