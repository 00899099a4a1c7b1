"""Plain text, and Project Gutenberg's without its boilerplate."""

import re
from collections.abc import Iterator

from semchange_assets.corpus.readers.entry import Entry
from semchange_assets.corpus.texts import Text, Unreadable

_FLAGS = re.IGNORECASE | re.MULTILINE
_START = re.compile(
    r"^\W*\* ?START OF (?:THE|THIS) (?:COPYRIGHTED )?PROJECT GUTENBERG(?:[^*]{0,300}\*+|.*)", _FLAGS
)
_SMALL_PRINT_START = re.compile(r"^\W*START\W*THE SMALL PRINT", _FLAGS)
_SMALL_PRINT_END = re.compile(r"^\W*END\W*THE SMALL PRINT.*", _FLAGS)
_END = re.compile(
    r"^[ \t*]*(?:THE )?END OF (?:THE |THIS )?(?:COPYRIGHTED )?(?:ETEXT OF )?PROJECT GUTENBERG", _FLAGS
)
_CREDIT = re.compile(
    r"^\W*(?:(?:this )?(?:e-?text|e-?book|file|text) (?:was )?)?"
    r"(?:(?:produced|prepared|typed|scanned|transcribed|digiti[sz]ed|proofread)"
    r"(?: and \w+)? (?:by|from)|credits:)"
    r"|project gutenberg|\be-?(?:text|book)\b"
    r"|distributed proofread|^\W*transcriber.?s.? note|https?:|www\.",
    re.IGNORECASE,
)
_FURNITURE = re.compile(
    r"\[(?:illustration|footnote|sidenote|transcriber|picture|pg |page \d)(?:[^\[\]]|\[[^\[\]]*\]){0,5000}\]"
    r"|(?<=\S)\[(?:\d{1,3}|[A-Z*])\]",
    re.IGNORECASE,
)
EDGE_PARAGRAPHS = 8  # the volunteers' credits stand this near the start or the end


def read_plain(entry: Entry) -> Iterator[Text]:
    yield Text(entry.name, passages=entry.paragraphs(entry.text()))


def is_gutenberg(head: str) -> bool:
    return bool(
        _START.search(head) or _SMALL_PRINT_END.search(head) or "Project Gutenberg Etext" in head[:500]
    )


def read_gutenberg(entry: Entry) -> Iterator[Text]:
    """The release date is the digital edition's, so the year must come from a metadata table."""
    whole = "\n".join(entry.text().splitlines())
    start, small_print = _START.search(whole), _SMALL_PRINT_END.search(whole, 0, 30_000)
    if (
        small_print
        and (earlier_end := _END.search(whole, 0, small_print.start()))
        and earlier_end.start() > 500
    ):
        small_print = None  # a short text with the small print at its foot
    body_start = max((marker.end() for marker in (start, small_print) if marker), default=0)
    end = _END.search(whole, body_start) or _SMALL_PRINT_START.search(whole, body_start)
    if start and not end and not entry.options.format:
        raise Unreadable(
            "it has Project Gutenberg's opening marker and not the closing one, so it seems cut short; if it "
            'is whole, set format = "gutenberg"'
        )
    paragraphs = entry.paragraphs(_FURNITURE.sub("", whole[body_start : end.start() if end else None]))
    yield Text(
        entry.name,
        author=_field("Author", whole[:body_start]),
        title=_field("Title", whole[:body_start]),
        passages=[
            paragraph
            for at, paragraph in enumerate(paragraphs)
            if EDGE_PARAGRAPHS <= at < len(paragraphs) - EDGE_PARAGRAPHS or not _CREDIT.search(paragraph)
        ],
    )


def _field(name: str, header: str) -> str | None:
    found = re.search(rf"^{name}: *(.+)", header, re.MULTILINE)
    return found[1] if found else None
