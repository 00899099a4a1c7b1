"""Finding the modern words that an old spelling may stand for.

A noisy channel: a reading costs the rarity of the modern word plus the rewrites (`ie$` for `y$`, `u` for
`v`) that turn it into the spelling, all in nats. A beam search walks the spelling and a trie of the words
together. The rival explanation, that the spelling is simply a word we do not know, is priced by a model of
letter sequences.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

ALPHABET = "abcdefghijklmnopqrstuvwxyz'^$~?"  # ^ and $ bound a word, ~ is a macron, ? an illegible letter
LONGEST_WORD = 30
READINGS = 3
DEAREST_REWRITING = 15.0
_ILLEGIBLE = ALPHABET.index("?")
_SYMBOLS = 32
_BEAM_STATES = 40
_UNKNOWN_WORD_COST = 5.0
_CODES = bytes.maketrans(ALPHABET.encode(), bytes(range(len(ALPHABET))))


class Rule(NamedTuple):
    printed: str
    modern: str
    cost: float


class Trie(NamedTuple):
    """A node's children lie side by side, so a bit mask and the first child's place find any of them."""

    children: np.ndarray
    first_child: np.ndarray
    cheapest: np.ndarray  # the lowest cost of any entry below the node
    entry: np.ndarray  # at a node where a string ends, the first such string's place


class Rules(NamedTuple):
    printed: Trie
    group_end: np.ndarray  # rules with the same printed side are consecutive, cheapest first
    modern: np.ndarray
    modern_bounds: np.ndarray
    cost: np.ndarray


class Found(NamedTuple):
    words: np.ndarray  # (spellings, READINGS) places in the word list, cheapest first, or -1
    costs: np.ndarray
    cost_as_unknown: np.ndarray


def _encode(strings: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    codes = np.frombuffer("".join(strings).encode().translate(_CODES), dtype=np.uint8)
    bounds = np.zeros(len(strings) + 1, dtype=np.int64)
    np.cumsum(np.fromiter(map(len, strings), np.int64, len(strings)), out=bounds[1:])
    return codes, bounds


class Rewriter:
    def __init__(
        self, words: Sequence[str], costs: np.ndarray, rules: Sequence[Rule], beam: float = 8.0
    ) -> None:
        self._beam = beam
        bounded = [f"^{word}$" for word in words]
        keys = [word.encode().translate(_CODES) for word in bounded]
        self._order = np.array([*sorted(range(len(words)), key=keys.__getitem__), -1])
        codes, bounds = _encode([bounded[place] for place in self._order[:-1]])
        self._words = Trie(*_build_trie(codes, bounds, costs[self._order[:-1]].astype(np.float32)))
        self._letter_costs = _letter_costs(codes, bounds)

        rules = sorted(rules, key=lambda rule: (rule.printed.encode().translate(_CODES), rule.cost))
        cost = np.array([rule.cost for rule in rules], dtype=np.float32)
        group_end = {rule.printed: place + 1 for place, rule in enumerate(rules)}
        self._rules = Rules(
            Trie(*_build_trie(*_encode([rule.printed for rule in rules]), cost)),
            np.array([group_end[rule.printed] for rule in rules], dtype=np.int64),
            *_encode([rule.modern for rule in rules]),
            cost,
        )

    def search(self, spellings: Sequence[str], ceilings: np.ndarray) -> Found:
        """Readings that cost less than each spelling's ceiling, and little more than an unknown word."""
        codes, bounds = _encode([f"^{spelling}$" for spelling in spellings])
        as_unknown = _costs_as_unknown(codes, bounds, self._letter_costs)
        ceilings = np.minimum(ceilings, as_unknown + 3)
        words, costs = _search_all(codes, bounds, ceilings, self._words, self._rules, self._beam)
        return Found(self._order[words], costs, as_unknown)


