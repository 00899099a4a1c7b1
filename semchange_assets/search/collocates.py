"""Choosing a hit's collocate, without parsing.

Each side of the match is given from the match outwards, so `left[0]` is the word just before it.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from semchange_assets.search.english import (
    COPULAS,
    FIXED_BEFORE,
    GRADABLE_ADVERBS,
    NOUNS_BEFORE,
    OF_DEGREE,
    QUANTIFIERS,
    ROLES_BEFORE,
    UNGRADABLE_ADVERBS,
)

GAP_MARKS = frozenset("•●◊…〈〉\u2329\u232a▪")
SURE_DISTANCE = 5  # words; a verb and its object fit in this

NOUN_ATTACHED = "it is attached to a noun"
FIXED = "it is part of a fixed expression"
ILLEGIBLE = "the collocate is illegible"
TAGGED_AS_NOUN = "the collocate is tagged as a noun"
_NOUNS = ("NOUN", "PROPN")
_BOUNDARIES = frozenset(["CCONJ", "SCONJ", "PUNCT"])


class Token(NamedTuple):
    """One object serves for all tokens of a type on one side of their matches."""

    side: int
    type: int
    norm: str
    lemma: str
    pos: str
    tag: str


Side = Sequence[Token]


@dataclass(frozen=True)
class Slot:
    """Where a construction's collocate is looked for."""

    classes: Collection[str] = ()
    side: str = "either"
    window: int = 15
    verb_of: Callable[[str], str | None] = lambda participle: None
    is_adjective: Callable[[str], bool] = lambda word: False


def slot_for(language: str, classes: Collection[str], side: str = "either", window: int = 15) -> Slot:
    from semchange_assets.tagging.known_words import is_adjective, verb_of_participle

    english = (verb_of_participle, is_adjective) if language == "en" else ()
    return Slot(classes, side, window, *english)


class Choice(NamedTuple):
    token: Token | None
    reason: str | None = None  # why there is no collocate, or why this one is doubtful
    is_doubtful: bool = False


class _Found(NamedTuple):
    is_beyond_clause: bool
    distance: int
    token: Token


def choose_collocate(
    left: Side, match: Side, right: Side, slot: Slot, *, may_set_aside: bool = True
) -> Choice:
    choice = None
    if match[0].pos in ("ADP", "PART") and match[-1].pos in _NOUNS and "VERB" in slot.classes:
        choice = _governor(left, match, right, slot) if slot.side != "right" else None
    elif match[-1].pos == "ADV" or (match[-1].pos != "NOUN" and match[-1].norm.endswith("ly")):
        choice = _modified(left, right, slot) if {"VERB", "ADJ", "ADV"} & set(slot.classes) else None
    elif (match[-1].norm == "to" or match[-1].tag == "MD") and "VERB" in slot.classes and slot.side != "left":
        is_bare_preposition = match[-1].pos == "ADP" and all(token.pos != "VERB" for token in match)
        choice = _infinitive(match[-1], right, slot, is_bare_preposition and slot.side == "either")
    if choice is None or not (choice.token or may_set_aside):
        choice = _nearest(left, match, right, slot)
    if may_set_aside and choice.token and not GAP_MARKS.isdisjoint(choice.token.lemma):
        return Choice(None, ILLEGIBLE)
    return choice


def _within(side: Side, window: int, classes: Collection[str] | None = None) -> Iterator[_Found]:
    """Those of the classes, or all. A conjunction, or a mark that joins no words, ends the match's clause."""
    is_beyond, distance = False, 0
    for token in side:
        pos = token.pos
        if pos != "PUNCT" and (distance := distance + 1) > window:
            return
        if classes is None or pos in classes:
            yield _Found(is_beyond, distance, token)
        if not is_beyond and pos in _BOUNDARIES:
            is_beyond = pos != "PUNCT" or token.norm not in "-'\"‘’“”"


def _first(side: Side, slot: Slot, classes: Collection[str] | None = None) -> _Found | None:
    return next(_within(side, slot.window, classes or slot.classes), None)


def _chosen(found: _Found) -> Choice:
    if found.is_beyond_clause:
        return Choice(found.token, "the collocate lies beyond a comma or conjunction", True)
    if found.distance > SURE_DISTANCE:
        return Choice(found.token, "the collocate is far from the match", True)
    return Choice(found.token)


def _none_found(slot: Slot) -> Choice:
    return Choice(None, f"no {' or '.join(slot.classes) or 'collocate'} within {slot.window} words")


