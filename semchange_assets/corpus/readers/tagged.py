"""Sentences that came tokenised, as passages that keep their tokens, lemmas and tags."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain, islice
from typing import NamedTuple

from semchange_assets.corpus.debris import MISSING, without_markup
from semchange_assets.corpus.paragraphs import tidy
from semchange_assets.corpus.tagsets import UNIVERSAL, Tags, look_up, recognise_tagset, settle_in_context
from semchange_assets.corpus.texts import GivenToken, Text

TAGS_SAMPLED = 2000
REMEMBERED_FORMS = 1 << 16

_NO_LEMMA = re.compile(r"|_|<.+>|@\w+@|UNKNOWN|UNK")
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
        words = [word._replace(form=form) for word in sentence if (form := _form(word.form))]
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
        pos = word.pos if word.pos in UNIVERSAL else pos
        tokens.append(GivenToken(length, length + len(word.form), _lemma(word.form, word.lemma), pos, penn))
        pieces.append(word.form)
        length += len(word.form)
    return "".join(pieces), tokens


@lru_cache(maxsize=REMEMBERED_FORMS)
def _form(given: str) -> str:
    """Nothing, for a tag that a tokeniser took for a word."""
    return "" if re.fullmatch(r"</?[A-Za-z][^<>]*>", given) else tidy(without_markup(given))


@lru_cache(maxsize=REMEMBERED_FORMS)
def _lemma(form: str, given: str | None) -> str | None:
    """None for a mark that says that there is none. Of several, as in `|lie|lay|`, the first."""
    lemma = tidy(given or "")
    if lemma != form and (_NO_LEMMA.fullmatch(lemma) or MISSING.fullmatch(lemma)):
        return None
    lemma = tidy(without_markup(lemma.strip("|").partition("|")[0] or lemma)).lower()
    is_mark = any(map(str.isalpha, form)) and not any(map(str.isalnum, lemma))
    return None if is_mark else lemma or None


def _is_spaced(before: Word, word: Word) -> bool:
    if before.space_after is not None:
        return before.space_after
    return before.form not in ("(", "[", "“", "‘") and not _CLINGS_LEFT.fullmatch(word.form)
