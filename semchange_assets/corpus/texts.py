"""What a reader makes of a file."""

from dataclasses import dataclass, field


class Unreadable(Exception):
    """A file or row cannot be used. The message completes "it was rejected because ..."."""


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
    problem: str | None = None