def _nearest(left: Side, match: Side, right: Side, slot: Slot) -> Choice:
    """A word of the match's own clause beats a nearer one beyond it. A tie goes to the right."""
    found = [
        each
        for name, side in (("right", right), ("left", left))
        if slot.side in (name, "either") and (each := _first(side, slot))
    ]
    if match[-1].pos in ("PART", "ADP", "DET") and slot.side == "either":  # which look ahead
        found = found[:1] if found and not found[0].is_beyond_clause else found
    return _chosen(min(found, key=lambda each: each[:2])) if found else _none_found(slot)


def _infinitive(marker: Token, right: Side, slot: Slot, may_look_back: bool) -> Choice | None:
    """The verb that `to` or a modal brings. Beyond a `be` that no participle follows lies another clause."""
    auxiliary: Token | None = None
    is_aside = False  # as in: to, as it were, go
    for found in _within(right, slot.window):
        word = found.token
        if word.norm == "," and not auxiliary and (is_aside or not found.distance):
            is_aside = not is_aside
        elif is_aside or word.pos == "ADV" or word.norm in ("not", "“", "‘", '"'):
            continue
        elif word.pos == "VERB":
            return Choice(word)
        elif word.pos == "AUX":
            auxiliary = word
        elif auxiliary and not (word.pos == "CCONJ" and right[right.index(word) - 1].pos == "ADV"):
            is_passive = auxiliary.lemma == "be" and word.pos == "ADJ" and word.norm.endswith("ed")
            verb = _as_verb(word, slot) if is_passive else word
            return Choice(verb if verb.pos == "VERB" else auxiliary._replace(pos="VERB"))
        elif marker.tag == "TO" and word.pos in ("NOUN", "ADJ") and word.norm == word.lemma:
            return Choice(word._replace(pos="VERB"), TAGGED_AS_NOUN, True)
        elif word.pos != "CCONJ" or not found.distance > 1:
            break
    if auxiliary:
        return Choice(auxiliary._replace(pos="VERB"))
    looks_further = marker.tag == "MD" or len(slot.classes) > 1 or may_look_back
    return None if looks_further else Choice(None, "no infinitive follows", True)


def _modified(left: Side, right: Side, slot: Slot) -> Choice:
    """What an adverb modifies: the word after it, or else its clause's verb."""
    verb = _first(left, slot, ("VERB", "AUX")) if slot.side != "right" else None
    verb = verb if verb and not verb.is_beyond_clause else None
    is_predicate = verb is not None and verb.token.lemma in COPULAS and verb.distance <= 3
    ahead = _past_other_adverbs(right) if slot.side != "left" else []
    if ahead and _is_mistaken_adjective(ahead[0], slot):
        return _in_a_wanted_class(ahead[0]._replace(lemma=ahead[0].norm, pos="ADJ"), slot)
    if ahead and _can_be_modified(ahead[0]):
        return _in_a_wanted_class(ahead[0], slot)
    if ahead and is_predicate and ahead[0].pos == "NOUN":  # which the tagger has mistaken
        choice = _in_a_wanted_class(ahead[0]._replace(lemma=ahead[0].norm, pos="ADJ"), slot)
        return choice._replace(reason=choice.reason or TAGGED_AS_NOUN, is_doubtful=True)
    if ahead and is_predicate and ahead[0].pos in ("ADP", "DET") and verb and verb.token.pos == "AUX":
        return Choice(None, "it modifies a phrase, not a word")  # terribly in earnest
    later = _first(right, slot, ("VERB",)) if slot.side != "left" else None
    is_fronted = bool(left) and left[0].norm == "how"  # how terribly it burned
    if later and not later.is_beyond_clause and (is_fronted or not verb or verb.token.pos == "AUX"):
        verb = later
    elif not verb and left and left[0].pos == "PUNCT" and slot.side != "right":  # it hurt, terribly
        verb = _first(left, slot, ("VERB", "ADJ"))
    if verb is None or verb.token.pos == "AUX":
        return Choice(None, "no word of its clause is one that it could modify", True)
    return _chosen(verb) if verb.token.pos in slot.classes else _in_a_wanted_class(verb.token, slot)


def _past_other_adverbs(right: Side) -> Side:
    """As in: awfully and suddenly severe."""
    ahead = [token for token in right[:5] if token.norm not in ("-", "“", "‘")]
    is_joined = len(ahead) > 2 and (ahead[0].pos == "CCONJ" or ahead[0].norm == ",") and ahead[1].pos == "ADV"
    return ahead[2:] if is_joined and ahead[2].pos in ("ADJ", "VERB") else ahead


def _is_mistaken_adjective(word: Token, slot: Slot) -> bool:
    """The tagger knows `pretty` best as an adverb, and `kind` as a noun."""
    is_wanted_adverb = word.pos in slot.classes and _can_be_modified(word)
    is_mistaken = word.tag in ("RB", "NN") and word.norm not in UNGRADABLE_ADVERBS and not is_wanted_adverb
    return "ADJ" in slot.classes and is_mistaken and slot.is_adjective(word.norm)


