"""CLMET 3.1: a header of tags with no root, then a sentence to a line, plain or as `word_TAG`."""

import html
import re
from collections.abc import Iterator

from semchange_assets.corpus.readers.attributes import describe_from
from semchange_assets.corpus.readers.entry import Entry
from semchange_assets.corpus.readers.tagged import Word, add_sentences
from semchange_assets.corpus.texts import Text, Unreadable

_FIELD = re.compile(r"<(id|year|author|title|genre)>([^<]*)</\1>")
_PAGE = re.compile(r"<page\b[^<>]*>(?:[^<]{0,40}</page>)?")
_MARKUP = re.compile(r"</?[a-zA-Z][^<>\n]*>")
_TAGGED = re.compile(r"(.+)_([^_a-z]+)")


def read_clmet(entry: Entry) -> Iterator[Text]:
    header, opened, body = entry.text().partition("<text>")
    body, closed, _ = body.rpartition("</text>")
    if not (opened and closed):
        raise Unreadable("it lacks CLMET's <text> or </text>, so it seems cut short")
    text = describe_from(
        entry, {name: html.unescape(value.strip()) for name, value in _FIELD.findall(header)}
    )
    body = _MARKUP.sub(" ", re.sub(r"</?p\b[^<>]*>", "\n\n", _PAGE.sub(" ", body)))
    sample = body[:20_000].split()
    if 2 * sum(bool(_TAGGED.fullmatch(token)) for token in sample) > len(sample):
        add_sentences(text, [[_word(token) for token in line.split()] for line in body.splitlines()])
    else:
        text.passages = entry.paragraphs(html.unescape(body))
    yield text


def _word(token: str) -> Word:
    tagged = _TAGGED.fullmatch(token)
    return Word(html.unescape(tagged[1]), tag=tagged[2]) if tagged else Word(token.strip("_"))
