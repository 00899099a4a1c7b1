"""The ranking in the terminal."""

from collections.abc import Iterator
from typing import Any

import polars as pl
from rich.console import RenderableType

from semchange_assets.analyses.ranking.tables import (
    UnrankedWords,
    WordChange,
    WordChangeByBin,
    WordChangeExamples,
)
from semchange_assets.analyses.ranking.wording import (
    NAMED,
    RANKING_CAVEAT,
    count_verdicts,
    labelled,
    state_word_change,
)
from semchange_assets.engine.scan import Scan
from semchange_assets.foundation.quoting import dated, quote_tokens
from semchange_assets.report.terminal import grid, heading, plain, quoted

TOP = 15


def top_of_ranking(scan: Scan) -> Iterator[RenderableType]:
    yield heading(count_verdicts(scan))
    rows = labelled(scan).head(TOP).collect()
    if len(rows):
        neighbours = pl.col("neighbours_before", "neighbours_after").list.head(NAMED).list.join(", ")
        yield grid(
            ["word", "score", "verdict", "of", "at", "nearest before", "nearest after"],
            rows.select(
                "label", pl.col("score").round(1), "verdict", "kind", "change_bin", neighbours
            ).rows(),
        )
        yield "\n`semchange word` shows a word's sentences before and after."


def place_in_ranking(scan: Scan, word: str) -> Iterator[RenderableType]:
    own = labelled(scan).filter(word=word).collect()
    if own.is_empty():
        reasons = scan(UnrankedWords).filter(word=word).collect()["reason"]
        yield heading("Ranking")
        reason = next(
            iter(reasons), "it is a name, too rare (see `min_uses`), or not a single word of letters"
        )
        yield plain(f"{word} is not ranked: {reason}.")
        return
    for row in own.iter_rows(named=True):
        yield from _one_class(scan, row)
    yield f"\n{RANKING_CAVEAT}"


def _one_class(scan: Scan, row: dict[str, Any]) -> Iterator[RenderableType]:
    own, total = {"word": row["word"], "pos": row["pos"]}, scan(WordChange).select(pl.len()).collect().item()
    yield heading(f"As {row['pos']}: rank {row['rank']:,} of {total:,} by change")
    yield plain(state_word_change(row))
    yield plain(
        f"It moves away from {', '.join(row['away_from'][:NAMED])}, and towards "
        f"{', '.join(row['towards'][:NAMED])}.\n"
    )
    by_bin = scan(WordChangeByBin).filter(**own).sort("years").collect()
    yield grid(
        ["years", "uses read", "authors", "score of a change here"],
        by_bin.select("years", "uses_read", "authors", pl.col("score").round(1)).rows(),
    )
    examples = quote_tokens(scan, dated(scan, scan(WordChangeExamples).filter(**own))).sort("year", "doc_id")
    for side in ("before", "after"):
        yield f"\n{side.capitalize()}:"
        yield from map(quoted, examples.filter(side=side).iter_rows(named=True))
