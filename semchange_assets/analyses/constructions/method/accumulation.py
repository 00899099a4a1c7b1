"""Type accumulation curves, after Säily & Suomela (2009): periods beside random sets of authors."""

from typing import NamedTuple

import numpy as np
import polars as pl

from semchange_assets.inference.significance import ALPHA, holm

POINTS = 60


class Accumulation(NamedTuple):
    curves: pl.DataFrame  # size, lower, median, upper
    standings: pl.DataFrame  # bin, size, types, lower, upper, p_value, p_adjusted, direction


class TypesByBlock:
    """`hits` has `block` and `collocate`; `sizes` are by block."""

    def __init__(self, hits: pl.DataFrame, sizes: np.ndarray) -> None:
        pairs = hits.select("collocate", "block").unique().sort("collocate", "block")
        self.sizes, self._blocks = sizes, pairs["block"].to_numpy()
        self._firsts = np.flatnonzero(pairs["collocate"].is_first_distinct())

    def types_within(self, order: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The fewest and the most types that there can be at each size, which may fall within a block."""
        turns = np.empty_like(order)
        turns[order] = np.arange(1, len(order) + 1)
        types = np.bincount(
            np.minimum.reduceat(turns[self._blocks], self._firsts), minlength=len(order) + 1
        ).cumsum()
        so_far = np.append(0, self.sizes[order].cumsum())
        return types[so_far.searchsorted(sizes, "right") - 1], types[so_far.searchsorted(sizes)]


def accumulate(hits: pl.DataFrame, sizes: pl.DataFrame, permutations: int, seed: int) -> Accumulation:
    """`hits` has `bin`, `author_id` and `collocate`.

    `sizes` has `bin`, `author_id` and `size`, in hits or in words.
    """
    units = (
        sizes.group_by("bin", "author_id")
        .agg(pl.sum("size").cast(pl.Int64))
        .filter(pl.col("size") > 0)
        .sort("bin", "author_id")
        .with_row_index("block")
    )
    blocks = TypesByBlock(hits.join(units, on=["bin", "author_id"]), units["size"].to_numpy())
    bins = (
        units.group_by("bin")
        .agg(pl.sum("size"))
        .join(hits.group_by("bin").agg(types=pl.col("collocate").n_unique()), on="bin", how="left")
        .fill_null(0)
        .sort("bin")
    )
    grid = np.unique((np.linspace(0, 1, POINTS) ** 2 * blocks.sizes.sum()).round().astype(int))
    wanted, rng = np.append(bins["size"], grid), np.random.default_rng(seed)
    drawn = [blocks.types_within(rng.permutation(len(units)), wanted) for _ in range(permutations)]
    fewest, most = np.moveaxis(np.array(drawn), 1, 0)
    bands = pl.DataFrame(
        {
            "lower": np.quantile(fewest, ALPHA / 2, axis=0),
            "median": np.median((fewest + most) / 2, axis=0),
            "upper": np.quantile(most, 1 - ALPHA / 2, axis=0),
        }
    )
    types, count = bins["types"].to_numpy(), len(bins)
    as_few, as_many = (fewest[:, :count] <= types).sum(axis=0), (most[:, :count] >= types).sum(axis=0)
    p_values = (2 * (np.minimum(as_few, as_many) + 1) / (permutations + 1)).clip(max=1)
    standings = bins.hstack(bands[:count]).with_columns(p_value=p_values, p_adjusted=holm(p_values.tolist()))
    direction = pl.lit(pl.Series(np.where(as_few < as_many, "fewer", "more")))
    return Accumulation(
        bands[count:].with_columns(size=grid),
        standings.with_columns(direction=pl.when(pl.col("p_adjusted") <= ALPHA).then(direction)),
    )
