"""Vectors from counts: positive PMI, reduced by a truncated SVD (Levy, Goldberg & Dagan 2015).

Each row is worked out alone, and the dense algebra runs on one thread, so more cores change no digit.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl
from numba import njit
from scipy import linalg, sparse
from threadpoolctl import threadpool_limits

from semchange_assets.vectors.cooccurrence import Pairs, Stretch
from semchange_assets.vectors.text import default_min_count

CONTEXTS = FITTED_ROWS = 20_000  # the commonest
SMOOTHING = 0.75  # the power of a context's count
AXIS_POWER = 0.25  # of the singular values
ITERATIONS, SPARE_AXES = 3, 24
ROWS_AT_ONCE = 128
FEWEST_IN_A_CLASS, WHOLE_WORD = 50, 0.95  # a class with more of its word's uses needs no vector of its own


@dataclass(frozen=True)
class Addend:
    """Counts, and where they go."""

    ends: np.ndarray
    pairs: Pairs
    totals: np.ndarray
    columns: np.ndarray  # by context: its column in the whole, or -1
    sources: np.ndarray  # of its rows...
    targets: np.ndarray  # ...and the sorted rows of the whole that they are added to


def factorise(
    addends: Sequence[Addend], rows: int, fitted: int, dimensions: int, seed: int, threads: int = 1
) -> np.ndarray:
    """A vector for each row; of zeros if it has no context. The first `fitted` rows decide the axes."""
    totals = np.zeros(max(each.columns.max(initial=0) for each in addends) + 2)
    for each in addends:
        np.add.at(totals, each.columns, each.totals[: len(each.columns)])
    smoothed = totals[:-1] ** SMOOTHING
    rarity = (smoothed.sum() / np.maximum(smoothed, 1)).astype(np.float32)

    def block(first: int, end: int) -> sparse.csr_array:
        counts = np.zeros((min(ROWS_AT_ONCE, end - first), len(totals)), np.float32)
        for each in addends:
            own = slice(*np.searchsorted(each.targets, [first, first + len(counts)]))
            if own.stop > own.start:
                pairs, places = each.pairs(), (each.targets[own] - first, each.sources[own])
                _add(counts, *places, each.ends, pairs["context"], pairs["weight"], each.columns)
        return sparse.csr_array(_positive_pmi(counts, rarity), shape=(len(counts), len(rarity)))

    with threadpool_limits(1), ThreadPoolExecutor(threads) as pool:
        blocks = list(pool.map(partial(block, end=fitted), range(0, fitted, ROWS_AT_ONCE)))
        axes = _main_axes(sparse.vstack(blocks, format="csr"), dimensions, seed, pool)
        known = [*pool.map(lambda each: _times(each, axes), blocks)]
        blocks.clear()
        others = pool.map(lambda first: _times(block(first, rows), axes), range(fitted, rows, ROWS_AT_ONCE))
        return np.concatenate([*known, *others])


def _main_axes(matrix: sparse.csr_array, dimensions: int, seed: int, pool: ThreadPoolExecutor) -> np.ndarray:
    """From contexts to vectors, by randomised subspace iteration."""

    def times(left: sparse.csr_array, right: np.ndarray) -> np.ndarray:
        right, starts = np.ascontiguousarray(right), range(0, left.shape[0], ROWS_AT_ONCE)
        return np.concatenate(
            [*pool.map(lambda first: _times(left, right, first, first + ROWS_AT_ONCE), starts)]
        )

    transposed, width = matrix.T.tocsr(), min(dimensions + SPARE_AXES, *matrix.shape)
    basis = np.random.default_rng(seed).standard_normal((matrix.shape[1], width), np.float32)
    for _ in range(ITERATIONS + 1):
        left = linalg.qr(times(matrix, basis), mode="economic")[0]
        basis, values, _ = linalg.svd(times(transposed, left), full_matrices=False)
    kept = np.flatnonzero(values > 1e-4 * values[0])[:dimensions]
    axes = np.zeros((matrix.shape[1], dimensions), np.float32)
    axes[:, : len(kept)] = basis[:, kept] * values[kept] ** (AXIS_POWER - 1)
    return axes


def _times(matrix: sparse.csr_array, dense: np.ndarray, first: int = 0, end: int = 1 << 30) -> np.ndarray:
    """Three times as fast as SciPy's product, and without the interpreter's lock."""
    return _product(matrix.indptr[first : end + 1], matrix.indices, matrix.data, dense)


@njit(cache=True, nogil=True, fastmath=True)
def _product(bounds: np.ndarray, columns: np.ndarray, values: np.ndarray, dense: np.ndarray) -> np.ndarray:
    product = np.zeros((len(bounds) - 1, dense.shape[1]), np.float32)
    for row in range(len(product)):
        own, at, end = product[row], np.int64(bounds[row]), bounds[row + 1]
        while at + 4 <= end:  # four at a time, which saves most of the stores
            a, b, c, d = (
                dense[columns[at]],
                dense[columns[at + 1]],
                dense[columns[at + 2]],
                dense[columns[at + 3]],
            )
            w, x, y, z = values[at], values[at + 1], values[at + 2], values[at + 3]
            for axis in range(len(own)):
                own[axis] += w * a[axis] + x * b[axis] + y * c[axis] + z * d[axis]
            at += 4
        for rest in range(at, end):
            for axis in range(len(own)):
                own[axis] += values[rest] * dense[columns[rest], axis]
    return product


@njit(cache=True, nogil=True)
def _add(
    counts: np.ndarray,
    targets: np.ndarray,
    sources: np.ndarray,
    ends: np.ndarray,
    contexts: np.ndarray,
    weights: np.ndarray,
    columns: np.ndarray,
) -> None:
    for number, source in enumerate(sources):
        for at in range(ends[source - 1] if source else 0, ends[source]):
            counts[targets[number], columns[contexts[at]]] += weights[at]


@njit(cache=True, nogil=True, fastmath=True)
def _positive_pmi(counts: np.ndarray, rarity: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """As SciPy's three arrays. The last column of `counts` is of contexts that are left out."""
    values, columns = np.empty(counts.size, np.float32), np.empty(counts.size, np.int32)
    bounds, count = np.zeros(len(counts) + 1, np.int32), 0
    for row in range(len(counts)):
        total = np.float32(0)
        for column in range(len(rarity)):
            total += counts[row, column]
        for column in range(len(rarity)):
            weighed = counts[row, column] * rarity[column]
            if weighed > total:
                values[count], columns[count] = np.log(weighed / total), column
                count += 1
        bounds[row + 1] = count
    return values[:count].copy(), columns[:count].copy(), bounds


