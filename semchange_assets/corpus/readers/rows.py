"""One text to a row."""

import json
from collections.abc import Iterator, Mapping

from semchange_assets.corpus.paragraphs import split_paragraphs
from semchange_assets.corpus.readers.entry import Entry
from semchange_assets.corpus.spreadsheets import cell_text, match_headings
from semchange_assets.corpus.texts import Text, Unreadable


def read_json_lines(entry: Entry) -> Iterator[Text]:
    for number, line in enumerate(entry.stream, start=1):
        if not line.strip():
            continue
        place = f"line {number}"
        try:
            yield _from_record(entry, place, json.loads(line))
        except (ValueError, RecursionError) as error:
            yield Text(entry.name, place, problem=f"{place} is not JSON in UTF-8 ({error})")
        except Unreadable as reason:
            yield Text(entry.name, place, problem=str(reason))


def _from_record(entry: Entry, place: str, record: object) -> Text:
    if not isinstance(record, dict):
        raise Unreadable(f"{place} is not a JSON object")
    values = list(record.values())
    places = match_headings(list(record), entry.options.columns)
    if "text" not in places:
        raise Unreadable(f"it has no field `text`, only {', '.join(record)}; name the right one in `columns`")
    if isinstance(paragraphs := values[places["text"]], list):
        values[places["text"]] = "\n\n".join(map(cell_text, paragraphs))
    return _from_fields(entry, place, {field: cell_text(values[at]) for field, at in places.items()})


def _from_fields(entry: Entry, place: str, fields: Mapping[str, str]) -> Text:
    return Text(
        entry.name,
        place,
        id=fields.get("id") or fields.get("file") or None,
        date=fields.get("year") or None,
        author=fields.get("author") or None,
        title=fields.get("title") or None,
        genre=fields.get("genre") or None,
        passages=split_paragraphs(fields["text"]),
        problem=fields.get("problem"),
    )
