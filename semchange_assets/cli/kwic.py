"""`semchange kwic`: a concordance."""

import polars as pl

from semchange_assets.cli.quoting import printed_forms
from semchange_assets.cli.results import print_result
from semchange_assets.cli.running import require_bins
from semchange_assets.cli.terminal import console
from semchange_assets.constructions.attestations import Search, find_attestations
from semchange_assets.constructions.query import Pattern
from semchange_assets.pipeline.lineage import Lineage
from semchange_assets.pipeline.queries import understand
from semchange_assets.project.folder import Project
from semchange_assets.warehouse.catalog import connect
from semchange_assets.warehouse.tables.constructions import FoundHits
from semchange_assets.warehouse.tables.corpus import CleanedCorpus, Documents, TaggedTokens
from semchange_assets.warehouse.token_batches import token_batches

SOURCE_CHARACTERS = 22
WIDEST_CONTEXT = 60


def print_concordance(
    project: Project, written: str, bins: tuple[str, ...], limit: int | None, style: str
) -> None:
    sought, messages = understand(project, written), console(stderr=True)
    for remark in sought.remarks:
        messages.print(remark)
    hits = concordance(project, sought.pattern, bins)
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


def concordance(project: Project, pattern: Pattern, bins: tuple[str, ...] = ()) -> pl.DataFrame:
    lineage = Lineage(project)
    search = Search(queries=[pattern])
    require_bins(lineage.graph, bins)
    files = lineage.published(Documents, CleanedCorpus, TaggedTokens, bins=bins)
    hits: list[dict[str, object]] = []
    for tokens in (batch for path in files.paths[TaggedTokens] for batch in token_batches(path)):
        own = pl.col("doc_id").is_in(tokens["doc_id"].unique().implode())
        hits += find_attestations(tokens, files(CleanedCorpus).filter(own), search)
    texts = files(Documents).filter("studied").collect()
    dated = FoundHits.frame(hits).join(texts, on="doc_id").sort("year", "doc_id", "position")
    return dated.select(
        "year", "author", "title", "doc_id", "left_context", "match", "right_context", "collocate"
    )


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
