"""A text's own date, author and title, from a TEI header that is mostly about its digital edition."""

import re
from collections.abc import Iterator
from contextlib import suppress

from semchange_assets.corpus.dates import parse_date
from semchange_assets.corpus.readers.markup import Element, words_of
from semchange_assets.corpus.texts import Text, Unreadable

FIRST_DIGITAL_YEAR = 1971

_DIGITAL = re.compile(
    r"digital|electronic|gutenberg|wikisource|database|text archive|online|e-?(text|book)|http", re.I
)
_NOT_THE_TEXTS_DATE = {"author", "editor", "respstmt", "note", "notesstmt", "title", "seriesstmt", "series"}
_NOT_THE_TEXTS_DATE |= {"availability", "provenance", "acquisition", "additional", "relateditem"}
_CITATIONS = ("bibl", "biblfull", "biblstruct", "msdesc", "p", "sourcedesc")


def describe(name: str, header: Element | None, body: Element | None = None) -> Text:
    text = Text(name)
    if header is not None:
        title = words_of(header.find(".//titlestmt/title")) or ""
        text.title = re.sub(r"( ?: ELTeC edition)+$", "", title, flags=re.IGNORECASE) or None
        authors = (header.find(path) for path in ("filedesc/titlestmt/author", ".//sourcedesc//author"))
        text.author = next((_person(author) for author in authors if author is not None), None)
        text.date = _own_date(header)
    if body is not None and not text.date:
        stated = [*body.iterfind(".//docdate"), *body.iterfind(".//interp[@type='date']")]
        text.date = _written(stated[0]) if stated else None
    return text


def _person(author: Element) -> str | None:
    surname, forename = (words_of(author.find(f".//{part}")) for part in ("surname", "forename"))
    return f"{surname}, {forename}" if surname and forename else words_of(author)


def _written(date: Element) -> str | None:
    ends = [date.get(name) for name in ("notbefore", "from", "notafter", "to") if date.get(name)]
    if len(ends) == 2:
        return " to ".join(ends)
    if ends and not words_of(date):
        return f"{'after' if date.get('notbefore') or date.get('from') else 'before'} {ends[0]}"
    return date.get("when") or date.get("value") or words_of(date)


def _own_date(header: Element) -> str | None:
    """The first edition's date if one is marked; otherwise the earliest that is not a digital edition's."""
    first = [
        date for date in header.iterfind(".//sourcedesc//bibl[@type='firstEdition']//date") if _written(date)
    ]
    dated, unclear = [], []
    for date in first or _candidates(header):
        written = _written(date) or ""
        try:
            year = parse_date(written).earliest
        except Unreadable:
            unclear.append(written)
            continue
        if year < FIRST_DIGITAL_YEAR or first or not _is_digital(date, year, header):
            dated.append((year, written))
    return min(dated)[1] if dated else next(filter(None, unclear), None)


def _candidates(header: Element) -> Iterator[Element]:
    yield from header.iterfind(".//correspaction[@type='sent']//date")
    yield from header.iterfind(".//creation//date")
    for source in header.iter("sourcedesc"):
        for date in source.iter("date", "origdate"):
            if not _NOT_THE_TEXTS_DATE & {ancestor.tag for ancestor in date.iterancestors()}:
                yield date


def _is_digital(date: Element, year: int, header: Element) -> bool:
    citation = next(date.iterancestors(*_CITATIONS), None)
    if citation is not None and _DIGITAL.search(f"{citation.get('type')} {words_of(citation)}"):
        return True
    if date.getparent().tag == "creation":  # often misused for the making of the file
        for release in header.iterfind("filedesc/publicationstmt//date"):
            with suppress(Unreadable):
                return abs(parse_date(_written(release) or "").earliest - year) <= 5
    return False
