"""Matching patterns against an index. The rarest word of a pattern gives the places to look at."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from semchange_assets.search.automaton import automaton_of
from semchange_assets.search.index import Index
from semchange_assets.search.kernel import (
    LONGEST,
    SHORTEST,
    UNMARKED,
    once_each,
    postings,
    scan,
    windows_around,
)
from semchange_assets.search.limits import spend
from semchange_assets.search.query import Either, Pattern, Repeat, Series, Word, may_be_empty

_NO_HITS = np.empty((6, 0), np.int64)


class Matches(NamedTuple):
    """Rows of the index, in the order of `start`."""

    start: np.ndarray
    end: np.ndarray  # the row after the last
    marked: np.ndarray  # the row of `@`, or UNMARKED
    pattern: np.ndarray  # which of the patterns matched
    core: np.ndarray  # the start of the shortest match with this end and this `@`

    def where(self, chosen: np.ndarray | slice) -> "Matches":
        return Matches(*(column[chosen] for column in self))


class _Matcher:
    def __init__(self, index: Index, pattern: Series) -> None:
        self.index, self.pattern, self.automaton = index, pattern, automaton_of(pattern)
        self.numbers = {
            test: at for at, test in enumerate(dict.fromkeys(word.test for word in self.automaton.words))
        }
        self.passes = np.array([index.lexicon.passes(test) for test in self.numbers], bool).reshape(
            -1, len(index.lexicon.uses)
        )
        self.tests = np.array([self.numbers[word.test] for word in self.automaton.words], np.int64)

    def by_part(self, wanted: int) -> Iterator[np.ndarray]:
        """Rows of (start, end, marked), as `scan` gives them, for each part of the index."""
        parts, edges = self.pattern.parts, (self.pattern.opens_sentence, self.pattern.closes_sentence)
        needs = [self._needed(part) for part in parts]
        rarest = min(range(len(parts)), key=lambda at: self._uses(needs[at]))
        # The words in a row with the rarest are looked up first, which rules out most places cheaply.
        beside = [
            (at - rarest, need)
            for at, need in enumerate(needs)
            if at != rarest
            and all(isinstance(each, Word) for each in parts[min(at, rarest) : max(at, rarest) + 1])
        ]
        flags, bounds, following = self.automaton.arrays
        for part in self.index.parts:
            found = np.empty((0, 3), np.int64)
            if len(types := np.flatnonzero(needs[rarest].take(part.types))):
                tokens, rows = part.arrays["token"], postings(part.arrays["by_type"], part.ends, types)
                for offset, need in beside:
                    rows = rows[need.take(part.types.take(tokens.take(rows + offset, mode="clip") >> 1))]
                if len(rows):
                    windows = windows_around(tokens, np.sort(rows), self.automaton.longest - 1)
                    automaton = self.passes, self.tests, flags, bounds, following
                    found = scan(tokens, part.types, *automaton, windows, *edges, wanted)
                    found = np.where(found == UNMARKED, UNMARKED, found + part.start)
            yield found

    def _needed(self, pattern: Pattern) -> Any:
        """Types of which every match has one, as rare as can be found.

        None if it can match nothing at all.
        """
        match pattern:
            case Word(test):
                return self.passes[self.numbers[test]]
            case _ if may_be_empty(pattern):
                return None
            case Repeat(part):
                return self._needed(part)
            case Series(parts):
                return min(map(self._needed, parts), key=self._uses)
            case Either(options):
                return np.any([self._needed(option) for option in options], axis=0)

    def _uses(self, types: np.ndarray | None) -> float:
        return np.inf if types is None else self.index.lexicon.uses @ types


def _options(pattern: Pattern) -> list[Series]:
    options = pattern.options if isinstance(pattern, Either) else [pattern]
    return [each if isinstance(each, Series) else Series((each,)) for each in options]


def find_every_match(index: Index, pattern: Pattern) -> Matches:
    """As CWB's standard strategy: the shortest match from each start, and of those that share an end, the
    first. Others may overlap. Unlike there, `@` marks the word that it would in the shortest of them.
    """
    start, end, marked, core, _, _ = _standard_matches(index, pattern)
    return _in_order(Matches(start, end, marked, np.zeros(len(start), int), core), start)


def find_matches(index: Index, patterns: Sequence[Pattern]) -> Matches:
    """For a study, in which a use counts once. Hits that overlap are one use if they mark one word, if one
    holds the other, or if different patterns or options found them. One that marks a collocate then counts,
    or else the shortest, or else the first.
    """
    found = [_standard_matches(index, pattern) for pattern in patterns]
    number = np.repeat(np.arange(len(found)), [each.shape[1] for each in found])
    _, end, marked, core, start, option = found[0] if len(found) == 1 else np.hstack([_NO_HITS, *found])
    matches = _in_order(Matches(start, end, marked, number, core), core)
    if (matches.core[1:] < matches.end[:-1]).any():
        option = (option * len(found) + number)[np.argsort(core, kind="stable")]
        _, end, marked, _, core = matches
        turns = np.lexsort((end - core, marked == UNMARKED))
        matches = matches.where(once_each(core, end, marked, option, turns))
    return _in_order(matches, matches.start)


def _in_order(matches: Matches, rows: np.ndarray) -> Matches:
    return matches.where(np.argsort(rows, kind="stable")) if (rows[1:] < rows[:-1]).any() else matches


def _standard_matches(index: Index, pattern: Pattern) -> np.ndarray:
    """A row each for start, end, marked word, core, the first start that marks that word, and option."""
    found, matchers = [_NO_HITS], [_Matcher(index, each) for each in _options(pattern)]
    for by_option in zip(*(matcher.by_part(SHORTEST) for matcher in matchers), strict=True):
        if any(counts := list(map(len, by_option))):
            found.append(_one_for_each_end(np.concatenate(by_option), np.arange(len(counts)).repeat(counts)))
            spend(found[-1].shape[1])
    return np.hstack(found)


def _one_for_each_end(rows: np.ndarray, option: np.ndarray) -> np.ndarray:
    """Of rows of (start, end, marked). From one start, a match that marks a word comes first."""
    order = np.argsort(rows[:, 0], kind="stable")
    (start, end, marked), option = rows.take(order, axis=0).T, option[order]
    if (start[1:] > start[:-1]).all() and (end[1:] > end[:-1]).all():  # mostly there is nothing to choose
        return np.array([start, end, marked, start, start, option])
    order = np.lexsort((end, marked == UNMARKED, start))
    order = order[np.diff(start[order], prepend=-1) != 0]
    order = order[np.argsort(end[order], kind="stable")]
    start, end, marked, option = (each[order] for each in (start, end, marked, option))
    firsts = np.flatnonzero(is_first := np.diff(end, prepend=-1) != 0)
    best = np.maximum.reduceat(np.arange(len(end)) + len(end) * (marked != UNMARKED), firsts) % len(end)
    marks_best = marked == marked[best][is_first.cumsum() - 1]
    own_start = np.minimum.reduceat(np.where(marks_best, start, end), firsts)
    return np.array([start[firsts], end[best], marked[best], start[best], own_start, option[best]])


def overlapping(index: Index, pattern: Pattern, matches: Matches) -> np.ndarray:
    """Which of the matches share a token with any match of the pattern."""
    found = np.concatenate(
        [
            [[-1, -1, -1]],
            *(own for each in _options(pattern) for own in _Matcher(index, each).by_part(LONGEST)),
        ]
    )
    start, end, _ = found[np.argsort(found[:, 0], kind="stable")].T
    return np.maximum.accumulate(end)[np.searchsorted(start, matches.end) - 1] > matches.start
