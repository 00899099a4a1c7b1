"""`semchange kwic`: a concordance."""

import polars as pl

from semchange_assets.cli.results import print_result
from semchange_assets.engine.catalog import connect
from semchange_assets.engine.lineage import Lineage
from semchange_assets.foundation.questions import concordance
from semchange_assets.foundation.tagger_choice import tagger_choice
from semchange_assets.project.folder import Project
from semchange_assets.report.terminal import console, printed_forms
from semchange_assets.search.meaning import understand

SOURCE_CHARACTERS = 22
WIDEST_CONTEXT = 60


def print_concordance(
    project: Project, written: str, bins: tuple[str, ...], limit: int | None, style: str
) -> None:
    sought, messages = understand(tagger_choice(project), written), console(stderr=True)
    for remark in sought.remarks:
        messages.print(remark)
    hits = concordance(Lineage(project), sought.pattern, bins)
    # Spread over the whole time, since the first lines alone would show one period.
    limit = limit or (40 if style == "table" else len(hits))
    shown = hits[[row * len(hits) // limit for row in range(limit)]] if len(hits) > limit else hits
    if style == "table":
        _print_lines(shown)
    else:
        with connect() as connection:
            print_result(connection.register("shown", shown.to_arrow()).execute("from shown"), style)
    spread = f"; {len(shown):,} shown, evenly spread (--limit)" if len(shown) < len(hits) else ""
    messages.print(f"{len(hits):,} hits{spread}.")
    if len(hits):
        messages.print(printed_forms(hits["match"]))


def _print_lines(hits: pl.DataFrame) -> None:
    out = console()
    middle = min(30, max(map(len, hits["match"]), default=0))
    side = min(WIDEST_CONTEXT, max(10, (out.width - SOURCE_CHARACTERS - middle - 10) // 2))
    for hit in hits.iter_rows(named=True):
        source = (hit["author"] or hit["title"] or hit["doc_id"])[:SOURCE_CHARACTERS]
        left, right = hit["left_context"][-side:], hit["right_context"][:side]
        out.print(
            f"{hit['year']} {source:<{SOURCE_CHARACTERS}} {left:>{side}}  {hit['match']:<{middle}}  {right}",
            soft_wrap=True,
        )
