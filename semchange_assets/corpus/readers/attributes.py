"""A text's description from loosely named attributes, as vertical files and CoNLL-U comments have them."""

from collections.abc import Mapping

from semchange_assets.corpus.readers.entry import Entry
from semchange_assets.corpus.spreadsheets import Layout, match_headings
from semchange_assets.corpus.texts import Text

_OTHER_NAMES = {"year": ("datecreated", "created", "date_created"), "genre": ("type",)}


def describe_from(entry: Entry, attributes: Mapping[str, str], place: str | None = None) -> Text:
    named = {name.lower(): value for name, value in attributes.items() if value}
    values = list(named.values())
    fields = {
        field: values[at]
        for field, at in match_headings(list(named), Layout([], entry.options.columns)).items()
    }
    for field, names in _OTHER_NAMES.items():
        fields.setdefault(field, next((named[name] for name in names if name in named), ""))
    date, author, title, genre, own_id = (
        fields.get(field) or None for field in ("year", "author", "title", "genre", "id")
    )
    return Text(entry.name, place, id=own_id, date=date, author=author, title=title, genre=genre)
