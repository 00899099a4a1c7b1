"""Dealing dates out again. One author's words in one period, a block, always stay together."""

from dataclasses import dataclass
from functools import cached_property
from math import lgamma, log

import numpy as np
import polars as pl

# The first year of a range would date every change too early.
MIDDLE_YEAR = (pl.col("year") + pl.col("last_year")) // 2
BLOCK = (pl.struct("period", "author_id").rank("dense").cast(pl.Int64) - 1).alias("block")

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
    """From rows with `period`, `author_id` and `genre`: the same with `block`, and a row for each block."""
    rows = rows.with_columns(BLOCK)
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


def has_enough_blocks(labels: np.ndarray) -> bool:
    return bool((np.bincount(labels) >= FEWEST_BLOCKS).sum() >= 2)


@dataclass(frozen=True)
class Blocks:
    """What a test may shuffle or resample."""

    labels: np.ndarray  # each block's period, from 0
    strata: np.ndarray  # labels move only among blocks of one stratum

    @staticmethod
    def of(blocks: pl.DataFrame, within_genre: bool = False) -> "Blocks":
        """From the second result of `make_blocks`."""
        return Blocks(blocks["period"].to_numpy(), strata(blocks, within_genre))

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.labels)

    def shuffles(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """The labels, by shuffle and block."""
        dealt = np.empty((count, len(self.labels)), self.labels.dtype)
        order = np.argsort(self.strata + rng.random(dealt.shape))
        dealt[:, np.argsort(self.strata, kind="stable")] = self.labels[order]
        return dealt

    def resampled(self, rng: np.random.Generator) -> np.ndarray:
        """How often each block is drawn, when each period's are drawn with replacement."""
        weights = np.zeros(len(self.labels))
        for label, size in enumerate(self.sizes):
            weights[self.labels == label] = rng.multinomial(size, np.full(size, 1 / size))
        return weights

    def lacking(self) -> str | None:
        """Why no test is possible, if none is."""
        if not has_enough_blocks(self.labels):
            return f"fewer than two bins have usable hits from {FEWEST_BLOCKS} authors"
        log_arrangements = sum(  # a multinomial coefficient for each stratum
            lgamma(len(own) + 1) - sum(lgamma(size + 1) for size in np.bincount(own))
            for own in (self.labels[self.strata == stratum] for stratum in np.unique(self.strata))
        )
        if log_arrangements < log(FEWEST_ARRANGEMENTS):
            return f"comparable authors can be dealt to the bins in fewer than {FEWEST_ARRANGEMENTS:,} ways"
        return None
