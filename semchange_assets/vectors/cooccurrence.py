"""Counting the words that stand near each other. The counts of any stretches of a corpus can be added up."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from numba import njit

from semchange_assets.vectors.text import prepare_word

SUBSAMPLING = 1e-4  # commoner words are thinned, as in word2vec, which also widens the window
MOST_CONTEXTS = 30_000
GAP = -1  # between sentences
_HEAVIEST = np.iinfo(np.uint16).max

# Gives `context` and `weight`. Stored ones are mapped anew for each use, or all would come to lie in memory.
Pairs = Callable[[], Mapping[str, np.ndarray]]


class Counts(NamedTuple):
    """A sparse matrix of rows by contexts. A pair may stand in several entries, which add up."""

    ends: np.ndarray  # of each row's entries
    contexts: np.ndarray
    weights: np.ndarray
    totals: np.ndarray  # by context

    def pairs(self) -> dict[str, np.ndarray]:
        return {"context": self.contexts, "weight": self.weights}


def keep_chances(uses: np.ndarray) -> np.ndarray:
    """In a small vocabulary every word is common, so the limit is then higher."""
    limit = max(SUBSAMPLING, 1 / max(1, len(uses)))
    return np.minimum(1, np.sqrt(limit * uses.sum() / np.maximum(uses, 1)))


@njit(cache=True, nogil=True)
def thin(tokens: np.ndarray, rows: np.ndarray, chances: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The rows of the tokens that are drawn, with GAP before each sentence. Tokens are as in the index."""
    kept, count = np.empty(2 * len(tokens), np.int32), 0
    for token in tokens:
        kept[count] = GAP
        count += token & 1
        kept[count] = rows[token >> 1]
        count += rng.random() < chances[token >> 1]
    return kept[:count].copy()


def count_pairs(stream: np.ndarray, context_of: np.ndarray, window: int) -> Counts:
    """`context_of` gives each row's number as a context, or -1. A nearer neighbour weighs more."""
    weights = np.maximum(1, np.rint(2 * window / np.arange(1, window + 1))).astype(np.int64)
    return Counts(*_count(stream, context_of.astype(np.int32), weights))


@njit(cache=True, nogil=True)
def _count(stream: np.ndarray, context_of: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, ...]:
    starts = np.zeros(len(context_of) + 2, np.int64)
    for row in stream:
        starts[row + 2] += row != GAP
    for row in range(1, len(starts)):
        starts[row] += starts[row - 1]
    places, nothing = np.empty(starts[-1], np.int32), MOST_CONTEXTS + 1
    around = np.empty(len(stream), np.int32)
    for place, row in enumerate(stream):
        around[place] = GAP if row == GAP else context_of[row] if context_of[row] >= 0 else nothing
        if row != GAP:
            places[starts[row + 1]] = place
            starts[row + 1] += 1
    room = 2 * len(weights) * len(places)  # mostly never touched
    contexts, sums, count = np.empty(room, np.uint16), np.empty(room, np.uint16), 0
    ends, totals = np.zeros(len(context_of), np.int64), np.zeros(nothing + 1, np.int64)
    own, seen = np.zeros(nothing + 1, np.int64), np.empty(nothing + 2, np.int32)
    for row in range(len(context_of)):
        distinct = 0
        for place in places[starts[row] : starts[row + 1]]:
            for side in (-1, 1):
                for distance in range(len(weights)):
                    there = place + side * (distance + 1)
                    if there < 0 or there >= len(around) or around[there] == GAP:
                        break
                    seen[distinct] = around[there]
                    distinct += own[around[there]] == 0
                    own[around[there]] += weights[distance]
        for context in seen[:distinct]:
            totals[context] += own[context]
            left, own[context] = own[context] * (context != nothing), 0
            while left:
                contexts[count], sums[count] = context, min(left, _HEAVIEST)
                left -= min(left, _HEAVIEST)
                count += 1
        ends[row] = count
    return ends, contexts[:count], sums[:count], totals


class Stretch(NamedTuple):
    """The counts of one stretch of a corpus, with their names."""

    rows: pl.DataFrame  # word, pos, uses, end
    contexts: pl.DataFrame  # word, total
    pairs: Pairs


def count_stretch(parts: Sequence[tuple[np.ndarray, pl.DataFrame]], window: int, seed: int) -> Stretch:
    """Each part is tokens as the index has them, and its types' `word`, `pos` and `uses`."""
    types = pl.concat(own for _, own in parts)
    names = types["word"].unique()
    prepared = pl.DataFrame(
        {"word": names, "key": pl.Series([prepare_word(name) for name in names], dtype=pl.String)}
    )
    types = types.join(prepared, on="word", maintain_order="left").select("pos", "uses", word="key")
    words = (
        types.drop_nulls().group_by("word").agg(pl.sum("uses")).sort("uses", "word", descending=[True, False])
    )
    words = words.with_row_index("context").with_columns(chance=keep_chances(words["uses"].to_numpy()))
    rows = types.drop_nulls().group_by("word", "pos").agg(pl.sum("uses")).join(words.drop("uses"), on="word")
    rows = rows.sort("context", "pos").with_row_index("row")
    placed = types.join(rows, on=["word", "pos"], how="left", maintain_order="left").fill_null(0)
    row_of, chances = placed["row"].cast(pl.Int32).to_numpy(), placed["chance"].to_numpy()
    streams, first = [], 0
    for tokens, own in parts:
        mine, rng = slice(first, first := first + len(own)), np.random.default_rng([seed, len(tokens)])
        streams.append(thin(tokens, row_of[mine], chances[mine], rng))
    context_of = rows["context"].cast(pl.Int32).to_numpy()
    counts = count_pairs(
        np.concatenate(streams), np.where(context_of < MOST_CONTEXTS, context_of, -1), window
    )
    contexts = words.head(MOST_CONTEXTS)
    return Stretch(
        rows.select("word", "pos", "uses", end=counts.ends),
        contexts.select("word", total=counts.totals[: len(contexts)]),
        counts.pairs,
    )
