"""Sentences that came tokenised, as passages that keep their tokens, lemmas and tags."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice
from typing import NamedTuple

from semchange_assets.corpus.paragraphs import tidy
from semchange_assets.corpus.tagsets import UNIVERSAL, Tags, look_up, recognise_tagset, settle_in_context
from semchange_assets.corpus.texts import GivenToken, Text

TAGS_SAMPLED = 2000

_NO_LEMMA = ("", "_", "<unknown>", "@card@", "@ord@")
_CLINGS_LEFT = re.compile(r"[.,;:!?)\]”’%]+|n['’]t|['’](s|d|m|ll|re|ve)", re.IGNORECASE)


class Word(NamedTuple):
    form: str
    lemma: str | None = None
    tag: str | None = None  # in any tagset
    pos: str | None = None  # Universal, where the corpus gives that too
    space_after: bool | None = None  # None where the corpus does not say


def cut_at_full_stops(words: Iterable[Word]) -> Iterator[list[Word]]:
    sentence: list[Word] = []
    for word in words:
        if sentence and sentence[-1].form in (".", "!", "?") and not _CLINGS_LEFT.fullmatch(word.form):
            yield sentence
            sentence = []
        sentence.append(word)
    yield sentence


def add_sentences(text: Text, sentences: Iterable[Sequence[Word]]) -> None:
    sentences = iter(sentences)
    first = list(islice(sentences, TAGS_SAMPLED))
    tagset, _ = recognise_tagset(word.tag for word in islice(chain.from_iterable(first), TAGS_SAMPLED))
    tags_of = cache(lambda tag: look_up(tag, tagset))
    text.tokens = []
    for sentence in chain(first, sentences):
        words = [word._replace(form=form) for word in sentence if (form := tidy(word.form))]
        if not words:
            continue
        tags = [tags_of(word.tag) for word in words]
        if tagset is not UNIVERSAL:
            tags = settle_in_context([word.form for word in words], tags)
        passage, tokens = _spell_out(words, tags)
        text.passages.append(passage)
        text.tokens.append(tokens)


def _spell_out(words: Sequence[Word], tags: Sequence[Tags]) -> tuple[str, list[GivenToken]]:
    pieces, tokens, length = [], [], 0
    for before, word, (pos, penn) in zip([None, *words], words, tags, strict=False):
        if before and _is_spaced(before, word):
            pieces.append(" ")
            length += 1
        lemma = tidy(word.lemma or "").lower()
        pos = word.pos if word.pos in UNIVERSAL else pos
        tokens.append(
            GivenToken(length, length + len(word.form), None if lemma in _NO_LEMMA else lemma, pos, penn)
        )
        pieces.append(word.form)
        length += len(word.form)
    return "".join(pieces), tokens


def _is_spaced(before: Word, word: Word) -> bool:
    if before.space_after is not None:
        return before.space_after
    return before.form not in ("(", "[", "“", "‘") and not _CLINGS_LEFT.fullmatch(word.form)
