"""A text's description from loosely named attributes, as vertical files and CoNLL-U comments have them."""

import re
from collections.abc import Mapping
from typing import Any

from semchange_assets.corpus.debris import MISSING
from semchange_assets.corpus.readers.entry import Entry
from semchange_assets.corpus.spreadsheets import HEADINGS, Layout, match_headings
from semchange_assets.corpus.texts import Text

# Only in a table: here a speaker is a turn's, not a text's, and a decade stands beside a finer date.
_TOO_LOOSE = ("speaker", "informant", "decade", "century")
_USUAL = {field: [name for name in own if not name.startswith(_TOO_LOOSE)] for field, own in HEADINGS.items()}
_NAMES = {
    **{field: _USUAL[field] for field in ("id", "author", "title", "source")},
    "year": (*_USUAL["year"], "datecreated", "created", "when"),
    "genre": (*HEADINGS["genre"], "type"),
    "from": ("datefrom", "yearfrom", "notbefore", "startdate"),
    "to": ("dateto", "yearto", "notafter", "enddate"),
}

Facts = dict[str, str]  # some of id, date, author, title, genre and source


def facts_of(entry: Entry, attributes: Mapping[str, str]) -> Facts:
    named = {name: value for name, value in attributes.items() if value and not MISSING.fullmatch(value)}
    # CWB puts a structure's name before its attributes'.
    named |= {re.sub(r"^(?:text|doc)[_.]", "", name): value for name, value in named.items()} | named
    values, layout = list(named.values()), Layout([], entry.options.columns, _NAMES)
    facts = {field: values[at] for field, at in match_headings(list(named), layout).items()}
    span = " to ".join(dict.fromkeys(facts.pop(end) for end in ("from", "to") if end in facts))
    return facts | {"date": date} if (date := facts.pop("year", span)) else facts


def text_of(entry: Entry, facts: Facts, number: int = 1) -> Text:
    """`number` counts the file's texts."""
    known: dict[str, Any] = {
        name: facts.get(name) for name in ("id", "date", "author", "title", "genre", "source")
    }
    return Text(entry.name, f"text {number}" if number > 1 else None, **known)
