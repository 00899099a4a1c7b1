"""A sense's share of each bin."""

import polars as pl

Z = 1.959964


def share_by_bin(uses: pl.DataFrame) -> pl.DataFrame:
    """With a row for every sense in every bin where the word occurs.

    The interval is Wilson's, as if an author's uses were one: Kish's effective number of authors.
    """
    bins = (
        uses.group_by("word", "bin", "voice")
        .len()
        .group_by("word", "bin")
        .agg(
            all_uses=pl.sum("len"),
            authors=pl.len(),
            effective=pl.sum("len") ** 2 / (pl.col("len") ** 2).sum(),
        )
    )
    share, pull = pl.col("uses") / pl.col("all_uses"), Z**2 / pl.col("effective")
    middle, reach = share + pull / 2, (pull * share * (1 - share) + pull**2 / 4).sqrt()
    return (
        uses.select("word", "sense")
        .unique()
        .join(bins, on="word")
        .join(uses.group_by("word", "sense", "bin").len("uses"), on=["word", "sense", "bin"], how="left")
        .fill_null(0)
        .with_columns(
            share=share,
            lower=((middle - reach) / (1 + pull)).clip(0, share),
            upper=((middle + reach) / (1 + pull)).clip(share, 1),
        )
        .sort("word", "sense", "bin")
    )
