"""`semchange kwic` and `semchange count`."""

from collections.abc import Sequence

import polars as pl

from semchange_assets.analysis import Lineage, Project
from semchange_assets.cli.results import print_frame
from semchange_assets.foundation.questions import REACH, Found, Scope
from semchange_assets.report.terminal import console, printed_forms

SOURCE_CHARACTERS = 22
WIDEST_CONTEXT = 60
TABLE_LINES = 40


def find(project: Project, written: str, scope: Scope) -> Found:
    found = Found(Lineage(project), written, scope)
    for remark in found.remarks:
        console(stderr=True).print(remark)
    return found


def print_concordance(
    found: Found, style: str, sort: str, limit: int | None, sample: int | None, context: int | None, seed: int
) -> None:
    # Spread over the whole order, since the first lines alone would show one period.
    most = limit or (TABLE_LINES if style == "table" and not sample else None)
    shown = found.lines(sort=sort, most=most, sample=sample, reach=context or REACH, seed=seed)
    _print_lines(shown, context) if style == "table" else print_frame(shown, style)
    how = (
        "evenly spread (--limit)"
        if len(shown) < (sample or len(found))
        else f"drawn at random with the seed {seed}"
    )
    _sum_up(found, f"; {len(shown):,} shown, {how}" if len(shown) < len(found) else "")


def print_counts(found: Found, by: Sequence[str], classes: Sequence[str], style: str) -> None:
    print_frame(found.counts(by, classes), style)
    _sum_up(found)


def _sum_up(found: Found, shown: str = "") -> None:
    console(stderr=True).print(f"{len(found):,} hits{shown}.")
    if len(found):
        console(stderr=True).print(printed_forms(found.printed_forms()))


def _print_lines(hits: pl.DataFrame, context: int | None) -> None:
    out = console()
    middle = min(30, max(map(len, hits["match"]), default=0))
    side = context or min(WIDEST_CONTEXT, max(10, (out.width - SOURCE_CHARACTERS - middle - 10) // 2))
    for hit in hits.iter_rows(named=True):
        source = (hit["author"] or hit["title"] or hit["doc_id"])[:SOURCE_CHARACTERS]
        left, right = hit["left_context"][-side:], hit["right_context"][:side]
        out.print(
            f"{hit['year']} {source:<{SOURCE_CHARACTERS}} {left:>{side}}  {hit['match']:<{middle}}  {right}",
            soft_wrap=True,
        )
