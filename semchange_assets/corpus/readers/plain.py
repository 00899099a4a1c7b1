"""Plain text, and Project Gutenberg's without its boilerplate."""

import re
from collections.abc import Iterator
from itertools import pairwise

from semchange_assets.corpus.dates import several_dates
from semchange_assets.corpus.layout import with_plain_line_ends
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
_NOTICE = re.compile(r"<<[^<>]{0,2000}?(?:gutenberg|electronic version)[^<>]{0,2000}>>", re.IGNORECASE)
_DATED_TAG = re.compile(
    r"""<\w[^<>]*?\b(?:year|date)=["']?([^"'<>]+)|<(?:year|date)>([^<>]+)""", re.IGNORECASE
)
EDGE_PARAGRAPHS = 8  # the volunteers' credits stand this near the start or the end


def read_plain(entry: Entry) -> Iterator[Text]:
    whole = entry.text()
    dates = (found[1] or found[2] for found in _DATED_TAG.finditer(whole)) if "<" in whole else ()
    yield Text(entry.name, passages=entry.paragraphs(whole), doubt=several_dates(dates))


def is_gutenberg(head: str) -> bool:
    return bool(
        _START.search(head) or _SMALL_PRINT_END.search(head) or "Project Gutenberg Etext" in head[:500]
    )


def read_gutenberg(entry: Entry) -> Iterator[Text]:
    """The release date is the digital edition's, so the year must come from a metadata table."""
    whole = with_plain_line_ends(entry.text())
    # Volumes may have been joined in one file, each with its own boilerplate.
    starts = [0, *[marker.start() for marker in _START.finditer(whole)][1:], len(whole)]
    header = whole[: found.end()] if (found := _START.search(whole) or _SMALL_PRINT_END.search(whole)) else ""
    authors = set(re.findall(r"^Author: *(.+)", whole, re.MULTILINE)) if len(starts) > 2 else set()
    yield Text(
        entry.name,
        author=_field("Author", header),
        title=_field("Title", header),
        passages=[passage for start, end in pairwise(starts) for passage in _volume(whole[start:end], entry)],
        doubt="it joins books by several authors; give each its own file" if len(authors) > 1 else None,
    )


def _volume(whole: str, entry: Entry) -> list[str]:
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
    body = _NOTICE.sub("", whole[body_start : end.start() if end else None])
    paragraphs = entry.paragraphs(_FURNITURE.sub("", body))
    inner = range(EDGE_PARAGRAPHS, len(paragraphs) - EDGE_PARAGRAPHS)
    return [
        paragraph
        for at, paragraph in enumerate(paragraphs)
        if not ("project gutenberg" in paragraph.lower() if at in inner else _CREDIT.search(paragraph))
    ]


def _field(name: str, header: str) -> str | None:
    found = re.search(rf"^{name}: *(.+)", header, re.MULTILINE)
    return found[1] if found else None
