"""The collocates of many matches at once."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from semchange_assets.search.collocates import Slot, Token, choose_collocate
from semchange_assets.search.index import NO_TOKEN, Index
from semchange_assets.search.kernel import UNMARKED
from semchange_assets.search.matching import Matches

MATCHES_AT_ONCE = 20_000
INNER_WORDS = 6  # of a match, all that the rules look at besides its first and last


def find_collocates(index: Index, matches: Matches, slot: Slot, may_set_aside: np.ndarray) -> pl.DataFrame:
    """`collocate`, `collocate_pos`, `collocate_row`, `reason` and `doubtful`.

    A marked word is the collocate.
    """
    is_marked = matches.marked != UNMARKED
    types = np.full(len(is_marked), NO_TOKEN)
    types[is_marked] = index.types_at(matches.marked[is_marked])
    found = pl.DataFrame(
        {
            "collocate": index.lexicon.column("lemma", types),
            "collocate_pos": index.lexicon.column("pos", types),
        }
    ).with_columns(
        collocate_row=pl.Series(matches.marked).replace(UNMARKED, None),
        reason=pl.lit(None, pl.String),
        doubtful=False,
    )
    if is_marked.all():
        return found
    others = np.flatnonzero(~is_marked)
    chunks = np.array_split(others, -(-len(others) // MATCHES_AT_ONCE))
    rows = [row for own in chunks for row in _by_rule(index, matches.where(own), slot, may_set_aside[own])]
    chosen = pl.DataFrame(rows, found.schema, orient="row")
    return pl.concat([found.filter(is_marked), chosen])[
        np.argsort(np.append(np.flatnonzero(is_marked), others))
    ]


def _by_rule(
    index: Index, matches: Matches, slot: Slot, may_set_aside: np.ndarray
) -> Iterator[tuple[Any, ...]]:
    start, last, reach = matches.start, matches.end - 1, 2 * max(slot.window, 10)  # punctuation is no word
    inner = index.beside(start, 1, INNER_WORDS)
    inner[np.arange(1, INNER_WORDS + 1) >= (last - start)[:, None]] = NO_TOKEN
    own = np.column_stack(
        [index.types_at(start), inner, np.where(last > start, index.types_at(last), NO_TOKEN)]
    )
    own = np.take_along_axis(own, np.argsort(own == NO_TOKEN, axis=1, kind="stable"), axis=1)
    sides = (index.beside(start, -1, reach), own, index.beside(last, 1, reach))
    lefts, middles, rights = (_tokens(index, types, side) for side, types in enumerate(sides, start=-1))
    for left, match, right, first, end, may in zip(
        lefts, middles, rights, start.tolist(), last.tolist(), may_set_aside.tolist(), strict=True
    ):
        token, reason, is_doubtful = choose_collocate(left, match, right, slot, may_set_aside=may)
        if token is None:
            yield None, None, None, reason, is_doubtful
            continue
        side, distance = left if token.side < 0 else right, 0
        while side[distance].type != token.type:
            distance += 1
        yield (
            token.lemma,
            token.pos,
            first - 1 - distance if token.side < 0 else end + 1 + distance,
            reason,
            is_doubtful,
        )


def _tokens(index: Index, types: np.ndarray, side: int) -> Iterator[list[Token]]:
    is_used = np.zeros(len(index.lexicon.uses) + 1, bool)
    is_used[types] = True
    used, tokens = np.flatnonzero(is_used[:-1]), np.empty(len(is_used), object)
    described = index.lexicon.frame(used, Token._fields[2:]).iter_rows()
    for own, words in zip(used.tolist(), described, strict=True):
        tokens[own] = Token(side, own, *words)
    lengths = (types != NO_TOKEN).sum(axis=1).tolist()
    return (row[:length].tolist() for row, length in zip(tokens[types], lengths, strict=True))
