"""Parliamentary debates: historic Hansard XML, and ParlParse. A text is a day's sitting of one house."""

import re
from collections.abc import Iterator

from semchange_assets.corpus.dates import several_dates
from semchange_assets.corpus.readers.entry import Entry
from semchange_assets.corpus.readers.markup import APART, Element, Flow, outermost, parse_xml, words_of
from semchange_assets.corpus.texts import Text, Unreadable

SITTINGS = (
    "housecommons", "houselords", "writtenanswers", "writtenstatements", "westminsterhall",
    "grandcommitteereport",
)  # fmt: skip
GENRE = "parliamentary debate"


def _speakers_name(element: Element) -> str | None:
    """A name that only announces a speech. In "Mr. Beith asked the Secretary", it is the subject."""
    if element.tag != "member":
        return None
    following = element.getnext()
    tail = (element.tail or "").strip()
    announces = tail.startswith(":") or (
        not tail and following is not None and following.tag == "membercontribution"
    )
    return APART if announces else None


_HISTORIC = Flow(
    blocks={"p", "title", "section", "li", "quote", "membercontribution"},
    dropped={"col", "image", "date", "division", "table"},
    lines={"lb"},
    special=_speakers_name,
)
_PARLPARSE = Flow(
    blocks={"p", "speech", "ques", "reply", "major-heading", "minor-heading", "oral-heading", "li"},
    dropped={"division", "table", "gidredirect"},
    lines={"br"},
)


def read_hansard(entry: Entry) -> Iterator[Text]:
    sittings = list(outermost(parse_xml(entry), *SITTINGS))
    if not sittings:
        raise Unreadable("it holds no sitting, such as <housecommons>")
    for number, sitting in enumerate(sittings, start=1):
        stated = sitting.find(".//date")
        date = None if stated is None else stated.get("format") or words_of(stated)
        paragraphs = (re.sub(r"^(\d+\. )?: ?", "", each) for each in _HISTORIC.paragraphs(sitting, entry))
        yield Text(
            entry.name,
            place=f"sitting {number}" if len(sittings) > 1 else None,
            date=date,
            title=", ".join(filter(None, [words_of(sitting.find("title")), date])),
            genre=GENRE,
            passages=list(filter(None, paragraphs)),
        )


def read_parlparse(entry: Entry) -> Iterator[Text]:
    root = parse_xml(entry)
    names = [*(element.get("id", "") for element in root), entry.name]
    dates = [found[0] for name in names if (found := re.search(r"\d{4}-\d\d-\d\d", name))]
    date = dates[0] if dates else None
    yield Text(
        entry.name,
        date=date,
        title=f"Hansard, {date}" if date else None,
        genre=GENRE,
        passages=_PARLPARSE.paragraphs(root, entry),
        doubt=several_dates(dates),
        superseded=root.get("latest") == "no",
    )
