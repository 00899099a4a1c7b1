"""What a reader makes of a file."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Unreadable(Exception):
    """A file or row cannot be used. The message completes "it was rejected because ..."."""


class GivenToken(NamedTuple):
    """A token that came with the corpus. The tagger fills in what is None."""

    start: int
    end: int
    lemma: str | None
    pos: str | None
    tag: str | None


@dataclass
class Text:
    file: str
    place: str | None = None  # such as "line 12", where a file holds many texts
    id: str | None = None
    date: str | None = None
    author: str | None = None
    title: str | None = None
    genre: str | None = None
    passages: list[str] = field(default_factory=list)
    tokens: list[list[GivenToken]] | None = None  # for each passage, which is then one sentence
    source: str | None = None  # the collection that it was taken from
    format: str | None = None
    problem: str | None = None
    doubt: str | None = None  # why it may be misread, though it is used
    superseded: bool = False  # its publisher has issued a later version
    describes: list[str] | None = None  # for a header or a catalogue, which is no text: the files it is about