def vectors_from_counts(
    stretches: Sequence[Stretch], dimensions: int, min_count: int | None, seed: int, threads: int = 1
) -> pl.DataFrame:
    """`word`, `pos`, `count` and `vector`. The row for all of a word's uses has no `pos`."""
    every = pl.concat(each.rows.lazy() for each in stretches)
    classes = every.group_by("word", "pos").agg(count=pl.sum("uses")).collect(engine="streaming")
    words = classes.group_by("word").agg(pl.sum("count")).sort("count", "word", descending=[True, False])
    words = words.filter(pl.col("count") >= (min_count or default_min_count(int(words["count"].sum()))))
    is_own = pl.col("count").is_between(FEWEST_IN_A_CLASS, WHOLE_WORD * pl.col("count_right"))
    classes = classes.join(words, on="word").filter(is_own).sort("word", "pos")
    rows = pl.concat([words, classes.drop("count_right")], how="diagonal").with_row_index("target")
    if len(words) < 2:
        return rows.clear().with_columns(vector=None)
    columns, addends = words.head(CONTEXTS).with_row_index("column"), []
    for each in stretches:
        own = each.rows.with_row_index("source")
        places = (
            pl.concat(
                own.join(part, on=key).select("source", "target")
                for part, key in ((rows[: len(words)], ["word"]), (rows[len(words) :], ["word", "pos"]))
            )
            .cast(pl.Int64)
            .sort("target", "source")
        )
        placed = each.contexts.join(columns, on="word", how="left", maintain_order="left")
        column_of = placed["column"].cast(pl.Int32).fill_null(-1).to_numpy()
        counts = (
            own["end"].to_numpy(),
            each.pairs,
            placed["total"].to_numpy(),
        )
        addends.append(Addend(*counts, column_of, places["source"].to_numpy(), places["target"].to_numpy()))
    matrix = factorise(addends, len(rows), min(len(words), FITTED_ROWS), dimensions, seed, threads)
    return rows.with_columns(vector=pl.Series(matrix).arr.to_list()).filter(pl.Series(matrix.any(axis=1)))
