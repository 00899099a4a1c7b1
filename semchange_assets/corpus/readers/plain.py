"""Plain text."""

from collections.abc import Iterator

from semchange_assets.corpus.paragraphs import split_paragraphs
from semchange_assets.corpus.readers.entry import Entry
from semchange_assets.corpus.texts import Text


def read_plain(entry: Entry) -> Iterator[Text]:
    yield Text(entry.name, passages=split_paragraphs(entry.text()))
