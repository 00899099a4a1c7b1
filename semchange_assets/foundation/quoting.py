"""The way back from a result to dated sentences."""

import polars as pl

from semchange_assets.engine.table import Scan
from semchange_assets.foundation.tables.corpus import CleanedCorpus, Documents, TaggedTokens

CONTEXT = 70  # characters on each side


def dated(scan: Scan, uses: pl.LazyFrame) -> pl.DataFrame:
    """Adds the text's `year` and `bin`."""
    return uses.join(
        scan(Documents).select("doc_id", "year", "bin"), on="doc_id", maintain_order="left"
    ).collect()


def quote_tokens(scan: Scan, uses: pl.DataFrame) -> pl.DataFrame:
    """Adds a line to each token, which `doc_id` and `position` name."""
    key = ["doc_id", "position"]
    places = (
        scan(TaggedTokens)
        .filter(*(pl.col(name).is_in(uses[name].unique().implode()) for name in reversed(key)))
        .select(*key, "passage", "char_start", "char_end")
        .collect(engine="streaming")
    )
    return quote(scan, uses.join(places, on=key, maintain_order="left"))


def quote(scan: Scan, uses: pl.DataFrame, reach: int = CONTEXT) -> pl.DataFrame:
    """Adds the contexts, author, title and corpus to rows with `doc_id`, `passage` and character offsets."""
    key = ["doc_id", "passage", "char_start", "char_end"]
    text, start, end = pl.col("text"), pl.col("char_start"), pl.col("char_end")
    left = text.str.slice((start - reach).clip(0), start.clip(0, reach))
    right = text.str.slice(end, reach)
    lines = (
        scan(CleanedCorpus)
        .filter(pl.col("doc_id").is_in(uses["doc_id"].unique().implode()))
        .select("doc_id", "passage", "text")
        .join(uses.lazy().select(key).unique(), on=key[:2], build_side="force_right")
        .select(
            *key,
            left_context=pl.when(start > reach).then(left.str.replace(r"^\S*", "…")).otherwise(left),
            match=text.str.slice(start, end - start),
            right_context=pl.when(text.str.len_chars() > end + reach)
            .then(right.str.replace(r"\S*$", "…"))
            .otherwise(right),
        )
        .collect(engine="streaming")
    )
    texts = (
        scan(Documents).select("doc_id", "author", "corpus", title=pl.coalesce("title", "doc_id")).collect()
    )
    return uses.join(lines, on=key, maintain_order="left").join(texts, on="doc_id", maintain_order="left")
