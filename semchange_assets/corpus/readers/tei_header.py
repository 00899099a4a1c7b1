"""A text's own date, author and title, from a TEI header that is mostly about its digital edition."""

import re
from collections.abc import Iterator
from contextlib import suppress

from semchange_assets.corpus.dates import parse_date, several_dates, years_of
from semchange_assets.corpus.readers.markup import Element, words_of
from semchange_assets.corpus.texts import Text, Unreadable

FIRST_DIGITAL_YEAR = 1971
LONG_UNPUBLISHED = 10  # years

_PUBLIC_EVENTS = ("print", "premiere", "publication", "performance")
_PARTS = ("text", "div", *(f"div{level}" for level in range(8)))
_NAME_PARTS = ("surname", "forename")
_NO_PART_OF_A_NAME = ("idno", "note", "affiliation", "email", "birth", "death")
_DIGITAL = re.compile(
    r"digital|electronic|gutenberg|wikisource|database|text archive|online|e-?(text|book)|http", re.I
)
_NOT_THE_TEXTS_DATE = {"author", "editor", "respstmt", "note", "notesstmt", "title", "seriesstmt", "series"}
_NOT_THE_TEXTS_DATE |= {"availability", "provenance", "acquisition", "additional", "relateditem"}
_CITATIONS = ("bibl", "biblfull", "biblstruct", "msdesc", "p", "sourcedesc")


def describe(name: str, member: Element, bodies: list[Element]) -> Text:
    """`member` is a <TEI>, or a header alone."""
    text, header = Text(name), next(member.iter("teiheader", "header"), None)
    if header is not None:
        title = words_of(header.find(".//titlestmt/title")) or ""
        text.title = re.sub(r"( ?: ELTeC edition)+$", "", title, flags=re.IGNORECASE) or None
        authors = (header.find(path) for path in ("filedesc/titlestmt/author", ".//sourcedesc//author"))
        text.author = next((_person(author) for author in authors if author is not None), None)
    text.date = _date_of_events(member) or (None if header is None else _own_date(header))
    stated = [_written(date) for body in bodies for date in _stated_dates(body)]
    text.date = text.date or next(filter(None, stated), None)
    inner = member.xpath(".//correspaction[@type='sent']//date | .//dateline//date | .//opener//date")
    inner += [part for body in bodies for part in body.iter(*_PARTS) if part.get("when")]
    # A dateline without `when` is as often that of a letter which the author quotes.
    text.doubt = several_dates([*stated, *(date.get("when") for date in inner)])
    return text


def detach_dated_parts(bodies: list[Element]) -> list[tuple[Element, str]]:
    """Where a group's texts or a collection's divisions state different years, each is taken out."""
    parts: dict[Element, str] = {}
    for date in (date for body in bodies for date in _stated_dates(body)):
        if written := _written(date):
            around = list(date.iterancestors(*_PARTS, "front"))
            names = [each.tag for each in around]
            # A title page speaks for its whole text.
            parts.setdefault(around[names.index("front") + 1 if "front" in names[:-1] else 0], written)
    if len(years_of(parts.values())) < 2:
        return []
    inner = [(part, written) for part, written in parts.items() if part not in bodies]
    for part, _ in inner:
        gap = part.makeelement("div")
        gap.tail, part.tail = part.tail, None
        part.getparent().replace(part, gap)
    return inner


def _stated_dates(body: Element) -> list[Element]:
    return body.xpath(".//docdate | .//interp[@type='date']")


def _person(author: Element) -> str | None:
    name = next(author.iter("persname", "name"), author)
    surname, forename = (" ".join(words_of(each) or "" for each in name.iter(part)) for part in _NAME_PARTS)
    if surname and forename:
        return f"{surname}, {forename}"
    own = author if name.tag == "name" else name
    asides = " or ".join(f"ancestor::{tag}" for tag in _NO_PART_OF_A_NAME)
    return " ".join("".join(own.xpath(f".//text()[not({asides})]")).split()) or None


def _date_of_events(member: Element) -> str | None:
    """As DraCor dates a play: by its first printing or performance, unless it was written long before."""
    dated: dict[str, tuple[int, str]] = {}
    for event in member.xpath(".//standoff//event | .//sourcedesc//event"):
        written = _written(event)
        if written and (years := years_of([written])):
            dated.setdefault(event.get("type", "").lower(), (years[0], written))
    public = min((dated[kind] for kind in _PUBLIC_EVENTS if kind in dated), default=None)
    made = dated.get("written")
    chosen = made if made and (not public or public[0] - made[0] > LONG_UNPUBLISHED) else public
    return chosen[1] if chosen else None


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
