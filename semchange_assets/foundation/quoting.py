"""The way back from a result to dated sentences."""

import polars as pl

from semchange_assets.engine.scan import Scan
from semchange_assets.foundation.stored_index import open_indexes, with_passages
from semchange_assets.foundation.tables.corpus import Documents, TaggedTokens
from semchange_assets.search.lines import cut_lines, whole_words

CONTEXT = 70  # characters on each side


def dated(scan: Scan, uses: pl.LazyFrame) -> pl.DataFrame:
    """Adds the text's `year` and `bin`."""
    return uses.join(
        scan(Documents).select("doc_id", "year", "bin"), on="doc_id", maintain_order="left"
    ).collect()


def quote_tokens(scan: Scan, uses: pl.DataFrame) -> pl.DataFrame:
    """Adds a line to each token, which `doc_id` and `position` name."""
    key = ["doc_id", "position"]
    wanted = uses.select(key).unique()
    places = [index.locate(index.rows_of(wanted)["row"].to_numpy()) for index in open_indexes(scan).values()]
    none = TaggedTokens.frame().select(*key, "passage", "char_start", "char_end")
    return quote(scan, uses.join(pl.concat([none, *places]), on=key, maintain_order="left"))


def quote(scan: Scan, uses: pl.DataFrame) -> pl.DataFrame:
    """Adds the contexts, author, title and corpus to rows with `doc_id`, `passage` and character offsets."""
    lines = with_passages(scan, uses).with_columns(cut_lines(CONTEXT)).with_columns(whole_words(CONTEXT))
    texts = (
        scan(Documents).select("doc_id", "author", "corpus", title=pl.coalesce("title", "doc_id")).collect()
    )
    return lines.drop("text").join(texts, on="doc_id", maintain_order="left")
