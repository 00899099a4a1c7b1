"""Who counts as one author, in every count, sample and test.

Anonymous texts from one fifth of a bin are one author. They may well be by one hand, and leaving out the
authors must not make a claim stronger.
"""

import polars as pl

PARTS_OF_A_BIN = 5
ASSUMED_BINS = 8  # for a frame that has years alone


def _author_id(bin: pl.Expr, place: pl.Expr, places: pl.Expr) -> pl.Expr:
    anonymous = pl.format("anonymous, {}, part {}", bin, place * PARTS_OF_A_BIN // places + 1)
    return pl.coalesce(pl.col("author").cast(pl.String), anonymous).alias("author_id")


_FIRST, _LAST = (pl.col("bin").str.slice(at, 4).cast(pl.Int32) for at in (0, 5))
AUTHOR_ID = _author_id(pl.col("bin"), pl.col("year") - _FIRST, _LAST - _FIRST + 1)


def with_author_ids(rows: pl.DataFrame, by: str | None = None) -> pl.DataFrame:
    """The same for a notebook's frame. Without bins, the groups `by` stand in; without years, the texts."""
    absent = (name for name in ("author", "doc_id") if name not in rows)
    known = rows.with_columns(**dict.fromkeys(absent, pl.lit(None, pl.String)))
    if "year" in rows and "bin" in rows and rows["bin"].cast(pl.String).str.contains(r"^\d{4}-\d{4}$").all():
        author_id = AUTHOR_ID
        known = known.cast({"bin": pl.String, "year": pl.Int64})
    else:
        order = pl.col("year") if "year" in rows else pl.col("doc_id").rank("dense").over(by or pl.lit(0))
        order = order.cast(pl.Int64).fill_null(0)
        assumed = (order - order.min()) * ASSUMED_BINS // (order.max() - order.min() + 1)
        known = known.with_columns(_order=order, _group=by or assumed)
        place = pl.col("_order") - pl.min("_order").over("_group")
        author_id = _author_id(pl.col("_group"), place, place.max().over("_group") + 1)
    return rows.with_columns(known.select(author_id))