def _can_be_modified(word: Token) -> bool:
    is_gradable = word.norm in GRADABLE_ADVERBS or (word.norm.endswith("ly") and word.norm != "only")
    return word.pos in ("ADJ", "VERB") or (word.pos == "ADV" and is_gradable)


def _in_a_wanted_class(word: Token, slot: Slot) -> Choice:
    """A participle serves as either a verb or an adjective."""
    if word.pos in slot.classes:
        return Choice(word)
    if word.tag in ("VBN", "VBG") and "ADJ" in slot.classes:
        return Choice(word._replace(lemma=word.norm, pos="ADJ"))
    if "VERB" in slot.classes and (as_verb := _as_verb(word, slot)).pos == "VERB":
        return Choice(as_verb)
    return Choice(None, f"it modifies a word of the class {word.pos}")


def _as_verb(token: Token, slot: Slot) -> Token:
    verb = slot.verb_of(token.norm)
    return token._replace(lemma=verb, pos="VERB") if verb else token


def _governor(left: Side, match: Side, right: Side, slot: Slot) -> Choice:
    """What a prepositional phrase depends on: the predicate just before it, or its clause's verb."""
    if right and right[0].tag == "POS":
        return Choice(None, FIXED)  # to death's door
    before = [token for token in left[: slot.window] if token.norm not in OF_DEGREE]
    if before and (decided := _by_the_word_before(before, match[0].norm, slot)):
        return decided
    verbs = _within(left, slot.window, ("VERB",))
    verb = next((found for found in verbs if not _is_attributive(found.token, left)), None)
    if slot.side == "either" and (verb is None or verb.is_beyond_clause):
        following = next(_within(right, min(3, slot.window), ("VERB",)), None)
        if following and not following.is_beyond_clause:
            return Choice(following.token, "the collocate follows the match", True)  # was to death condemned
    copula = _first(left, slot, ("AUX",)) if before and before[0].pos in _NOUNS else None
    is_nearer = copula and not copula.is_beyond_clause and (not verb or copula.distance < verb.distance)
    if before and before[0].pos in _NOUNS and (is_nearer or not verb):
        return Choice(None, NOUN_ATTACHED, True)  # is a prelude to death
    return _chosen(verb) if verb else _none_found(slot)


def _by_the_word_before(before: Side, preposition: str, slot: Slot) -> Choice | None:
    word = before[0]
    earlier = next((token for token in before[1:] if token.pos not in ("ADV", "PART")), None)
    is_predicate = earlier is not None and earlier.lemma in COPULAS
    if word.norm in FIXED_BEFORE.get(preposition, ()) or _ends_a_range(before, preposition):
        return Choice(None, FIXED, True)
    if word.pos != "VERB" and word.lemma in NOUNS_BEFORE.get(preposition, ()):
        return Choice(None, NOUN_ATTACHED, True)
    if (
        word.lemma in ROLES_BEFORE.get(preposition, ())
        and word.tag == "NN"
        and earlier
        and earlier.lemma in ("a", "an")
    ):
        return Choice(None, NOUN_ATTACHED, True)
    if not GAP_MARKS.isdisjoint(word.lemma) and (is_predicate or word.pos not in _NOUNS):
        return Choice(None, ILLEGIBLE)
    is_object = word.lemma in QUANTIFIERS or (earlier is not None and earlier.pos == "DET")  # the innocent
    if word.pos == "ADJ" and not is_object:
        return Choice(_as_verb(word, slot))  # be sick to death
    if is_predicate and word.pos in _NOUNS and word.tag != "NNS":  # a participle that the tagger has missed
        return Choice(_as_verb(word, slot), TAGGED_AS_NOUN, True)
    return None


def _ends_a_range(before: Side, preposition: str) -> bool:
    """As in: from birth to death."""
    if preposition != "to" or before[0].pos not in _NOUNS:
        return False
    between = list(takewhile(lambda token: token.norm != "from", before[:4]))
    is_plain = all(token.pos not in ("VERB", "PUNCT") for token in between)
    return 0 < len(between) < len(before[:4]) and is_plain


def _is_attributive(verb: Token, left: Side) -> bool:
    """As in: the condemned man."""
    is_participle = verb.tag in ("VBN", "VBG") and 0 < (at := left.index(verb)) < len(left) - 1
    return is_participle and left[at + 1].pos in ("DET", "ADJ") and left[at - 1].pos in (*_NOUNS, "ADJ")
