"""Choosing a hit's collocate."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

GAP_MARKS = frozenset("•●◊…〈〉\u2329\u232a▪")
_BOUNDARIES = ("PUNCT", "CCONJ", "SCONJ")
_OPENS_A_SLOT = ("ADP", "PART", "DET")


class Token(NamedTuple):
    position: int
    passage: int
    char_start: int
    char_end: int
    form: str
    norm: str
    lemma: str
    pos: str
    tag: str


@dataclass(frozen=True)
class Slot:
    """Where a construction's collocate is looked for."""

    classes: Collection[str]
    side: str = "either"
    window: int = 15


class Choice(NamedTuple):
    token: Token | None
    reason: str | None = None  # why there is none


def choose_collocate(sentence: Sequence[Token], first: int, last: int, slot: Slot) -> Choice:
    """The nearest word of a wanted class to the match, which is `sentence[first : last + 1]`.

    With either side allowed, a word in the match's own clause beats any beyond a comma or conjunction, and
    a prepositional phrase looks left first, to the word that it depends on.
    """
    sides = {"left": reversed(sentence[:first]), "right": iter(sentence[last + 1 :])}
    is_phrase = sentence[first].pos == "ADP" and sentence[last].pos not in _OPENS_A_SLOT
    found = []
    for side, tokens in sides.items():
        if slot.side in (side, "either") and (nearest := _nearest(tokens, slot)):
            boundaries, distance, token = nearest
            on_wrong_side = is_phrase and side == "right"
            found.append(((on_wrong_side, boundaries > 0, distance, side == "left"), token))
    if not found:
        return Choice(None, f"no {' or '.join(slot.classes)} within {slot.window} words")
    token = min(found)[1]
    return Choice(None, "the collocate is illegible") if GAP_MARKS & set(token.lemma) else Choice(token)


def _nearest(tokens: Iterator[Token], slot: Slot) -> tuple[int, int, Token] | None:
    boundaries = distance = 0
    for token in tokens:
        distance += token.pos != "PUNCT"
        if distance > slot.window:
            break
        if token.pos in slot.classes:
            return boundaries, distance, token
        boundaries += token.pos in _BOUNDARIES
    return None
