"""Matching patterns against an index. The rarest word of a pattern gives the places to look at."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np

from semchange_assets.search.automaton import automaton_of, longest_match
from semchange_assets.search.index import Index, Part
from semchange_assets.search.kernel import (
    LONGEST,
    SHORTEST,
    TO_THE_END,
    UNMARKED,
    postings,
    scan,
    take_in_turn,
    windows_around,
)
from semchange_assets.search.limits import spend
from semchange_assets.search.query import Either, Pattern, Repeat, Series, Word, marks_collocate, may_be_empty


class Matches(NamedTuple):
    """Rows of the index, in order."""

    start: np.ndarray
    end: np.ndarray  # the row after the last
    marked: np.ndarray  # the row of `@`, or UNMARKED
    pattern: np.ndarray  # which of the patterns matched
    core: np.ndarray  # the start, without the optional words that lead up to it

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

    def everywhere(self, wanted: int) -> np.ndarray:
        parts = self.pattern.parts
        needs = [self._needed(part) for part in parts]
        rarest = min(range(len(parts)), key=lambda at: self._uses(needs[at]))
        # The words in a row with the rarest are looked up first, which rules out most places cheaply.
        beside = [
            (at - rarest, need)
            for at, need in enumerate(needs)
            if at != rarest
            and all(isinstance(each, Word) for each in parts[min(at, rarest) : max(at, rarest) + 1])
        ]
        found = [np.empty((0, 3), np.int64)]
        for part in self.index.parts:
            if len(types := np.flatnonzero(needs[rarest].take(part.types))):
                tokens, rows = part.arrays["token"], postings(part.arrays["by_type"], part.ends, types)
                for offset, need in beside:
                    rows = rows[need.take(part.types.take(tokens.take(rows + offset, mode="clip") >> 1))]
                if len(rows):
                    found.append(
                        self.within(
                            part, windows_around(tokens, np.sort(rows), self.automaton.longest - 1), wanted
                        )
                    )
                spend(len(found[-1]) if len(rows) else 0)
        return np.concatenate(found)

    def within(self, part: Part, windows: np.ndarray, wanted: int) -> np.ndarray:
        edges = self.pattern.opens_sentence, self.pattern.closes_sentence
        flags, bounds, following = self.automaton.arrays
        found = scan(
            part.arrays["token"],
            part.types,
            self.passes,
            self.tests,
            flags,
            bounds,
            following,
            windows,
            *edges,
            wanted,
        )
        return np.where(found == UNMARKED, UNMARKED, found + part.start)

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


def _lead_and_core(series: Series) -> tuple[Series, Series]:
    is_optional = (may_be_empty(part) and not marks_collocate(part) for part in series.parts)
    count = 0 if series.opens_sentence else len(list(takewhile(bool, is_optional)))
    return Series(series.parts[:count]), replace(series, parts=series.parts[count:])


def find_matches(index: Index, patterns: Sequence[Pattern]) -> Matches:
    """Of matches that overlap one counts: one that marks a collocate, then the shortest, then the first.

    Optional words at a pattern's start play no part in that. The match then takes as many as it can.
    """
    options = [
        (number, *_lead_and_core(each)) for number, own in enumerate(patterns) for each in _options(own)
    ]
    found = [_Matcher(index, core).everywhere(SHORTEST) for _, _, core in options]
    option = np.repeat(np.arange(len(options)), list(map(len, found)))
    start, end, marked = np.concatenate([np.empty((0, 3), np.int64), *found]).T
    chosen = _without_overlaps(start, end, marked)
    start, end, marked, option = (each[chosen] for each in (start, end, marked, option))
    core, free_from = start.copy(), np.append(0, end[:-1])[: len(end)]
    for number, (_, lead, _) in enumerate(options):
        if lead.parts and longest_match(lead):
            own = np.flatnonzero(option == number)
            start[own] = _extended(_Matcher(index, lead), core[own], free_from[own])
    return Matches(start, end, marked, np.array([number for number, _, _ in options], int)[option], core)


def _without_overlaps(start: np.ndarray, end: np.ndarray, marked: np.ndarray) -> np.ndarray:
    order = np.argsort(start, kind="stable")
    meets_earlier = np.append(False, start[order[1:]] < np.maximum.accumulate(end[order])[:-1])[: len(order)]
    is_contested = meets_earlier | np.roll(meets_earlier, -1)
    is_kept = ~is_contested
    if len(contested := np.flatnonzero(is_contested)):
        starts, ends, marks = (each[order[contested]] for each in (start, end, marked))
        turns = np.lexsort((marks, starts, ends - starts, marks == UNMARKED))
        edges, places = np.unique(np.append(starts[turns], ends[turns]), return_inverse=True)
        is_kept[contested[turns]] = take_in_turn(places[: len(turns)], places[len(turns) :], len(edges))
    return order[is_kept]


def _extended(lead: _Matcher, cores: np.ndarray, free_from: np.ndarray) -> np.ndarray:
    starts = cores.copy()
    for part, own in lead.index.by_part(cores):
        ends, tokens = cores[own] - part.start, part.arrays["token"]
        around = windows_around(tokens, ends.astype(np.int32), lead.automaton.longest)[:, 0]
        firsts = np.maximum(around[np.searchsorted(around, ends, "right") - 1], free_from[own] - part.start)
        found = lead.within(part, np.column_stack([firsts, ends]), TO_THE_END)
        np.minimum.at(starts, np.searchsorted(cores, found[:, 1]), found[:, 0])
    return starts


def overlapping(index: Index, pattern: Pattern, matches: Matches) -> np.ndarray:
    """Which of the matches share a token with any match of the pattern."""
    found = np.concatenate(
        [[[-1, -1, -1]], *(_Matcher(index, each).everywhere(LONGEST) for each in _options(pattern))]
    )
    start, end, _ = found[np.argsort(found[:, 0], kind="stable")].T
    return np.maximum.accumulate(end)[np.searchsorted(start, matches.end) - 1] > matches.start
