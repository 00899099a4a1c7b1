"""Matching a pattern against tokens, at every starting place at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from semchange_assets.search.query import Either, Pattern, Repeat, Series, Word, words_in

UNMARKED = -1


class Match(NamedTuple):
    """Rows of the token frame: `start` up to but not including `end`, and the one that `@` marks."""

    start: int
    end: int
    marked: int
    pattern: int  # which of the patterns matched


def all_matches(tokens: pl.DataFrame, pattern: Pattern) -> np.ndarray:
    """Rows of (start, end, marked) for every way that the pattern matches within a sentence."""
    words = words_in(pattern)
    new_sentence = (pl.col("sentence") != pl.col("sentence").shift()) | (
        pl.col("doc_id") != pl.col("doc_id").shift()
    )
    tested = tokens.select(
        *(word.test.alias(str(at)) for at, word in enumerate(words)),
        sentence=new_sentence.fill_null(True).cum_sum(),
    )
    sentence = np.append(tested["sentence"].to_numpy(), 0)  # a last row of no sentence, where matches stop
    passes = {word: np.append(tested[str(at)].to_numpy(), False) for at, word in enumerate(words)}

    def advance(part: Pattern, states: np.ndarray) -> np.ndarray:
        match part:
            case Word():
                start, place = states[:, 0], states[:, 1]
                states = states[passes[part][place] & (sentence[place] == sentence[start])]
                if part.is_collocate:
                    states[:, 2] = states[:, 1]
                states[:, 1] += 1
                return states
            case Series(parts):
                for each in parts:
                    states = advance(each, states)
                return states
            case Either(options):
                return _distinct([advance(option, states) for option in options])
            case Repeat(inner, fewest, most):
                for _ in range(fewest):
                    states = advance(inner, states)
                reached = [states]
                while len(states) and (most is None or len(reached) <= most - fewest):
                    further = advance(inner, states)
                    # A part that matches nothing would otherwise go round for ever.
                    states = _without(further, np.concatenate(reached))
                    reached.append(states)
                return np.concatenate(reached)

    possible = np.ones(len(sentence) + 1, dtype=bool)
    for word in _required(pattern):
        possible &= np.bincount(sentence[passes[word]], minlength=len(possible)) > 0
    starts = np.flatnonzero(possible[sentence[:-1]])
    return advance(pattern, np.column_stack([starts, starts, np.full(len(starts), UNMARKED)]))


def _distinct(states: Sequence[np.ndarray]) -> np.ndarray:
    return np.unique(np.concatenate(states), axis=0)


def _without(states: np.ndarray, known: np.ndarray) -> np.ndarray:
    new, old = (
        pl.DataFrame(rows, schema=["start", "end", "marked"], orient="row") for rows in (states, known)
    )
    return new.unique().join(old, on=new.columns, how="anti").to_numpy(writable=True).reshape(-1, 3)


def _required(pattern: Pattern) -> list[Word]:
    match pattern:
        case Word():
            return [pattern]
        case Series(parts):
            return [word for part in parts for word in _required(part)]
        case Repeat(part, fewest) if fewest:
            return _required(part)
    return []


def find_matches(tokens: pl.DataFrame, patterns: Sequence[Pattern]) -> list[Match]:
    """Matches in the order of the text. Of those that overlap one counts, so that no use is counted twice.

    That is one that marks a collocate, then the shortest, then the first.
    """
    found = [
        Match(start, end, marked, number)
        for number, pattern in enumerate(patterns)
        for start, end, marked in all_matches(tokens, pattern).tolist()
    ]
    taken = np.zeros(len(tokens), dtype=bool)
    chosen = []
    for match in sorted(found, key=lambda match: (match.marked == UNMARKED, match.end - match.start, match)):
        if not taken[match.start : match.end].any():
            taken[match.start : match.end] = True
            chosen.append(match)
    return sorted(chosen)
