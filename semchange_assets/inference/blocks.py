"""Dealing dates out again. One author's words in one period, a block, always stay together."""

from math import lgamma, log

import numpy as np
import polars as pl

RUNS_IN_A_BIN = 5

_FIRST_YEAR, _LAST_YEAR = (pl.col("bin").str.slice(at, 4).cast(pl.Int32) for at in (0, 5))
_RUN = (pl.col("year") - _FIRST_YEAR) * RUNS_IN_A_BIN // (_LAST_YEAR - _FIRST_YEAR + 1)

# For counting and sampling, an anonymous text is an author. For a test it is not: those of a few years may
# well be by one hand, and leaving out the authors must not make a claim stronger.
WRITER = pl.coalesce("author", "doc_id").alias("voice")
VOICE = pl.coalesce("author", pl.format("anonymous, {}, part {}", "bin", _RUN + 1)).alias("voice")

# The first year of a range would date every change too early.
MIDDLE_YEAR = (pl.col("year") + pl.col("last_year")) // 2

FEWEST_BLOCKS = 5  # in each of two periods
FEWEST_ARRANGEMENTS = 1000
SIZE_FACTOR = 8
MOST_PERIODS = 16
MOST_GENRES = 24  # smaller ones count as unknown


def group_bins(rows: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Adds `period` to rows with `bin`, and gives each period's first `bin` and its `years`.

    A period is a bin that has rows, or several in turn if there are many: a year alone has too few uses.
    """
    bins = rows.select(pl.col("bin").unique().sort())
    bins = bins.with_columns(period=pl.int_range(pl.len()) // -(-max(1, len(bins)) // MOST_PERIODS))
    periods = bins.group_by("period", maintain_order=True).agg(
        pl.first("bin"), years=pl.first("bin").str.head(5) + pl.last("bin").str.tail(4)
    )
    return rows.join(bins, on="bin", maintain_order="left"), periods


def make_blocks(rows: pl.DataFrame, size: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    """From rows with `period`, `voice` and `genre`: the same with `block`, and a row for each block."""
    rows = rows.with_columns(block=pl.struct("period", "voice").rank("dense").cast(pl.Int64) - 1)
    genres = rows.drop_nulls("genre").group_by("genre").agg(pl.sum(size)).sort(size, "genre")["genre"]
    known = (
        pl.when(pl.col("genre").is_in(genres.tail(MOST_GENRES).implode())).then("genre").otherwise(pl.lit(""))
    )
    blocks = (
        rows.group_by("block", "period", known)
        .agg(size=pl.sum(size))
        .sort("block", "size", "genre")
        .group_by("block", maintain_order=True)
        .agg(pl.first("period"), pl.last("genre"), pl.sum("size"))
    )
    return rows, blocks


def strata(blocks: pl.DataFrame, within_genre: bool) -> np.ndarray:
    """Blocks of like size, since long books differ from pamphlets. Narrower classes would pin the dates."""
    size_class = (pl.col("size").clip(1) / pl.median("size").clip(1)).log(SIZE_FACTOR).round()
    classes = pl.struct(size_class, *["genre"] * within_genre).rank("dense")
    return blocks.select(classes).to_series().to_numpy()


def shuffled(periods: np.ndarray, strata: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    dealt = np.empty_like(periods)
    dealt[np.argsort(strata, kind="stable")] = periods[np.argsort(strata + rng.random(len(periods)))]
    return dealt


def has_enough_blocks(periods: np.ndarray) -> bool:
    return bool((np.bincount(periods) >= FEWEST_BLOCKS).sum() >= 2)


def can_be_dealt(periods: np.ndarray, strata: np.ndarray) -> bool:
    """In enough ways for a small p-value."""
    log_arrangements = sum(
        lgamma(len(own) + 1) - sum(lgamma(size + 1) for size in np.bincount(own))
        for own in (periods[strata == stratum] for stratum in np.unique(strata))
    )
    return log_arrangements >= log(FEWEST_ARRANGEMENTS)


def can_be_tested(blocks: pl.DataFrame, within_genre: bool = False) -> bool:
    periods = blocks["period"].to_numpy()
    return has_enough_blocks(periods) and can_be_dealt(periods, strata(blocks, within_genre))
