"""Turn lists into the edges of a co-occurrence graph, counted by year and text."""

import polars as pl

EDGES_SCHEMA = pl.Schema(
    {"year": pl.Int32, "doc_id": pl.String, "first": pl.String, "second": pl.String, "count": pl.Int32}
)

# A list of ten is joined in full, while an inventory of n terms gives about 9n edges and not n²/2.
REACH = 9


def count_edges(lists: pl.DataFrame) -> pl.DataFrame:
    """For each text and pair of terms, the number of lists that hold them within `REACH` terms.

    A term that is repeated in a list counts once, at its first place.
    """
    if lists.is_empty():
        return pl.DataFrame(schema=EDGES_SCHEMA)
    terms = (
        lists.sort("doc_id", "list_start", "position")
        .unique(["doc_id", "list_start", "term"], keep="first", maintain_order=True)
        .select("year", "doc_id", "term", list=pl.struct("doc_id", "list_start").rle_id())
    )
    return (
        pl.concat(_pairs_at(terms, distance) for distance in range(1, REACH + 1))
        .group_by("year", "doc_id", "first", "second")
        .len("count")
        .sort("year", "doc_id", "first", "second")
        .cast(EDGES_SCHEMA)
    )


def _pairs_at(terms: pl.DataFrame, distance: int) -> pl.DataFrame:
    term, other = pl.col("term"), pl.col("other")
    return (
        terms.with_columns(other=term.shift(distance))
        .filter(pl.col("list") == pl.col("list").shift(distance))
        .select(
            "year",
            "doc_id",
            first=pl.when(term < other).then(term).otherwise(other),
            second=pl.when(term < other).then(other).otherwise(term),
        )
    )
