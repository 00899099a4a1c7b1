"""COHA, as running text or as word, lemma and tag. A run of `@` stands for words withheld for copyright."""

import re
from collections.abc import Iterator
from itertools import chain, groupby
from pathlib import PurePosixPath

from semchange_assets.corpus.paragraphs import tidy
from semchange_assets.corpus.readers.entry import Entry
from semchange_assets.corpus.readers.tagged import Word, add_sentences, cut_at_full_stops
from semchange_assets.corpus.texts import Text

FILE_NAME = re.compile(r"([a-z]{2,4})_(\d{4})_(\d+)\b", re.IGNORECASE)
TEXT_ID = re.compile(r"(?:@@|##)(\d+)\b")
_BREAK = re.compile(r"(?<!\S)(?:(?:@|<p>|<P>|//)(?:\s+|$))+")


def _describe(entry: Entry, own_id: str | None) -> Text:
    """The file's name gives genre and year. The sources table, as `metadata`, is matched by the id."""
    named = FILE_NAME.match(PurePosixPath(entry.name).name)
    if named and own_id in (None, named[3]):
        return Text(entry.name, id=named[3], date=named[2], genre=named[1])
    return Text(entry.name, id=own_id)


def read_coha(entry: Entry) -> Iterator[Text]:
    text = _describe(entry, None)
    for line in entry.lines():
        if opening := TEXT_ID.match(line := line.strip()):
            if text.passages:
                yield text
            text, line = _describe(entry, opening[1]), line[opening.end() :]
        text.passages += filter(None, map(tidy, _BREAK.split(line)))
    yield text


def read_coha_wlp(entry: Entry) -> Iterator[Text]:
    own_id: str | None = None
    words: list[Word] = []
    for line in chain(entry.lines(), [None]):
        cells = line.strip("\r\n").replace("\x00", "").split("\t") if line else []
        following = _id_in(cells) or own_id
        if words and (line is None or following != own_id):
            text = _describe(entry, own_id)
            stretches = groupby(words, lambda word: bool(_BREAK.fullmatch(word.form)))
            add_sentences(
                text, [each for is_gap, run in stretches if not is_gap for each in cut_at_full_stops(run)]
            )
            yield text
            words = []
        own_id = following
        if len(cells) >= 3 and not TEXT_ID.match(cells[-3]) and cells[0] != "textID":
            words.append(Word(cells[-3], cells[-2], cells[-1]))


def _id_in(cells: list[str]) -> str | None:
    """Newer releases begin each row with the text's id."""
    if len(cells) > 3 and cells[0].isdecimal():
        return cells[0]
    opening = TEXT_ID.match(cells[0]) if cells else None
    return opening[1] if opening else None
