"""CLMET 3.1: a header of tags with no root, then a sentence to a line, plain or as `word_TAG`."""

import html
import re
from collections.abc import Iterator

from semchange_assets.corpus.paragraphs import IsWord
from semchange_assets.corpus.readers.attributes import facts_of, text_of
from semchange_assets.corpus.readers.entry import Entry
from semchange_assets.corpus.readers.tagged import Word, add_sentences
from semchange_assets.corpus.texts import Text, Unreadable

_FIELD = re.compile(r"<(id|year|author|title|genre)>([^<]*)</\1>")
_PAGE = re.compile(r"<page\b[^<>]*>(?:[^<]{0,40}</page>)?")
_MARKUP = re.compile(r"</?[a-zA-Z][^<>\n]*>")
_TAGGED = re.compile(r"(.+)_([^_a-z]+)")
_ELISION = re.compile(r"(?<!\S)([A-Za-z]+)(?:_\S+)? [`'](?:_\S+)? ([a-z]+)(?:_\S+)?(?!\S)")


def read_clmet(entry: Entry) -> Iterator[Text]:
    *parts, rest = entry.text().split("</text>")
    if not parts or "<text>" in rest or not all("<text>" in part for part in parts):
        raise Unreadable("it lacks CLMET's <text> or </text>, so it seems cut short")
    for number, part in enumerate(parts, start=1):
        header, _, body = part.partition("<text>")
        fields = {name: html.unescape(value.strip()) for name, value in _FIELD.findall(header)}
        text = text_of(entry, facts_of(entry, fields), number)
        body = _MARKUP.sub(" ", re.sub(r"</?p\b[^<>]*>", "\n\n", _PAGE.sub(" ", body)))
        sample = body[:20_000].split()
        body = _ELISION.sub(lambda spaced: _closed_up(spaced, entry.options.is_word), body)
        if 2 * sum(bool(_TAGGED.fullmatch(token)) for token in sample) > len(sample):
            add_sentences(text, ([_word(token) for token in line.split()] for line in body.splitlines()))
        else:
            text.passages = entry.paragraphs(body)
        yield text


def _closed_up(spaced: re.Match[str], is_word: IsWord) -> str:
    """CLMET's tokeniser took the apostrophe of pow'r for a quotation mark. The halves' tags are worthless."""
    head, tail = spaced.groups()
    is_elided = tail in ("d", "st") or any(is_word(head.lower() + letter + tail) for letter in "eiov")
    return f"{head}'{tail}" if is_elided and tail != "s" else spaced[0]


def _word(token: str) -> Word:
    tagged = _TAGGED.fullmatch(token)
    return Word(tagged[1], tag=tagged[2]) if tagged else Word(token.strip("_"))
