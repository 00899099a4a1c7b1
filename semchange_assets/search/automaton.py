"""A pattern as an automaton with a state for each of its words (Glushkov's), so that matching is linear."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from semchange_assets.search.query import Either, Pattern, Repeat, Series, Word, may_be_empty

ENDLESS = 1 << 30


@dataclass(frozen=True)
class Automaton:
    words: list[Word]  # by state
    # By state: whether it marks the collocate, whether a match may begin or end in it, and its followers.
    arrays: tuple[np.ndarray, ...]
    longest: int


def automaton_of(pattern: Pattern) -> Automaton:
    words: list[Word] = []
    followers: list[set[int]] = []

    def link(lasts: set[int], firsts: set[int]) -> None:
        for state in lasts:
            followers[state] |= firsts

    def add(part: Pattern) -> tuple[set[int], set[int]]:
        """Gives the part's first and last states."""
        match part:
            case Word():
                words.append(part)
                followers.append(set())
                return {len(words) - 1}, {len(words) - 1}
            case Either(options):
                ends = [add(option) for option in options]
                return {state for own, _ in ends for state in own}, {
                    state for _, own in ends for state in own
                }
            case Series(parts):
                return chain(parts, len(parts))[:2]
            case Repeat(inner, fewest, most):
                firsts, lasts, last_copy = chain([inner] * (max(fewest, 1) if most is None else most), fewest)
                if most is None:
                    link(last_copy[1], last_copy[0])
                return firsts, lasts

    def chain(
        parts: Sequence[Pattern], required: int
    ) -> tuple[set[int], set[int], tuple[set[int], set[int]]]:
        """A match may stop once it is through the `required` parts."""
        firsts, lasts, before, own, is_at_start = (
            set[int](),
            set[int](),
            set[int](),
            (set[int](), set[int]()),
            True,
        )
        for number, part in enumerate(parts, start=1):
            own = add(part)
            link(before, own[0])
            firsts |= own[0] if is_at_start else set()
            is_at_start &= may_be_empty(part)
            before = own[1] | before if may_be_empty(part) else own[1]
            lasts |= before if number >= required else set()
        return firsts, lasts, own

    firsts, lasts = add(pattern)
    flags = [(word.is_collocate, state in firsts, state in lasts) for state, word in enumerate(words)]
    bounds = np.cumsum([0, *map(len, followers)])
    following = np.array([state for each in followers for state in sorted(each)], np.int64)
    return Automaton(words, (np.array(flags, bool).reshape(-1, 3), bounds, following), longest_match(pattern))


def longest_match(pattern: Pattern) -> int:
    match pattern:
        case Word():
            return 1
        case Series(parts):
            return min(ENDLESS, sum(map(longest_match, parts)))
        case Either(options):
            return max(map(longest_match, options))
        case Repeat(part, _, most):
            return ENDLESS if most is None else min(ENDLESS, most * longest_match(part))
