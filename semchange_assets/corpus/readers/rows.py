"""One text to a row: JSON Lines, CSV, Excel and Parquet."""

import json
from collections.abc import Iterable, Iterator, Mapping

import pyarrow as pa
import pyarrow.parquet as pq

from semchange_assets.corpus.readers.entry import Entry
from semchange_assets.corpus.spreadsheets import (
    Layout,
    Row,
    cell_text,
    match_headings,
    read_delimited,
    read_workbook,
)
from semchange_assets.corpus.texts import Text, Unreadable

EXCEL_CELL_LIMIT = 32_767


def read_json_lines(entry: Entry) -> Iterator[Text]:
    for number, line in enumerate(entry.lines(), start=1):
        if not line.strip():
            continue
        place = f"line {number}"
        try:
            yield _from_record(entry, place, json.loads(line))
        except (ValueError, RecursionError) as error:
            yield Text(entry.name, place, problem=f"{place} is not valid JSON ({error})")
        except Unreadable as reason:
            yield Text(entry.name, place, problem=str(reason))


def read_json(entry: Entry) -> Iterator[Text]:
    """An array of objects, or one object."""
    try:
        records = json.loads(entry.text())
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"it is not valid JSON ({error})") from None
    yield from _from_records(entry, records if isinstance(records, list) else [records])


def read_parquet(entry: Entry) -> Iterator[Text]:
    try:
        with entry.seekable() as file:
            batches = pq.ParquetFile(file).iter_batches(batch_size=64)
            yield from _from_records(entry, (record for batch in batches for record in batch.to_pylist()))
    except pa.ArrowException as error:
        raise Unreadable(f"it is damaged or cut short ({error})") from None


def read_csv(entry: Entry) -> Iterator[Text]:
    return _from_rows(entry, read_delimited(entry.lines(), _layout(entry)))


def read_excel(entry: Entry) -> Iterator[Text]:
    return _from_rows(entry, read_workbook(entry.data(), _layout(entry)))


def _layout(entry: Entry) -> Layout:
    return Layout([("text",)], entry.options.columns)


def _from_rows(entry: Entry, rows: Iterable[Row]) -> Iterator[Text]:
    for number, fields in rows:
        if len(fields["text"]) == EXCEL_CELL_LIMIT:
            fields["problem"] = (
                f"its text ends at {EXCEL_CELL_LIMIT:,} characters, where Excel cuts a cell off"
            )
        yield _from_fields(entry, f"row {number}", fields)


def _from_records(entry: Entry, records: Iterable[object]) -> Iterator[Text]:
    for number, record in enumerate(records, start=1):
        try:
            yield _from_record(entry, f"row {number}", record)
        except Unreadable as reason:
            yield Text(entry.name, f"row {number}", problem=str(reason))


def _from_record(entry: Entry, place: str, record: object) -> Text:
    if not isinstance(record, dict):
        raise Unreadable(f"{place} is not a JSON object")
    values = list(record.values())
    places = match_headings(list(record), _layout(entry))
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
        passages=entry.paragraphs(fields["text"]),
        problem=fields.get("problem"),
    )
