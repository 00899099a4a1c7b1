"""Periods from the data, by variability-based neighbour clustering (Gries & Hilpert 2008).

The variability is Ward's: what a merger adds to the squared distances of the authors from their period's
mean.
"""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from semchange_assets.inference.blocks import Blocks
from semchange_assets.inference.permutation import share_as_large
from semchange_assets.inference.significance import ALPHA

MOST_SLICES, FEWEST_AUTHORS, FEWEST_SLICES = 40, 3, 4
WIDTHS = (1, 2, 5, 10, 20, 25, 50, 100, 250)
SHUFFLES, MOST_PERIODS, LEAST_PART = 199, 6, 0.15  # the last of the costliest merger
COMMONEST, HALF_WEIGHT = 200, 10  # collocates; hits


class Merger(NamedTuple):
    first: int  # slices
    boundary: int
    end: int
    cost: float


def merge_neighbours(sums: np.ndarray, weights: np.ndarray) -> list[Merger]:
    """From each slice's weighted sum of values and its weight, in the order of merging."""
    edges, sums, weights, mergers = [*range(len(sums) + 1)], sums.copy(), weights.astype(float), []
    while len(sums) > 1:
        gaps = (np.diff(sums / weights[:, None], axis=0) ** 2).sum(axis=1)
        costs = gaps / (1 / weights[:-1] + 1 / weights[1:])
        at = int(costs.argmin())
        mergers.append(Merger(edges[at], edges[at + 1], edges[at + 2], float(costs[at])))
        sums[at], weights[at] = sums[at] + sums[at + 1], weights[at] + weights[at + 1]
        sums, weights = np.delete(sums, at + 1, axis=0), np.delete(weights, at + 1)
        del edges[at + 1]
    return mergers


def slice_edges(rows: pl.DataFrame) -> list[int]:
    """Round years, between which there are enough authors, and which cut no date's range.

    `rows` has `year`, `last_year` and `author_id`.
    """
    first, last = min(rows["year"]), max(rows["last_year"])
    width = next(each for each in WIDTHS if last // each - first // each < MOST_SLICES)
    slices = (
        rows.group_by(pl.col("year") // width)
        .agg(pl.col("author_id").unique(), end=pl.max("last_year") // width + 1)
        .sort("year")
        .select("author_id", pl.col("end").cum_max(), following=pl.col("year").shift(-1))
    )
    edges, author_ids = [first // width * width], set[str]()
    for own, end, following in slices.rows():
        if len(author_ids := author_ids | set(own)) >= FEWEST_AUTHORS and (
            following is None or following >= end
        ):
            edges, author_ids = [*edges, end * width], set()
    return [*edges[: max(1, len(edges) - 1)], (last // width + 1) * width]


def _suggest(
    edges: list[int], slices: np.ndarray, values: np.ndarray, weights: np.ndarray, seed: int
) -> pl.DataFrame:
    """The others are by author and slice."""

    def merged(slices: np.ndarray) -> list[Merger]:
        members = csr_array((weights, (slices, np.arange(len(slices)))))
        return merge_neighbours(members @ values, members.sum(axis=1))

    mergers, blocks = merged(slices), Blocks(slices, np.zeros(len(slices)))
    shuffles = blocks.shuffles(SHUFFLES, np.random.default_rng(seed))
    by_chance = np.array([max(each.cost for each in merged(labels)) for labels in shuffles])
    years, costs = (
        np.array(edges)[np.array([each[:3] for each in mergers])],
        np.array([each.cost for each in mergers]),
    )
    p_values = share_as_large(costs, by_chance)
    # From the last merger back. A cut needs the one above it.
    cuts: set[int] = {edges[0], edges[-1]}
    for (first, boundary, end), cost, p in zip(
        years[::-1].tolist(), costs[::-1], p_values[::-1], strict=True
    ):
        if (
            {first, end} <= cuts
            and p <= ALPHA
            and cost >= LEAST_PART * costs.max()
            and len(cuts) <= MOST_PERIODS
        ):
            cuts.add(boundary)
    return pl.DataFrame(
        {
            "step": range(1, len(costs) + 1),
            "first_year": years[:, 0],
            "edge": years[:, 1],
            "last_year": years[:, 2] - 1,
            "cost": costs,
            "p_value": p_values,
        }
    ).with_columns(suggested=pl.col("edge").is_in(list(cuts)))


def _sliced(rows: pl.DataFrame) -> tuple[list[int], pl.DataFrame]:
    edges = slice_edges(rows)
    rows = rows.with_columns(slice=np.searchsorted(edges, rows["year"], "right") - 1)
    return edges, rows.with_columns(unit=pl.struct("slice", "author_id").rank("dense").cast(pl.Int64) - 1)


def periods_by_collocates(hits: pl.DataFrame, seed: int) -> pl.DataFrame | None:
    """`hits` has `year`, `last_year`, `author_id` and `collocate`.

    An author weighs less with few hits, and never more than one.
    """
    edges, hits = _sliced(hits)
    if len(edges) <= FEWEST_SLICES:
        return None
    common = hits["collocate"].value_counts().sort("count", "collocate", descending=True).head(COMMONEST)
    placed = (
        hits.with_columns(part=1 / pl.len().over("unit"))
        .join(common.with_row_index(), on="collocate")
        .sort("unit", "index")
    )
    slices = hits.unique("unit").sort("unit")["slice"].to_numpy()
    shares = np.zeros((len(slices), len(common)))
    np.add.at(shares, tuple(placed.select("unit", "index").to_numpy().T), placed["part"].to_numpy())
    sizes = np.bincount(hits["unit"].to_numpy())
    return _suggest(edges, slices, shares, sizes / (sizes + HALF_WEIGHT), seed)


def periods_by_frequency(texts: pl.DataFrame, seed: int) -> pl.DataFrame | None:
    """`texts` has `year`, `last_year`, `author_id`, `hits` and `words`.

    Authors weigh by their words, up to the median.
    """
    edges, texts = _sliced(texts.filter(pl.col("words") > 0))
    if len(edges) <= FEWEST_SLICES:
        return None
    units = texts.group_by("unit").agg(pl.first("slice"), pl.sum("hits", "words")).sort("unit")
    words = units["words"].to_numpy()
    rates = 1e6 * units["hits"].to_numpy() / words
    return _suggest(
        edges, units["slice"].to_numpy(), rates[:, None], np.minimum(words / np.median(words), 1), seed
    )


def edges_of(mergers: pl.DataFrame) -> list[int]:
    return [
        min(mergers["first_year"]),
        *sorted(mergers.filter("suggested")["edge"]),
        max(mergers["last_year"]) + 1,
    ]
