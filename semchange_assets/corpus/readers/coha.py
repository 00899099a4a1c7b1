"""COHA, as running text or as word, lemma and tag. A run of `@` stands for words withheld for copyright."""

import re
from collections.abc import Iterator
from itertools import groupby, islice
from pathlib import PurePosixPath

from semchange_assets.corpus.debris import without_markup
from semchange_assets.corpus.paragraphs import tidy
from semchange_assets.corpus.readers.entry import Entry
from semchange_assets.corpus.readers.tagged import Word, add_sentences, cut_at_full_stops
from semchange_assets.corpus.texts import Text

FILE_NAME = re.compile(r"([a-z]{2,4})_(\d{4})_(\d+)\b", re.IGNORECASE)
TEXT_ID = re.compile(r"(?:@@|##)(\d+)\b")
_BREAK = re.compile(r"(?<!\S)(?:(?:@|<[pPhH]>|//)(?:\s+|$))+")
# Padding, what stands for an overlong string, a speaker's label, and what is left of an entity.
_NO_WORD = re.compile(r"(?<!\S)(?:q!|#|\S*TOOLONG|@[!(]\S+|&?nbsp;?|&;|&amp)(?!\S)")


def read_coha(entry: Entry) -> Iterator[Text]:
    def texts() -> Iterator[Text]:
        text = Text(entry.name)
        for line in entry.lines():
            if opening := TEXT_ID.match(line := line.replace("\x00", " ").strip()):
                if text.passages:
                    yield text
                text, line = Text(entry.name, id=opening[1]), line[opening.end() :]
            stretches = (_NO_WORD.sub("", without_markup(each)) for each in _BREAK.split(line))
            text.passages += filter(None, map(tidy, stretches))
        yield text

    return _named(entry, texts())


def read_coha_wlp(entry: Entry) -> Iterator[Text]:
    def texts() -> Iterator[Text]:
        for own_id, rows in groupby(_words(entry), lambda row: row[0]):
            text = Text(entry.name, id=own_id)
            stretches = groupby((word for _, word in rows), lambda word: bool(_BREAK.fullmatch(word.form)))
            add_sentences(
                text, (each for is_gap, run in stretches if not is_gap for each in cut_at_full_stops(run))
            )
            yield text

    return _named(entry, texts())


def _words(entry: Entry) -> Iterator[tuple[str | None, Word]]:
    """Each with its text's id, which newer releases put before every row."""
    own_id: str | None = None
    for line in entry.lines():
        cells = line.strip("\r\n").replace("\x00", "").split("\t")
        if len(cells) > 3 and cells[0].isdecimal():
            own_id = cells[0]
        elif opening := TEXT_ID.match(cells[0]):
            own_id = opening[1]
        if len(cells) < 3 or cells[0] == "textID" or TEXT_ID.match(cells[-3]):
            continue
        if not _NO_WORD.fullmatch(cells[-3]) and not re.fullmatch("-{3,}", cells[-1]):
            yield own_id, Word(cells[-3], cells[-2], cells[-1])


def _named(entry: Entry, texts: Iterator[Text]) -> Iterator[Text]:
    """A file of one text is the text that its name says: the id inside may be that of another edition."""
    named, first = FILE_NAME.match(PurePosixPath(entry.name).name), list(islice(texts, 2))
    for group in (first, texts):
        for text in group:
            if named and (len(first) == 1 or text.id in (None, named[3])):
                text.genre, text.date, text.id = named.groups()
            yield text
