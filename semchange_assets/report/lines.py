"""Concordance lines: the way back from a result to dated sentences."""

from collections.abc import Collection, Sequence

import polars as pl

from semchange_assets.warehouse.table import Scan
from semchange_assets.warehouse.tables.corpus import CleanedCorpus, Documents, TaggedTokens
from semchange_assets.warehouse.tables.senses import Coordinations

CONTEXT = 70  # characters on each side
TITLE = 120  # characters; an early title can fill a page
QUOTED = ("left_context", "match", "right_context")


def spread_over_time(rows: pl.DataFrame, by: Sequence[str], most: int) -> pl.DataFrame:
    """At most so many of each group, evenly spaced from its earliest to its latest."""
    place, last = pl.int_range(pl.len()).over(by), pl.len().over(by).cast(pl.Int64) - 1
    step = place * (most - 1) // last.clip(1)
    is_chosen = (place == 0) | (step != (place - 1) * (most - 1) // last.clip(1))
    return rows.sort("year", "doc_id", "position").filter(is_chosen)


def quote_terms(scan: Scan, uses: pl.DataFrame) -> pl.DataFrame:
    """Adds a line to each use of a listed term, which `doc_id` and `position` name."""
    key = ["doc_id", "position"]
    places = scan(Coordinations).select(*key, "passage", "char_start", "char_end")
    found = places.join(uses.lazy().select(key).unique(), on=key).collect(engine="streaming")
    return quote(scan, uses.join(found, on=key, maintain_order="left"))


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


def quote(scan: Scan, uses: pl.DataFrame) -> pl.DataFrame:
    """Adds the contexts, author, title and corpus to rows with `doc_id`, `passage` and character offsets."""
    key = ["doc_id", "passage", "char_start", "char_end"]
    text, start, end = pl.col("text"), pl.col("char_start"), pl.col("char_end")
    left = text.str.slice((start - CONTEXT).clip(0), start.clip(0, CONTEXT))
    right = text.str.slice(end, CONTEXT)
    lines = (
        scan(CleanedCorpus)
        .filter(pl.col("doc_id").is_in(uses["doc_id"].unique().implode()))
        .select("doc_id", "passage", "text")
        .join(uses.lazy().select(key).unique(), on=key[:2], build_side="force_right")
        .select(
            *key,
            left_context=pl.when(start > CONTEXT).then(left.str.replace(r"^\S*", "…")).otherwise(left),
            match=text.str.slice(start, end - start),
            right_context=pl.when(text.str.len_chars() > end + CONTEXT)
            .then(right.str.replace(r"\S*$", "…"))
            .otherwise(right),
        )
        .collect(engine="streaming")
    )
    texts = (
        scan(Documents).select("doc_id", "author", "corpus", title=pl.coalesce("title", "doc_id")).collect()
    )
    return uses.join(lines, on=key, maintain_order="left").join(texts, on="doc_id", maintain_order="left")


def withhold(lines: pl.DataFrame, corpora: Collection[str]) -> pl.DataFrame:
    """The lines of corpora that may not be quoted keep their source, and lose their words."""
    return lines.with_columns(
        pl.when(~pl.col("corpus").is_in(list(corpora))).then(pl.col(*QUOTED)).name.keep()
    )


class Sources:
    """The texts that the report's lines come from, each stored once."""

    def __init__(self) -> None:
        self.numbers: dict[tuple[int, str | None, str], int] = {}

    def lines(self, rows: pl.DataFrame, key: str) -> dict[str, list[list[object]]]:
        """By key, and for each line its source's number, then its words if it has them."""
        lines: dict[str, list[list[object]]] = {}
        described = rows.select(
            key, "year", "author", pl.coalesce("title", "doc_id").str.slice(0, TITLE), *QUOTED
        )
        for name, year, author, title, *words in described.iter_rows():
            number = self.numbers.setdefault((year, author, title), len(self.numbers))
            lines.setdefault(name, []).append([number, *words] if words[1] else [number])
        return lines
