"""Shares with intervals that count authors."""

from collections.abc import Sequence

import polars as pl
from scipy.special import stdtrit

Z = 1.959964


def shares_with_intervals(
    rows: pl.DataFrame, category: str, by: Sequence[str], within: Sequence[str] = ()
) -> pl.DataFrame:
    """`hits`, `share`, `lower` and `upper` for every category in every group, and the group's `authors`.

    `rows` has `author_id`. Each value of `within` has categories of its own. The interval is Wilson's, on the
    number of hits that a jackknife over the authors finds independent (after Korn & Graubard 1998). That
    lies between all hits and Kish's effective number of authors, which holds if no author ever varies.
    If `rows` has `weight`, the share is weighted, and all hits count as Kish's (Σw)² / Σw².
    """
    group, size, total = [*within, *by], pl.col("size"), pl.sum("size")
    weight = pl.col("weight")
    rows = rows.with_columns(weight=weight / weight.min().over(group) if "weight" in rows else 1.0)
    authors = rows.group_by(*group, "author_id").agg(size=weight.sum(), squares=(weight**2).sum())
    categories = rows.select(*within, category).unique()
    every = authors.join(categories, on=within) if within else authors.join(categories, how="cross")
    key = [*group, "author_id", category]
    without_one = (pl.sum("own") - pl.col("own")) / (total - size)
    counted = (
        every.join(rows.group_by(key).agg(hits=pl.len(), own=weight.sum()), on=key, how="left")
        .with_columns(pl.col("own").fill_null(0), pl.col("hits").fill_null(0).cast(pl.Int64))
        .sort(key)
        .group_by(*group, category, maintain_order=True)
        .agg(
            hits=pl.sum("hits"),
            share=(pl.sum("own") / total).clip(0, 1),
            authors=pl.len(),
            all_hits=total**2 / pl.sum("squares"),
            kish=total**2 / (size**2).sum(),
            variance=((without_one - pl.sum("own") / total) ** 2).sum() * (pl.len() - 1) / pl.len(),
        )
    )
    share = pl.col("share")
    doubt = pl.lit(pl.Series((Z / stdtrit((counted["kish"].to_numpy() - 1).clip(0.1), 0.975)) ** 2))
    independent = (
        pl.when(pl.col("variance") > 0)
        .then((doubt * share * (1 - share) / pl.col("variance")).fill_nan(0))
        .otherwise(0)
    )
    pull = Z**2 / independent.clip("kish", "all_hits")
    middle, reach = share + pull / 2, (pull * share * (1 - share) + pull**2 / 4).sqrt()
    return counted.select(
        *group,
        category,
        "hits",
        "authors",
        share=share,
        lower=((middle - reach) / (1 + pull)).clip(0, share),
        upper=((middle + reach) / (1 + pull)).clip(share, 1),
    )