@njit(cache=True)
def _build_trie(
    codes: np.ndarray, bounds: np.ndarray, costs: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Breadth first over sorted strings: a node is the run of strings that share its prefix."""
    size = len(codes) + 1
    children, first_child = np.zeros(size, np.uint32), np.zeros(size, np.int32)
    cheapest, entry = np.full(size, np.inf, np.float32), np.full(size, -1, np.int32)
    low, high, depth = np.zeros(size, np.int32), np.zeros(size, np.int32), np.zeros(size, np.int32)
    high[0] = len(costs)
    node, nodes = 0, 1
    while node < nodes:
        first_child[node] = nodes
        for string in range(low[node], high[node]):
            cheapest[node] = min(cheapest[node], costs[string])
            place = bounds[string] + depth[node]
            if place == bounds[string + 1]:
                if entry[node] < 0:
                    entry[node] = string
                continue
            if not (children[node] >> codes[place]) & 1:
                children[node] |= 1 << codes[place]
                low[nodes], depth[nodes] = string, depth[node] + 1
                nodes += 1
            high[nodes - 1] = string + 1
        node += 1
    return children[:nodes].copy(), first_child[:nodes].copy(), cheapest[:nodes].copy(), entry[:nodes].copy()


@njit(cache=True, inline="always")
def _child(children: np.ndarray, first_child: np.ndarray, node: int, code: int) -> int:
    mask = np.int64(children[node])
    bit = 1 << np.int64(code)
    if not mask & bit:
        return -1
    before = mask & (bit - 1)  # its set bits are counted in parallel
    before -= (before >> 1) & 0x55555555
    before = (before & 0x33333333) + ((before >> 2) & 0x33333333)
    before = (before + (before >> 4)) & 0x0F0F0F0F
    return first_child[node] + (((before * 0x01010101) >> 24) & 0xFF)


@njit(cache=True)
def _letter_costs(codes: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """The cost of a letter after three others, smoothed towards shorter histories."""
    probability = np.full((1, _SYMBOLS), 1 / _SYMBOLS, np.float32)
    for order in range(4):
        histories = _SYMBOLS**order
        counts = np.zeros((histories, _SYMBOLS), np.float32)
        for word in range(len(bounds) - 1):
            history = 0
            for place in range(bounds[word] + 1, bounds[word + 1]):
                history = (history * _SYMBOLS + codes[place - 1]) % histories
                counts[history, codes[place]] += 1
        for history in range(histories):
            total = counts[history].sum() + 8
            for code in range(_SYMBOLS):
                shorter = probability[history % len(probability), code]
                counts[history, code] = (counts[history, code] + 8 * shorter) / total
        probability = counts
    return -np.log(probability)


@njit(cache=True)
def _costs_as_unknown(codes: np.ndarray, bounds: np.ndarray, letter_costs: np.ndarray) -> np.ndarray:
    costs = np.full(len(bounds) - 1, _UNKNOWN_WORD_COST)
    for word in range(len(costs)):
        history = 0
        for place in range(bounds[word] + 1, bounds[word + 1]):
            history = (history * _SYMBOLS + codes[place - 1]) % len(letter_costs)
            # One strange letter pair, as in a foreign name, must not license any rewriting whatever.
            costs[word] += min(letter_costs[history, codes[place]], 7.0)
    return costs


@njit(cache=True, inline="always")
def _offer(
    nodes: np.ndarray, spent: np.ndarray, sizes: np.ndarray, at: int, node: int, cost: float, hope: np.ndarray
) -> None:
    """Keep a state among those that have read `at` symbols; a full beam drops its least hopeful."""
    size = sizes[at]
    for slot in range(size):
        if nodes[at, slot] == node:
            spent[at, slot] = min(spent[at, slot], cost)
            return
    if size < _BEAM_STATES:
        nodes[at, size], spent[at, size] = node, cost
        sizes[at] += 1
        return
    worst, worst_cost = -1, cost + hope[node]
    for slot in range(size):
        if spent[at, slot] + hope[nodes[at, slot]] > worst_cost:
            worst, worst_cost = slot, spent[at, slot] + hope[nodes[at, slot]]
    if worst >= 0:
        nodes[at, worst], spent[at, worst] = node, cost


@njit(cache=True)
def _search_all(
    codes: np.ndarray, bounds: np.ndarray, ceilings: np.ndarray, words: Trie, rules: Rules, beam: float
) -> tuple[np.ndarray, np.ndarray]:
    children, first_child, hope, entry = words
    (rule_children, rule_first_child, _, first_rule), group_end, modern, modern_bounds, rule_cost = rules
    found = np.full((len(ceilings), READINGS), -1, np.int64)
    found_costs = np.full((len(ceilings), READINGS), np.inf)
    nodes = np.zeros((LONGEST_WORD + 3, _BEAM_STATES), np.int64)
    spent = np.zeros((LONGEST_WORD + 3, _BEAM_STATES))
    sizes, limit = np.zeros(LONGEST_WORD + 3, np.int64), np.zeros(LONGEST_WORD + 3)

    for spelling in range(len(ceilings)):
        offset, length = bounds[spelling], bounds[spelling + 1] - bounds[spelling]
        if length > LONGEST_WORD + 2:
            continue
        sizes[:] = 0
        limit[:] = ceilings[spelling]
        sizes[0], nodes[0, 0], spent[0, 0] = 1, 0, 0.0
        for at in range(length):
            # Plain letters go first: they are free, so they tighten the beam before any rule is tried.
            code = codes[offset + at]
            for slot in range(sizes[at]):
                for letter in range(
                    0 if code == _ILLEGIBLE else code, 26 if code == _ILLEGIBLE else code + 1
                ):
                    node = _child(children, first_child, nodes[at, slot], letter)
                    if node >= 0 and spent[at, slot] + hope[node] < limit[at + 1]:
                        _offer(nodes, spent, sizes, at + 1, node, spent[at, slot], hope)
                        limit[at + 1] = min(limit[at + 1], spent[at, slot] + hope[node] + beam)
            printed = 0
            for after in range(at + 1, length + 1):
                printed = _child(rule_children, rule_first_child, printed, codes[offset + after - 1])
                if printed < 0:
                    break
                if first_rule[printed] < 0:
                    continue
                for slot in range(sizes[at]):
                    origin, so_far = nodes[at, slot], spent[at, slot]
                    if so_far + hope[origin] > limit[at]:
                        continue
                    for rule in range(first_rule[printed], group_end[first_rule[printed]]):
                        cost = so_far + rule_cost[rule]
                        if cost + hope[origin] >= limit[after] or cost > DEAREST_REWRITING:
                            break
                        node = origin
                        for place in range(modern_bounds[rule], modern_bounds[rule + 1]):
                            node = _child(children, first_child, node, modern[place])
                            if node < 0:
                                break
                        if node >= 0 and cost + hope[node] < limit[after]:
                            _offer(nodes, spent, sizes, after, node, cost, hope)
                            limit[after] = min(limit[after], cost + hope[node] + beam)
        for slot in range(sizes[length]):
            word, cost = entry[nodes[length, slot]], spent[length, slot] + hope[nodes[length, slot]]
            for rank in range(READINGS if word >= 0 else 0):
                if cost < found_costs[spelling, rank]:
                    word, found[spelling, rank] = found[spelling, rank], word
                    cost, found_costs[spelling, rank] = found_costs[spelling, rank], cost
    return found, found_costs
