"""One text to a row: JSON Lines, CSV, Excel and Parquet."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from semchange_assets.corpus.dates import years_of
from semchange_assets.corpus.debris import MISSING
from semchange_assets.corpus.readers.entry import Entry
from semchange_assets.corpus.spreadsheets import (
    Dating,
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
            yield from _from_record(entry, place, json.loads(line))
        except (ValueError, RecursionError) as error:
            yield Text(entry.name, place, problem=f"{place} is not valid JSON ({error})")
        except Unreadable as reason:
            yield Text(entry.name, place, problem=str(reason))


def read_json(entry: Entry) -> Iterator[Text]:
    """An array of objects, one object, or an object of columns."""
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
            yield from _from_record(entry, f"row {number}", record)
        except Unreadable as reason:
            yield Text(entry.name, f"row {number}", problem=str(reason))


def _from_record(entry: Entry, place: str, record: object) -> Iterator[Text]:
    if not isinstance(record, dict):
        raise Unreadable(f"{place} is not a JSON object")
    values, dating = list(record.values()), Dating(list(record), _layout(entry))
    fields = {field: values[at] for field, at in match_headings(list(record), _layout(entry)).items()}
    if "text" not in fields:
        raise Unreadable(f"it has no field `text`, only {', '.join(record)}; name the right one in `columns`")
    rows = _transposed(fields)
    for number, row in enumerate(rows, start=1):
        if isinstance(row.get("year"), dict | list) and len(years_of(cell_text(row["year"]).split(";"))) != 1:
            raise Unreadable(f"{place} has several dates; give each text its own object, with one date")
        cells = {field: cell_text(value) for field, value in row.items()} | {"text": _running(row["text"])}
        given = {field: cell for field, cell in cells.items() if not MISSING.fullmatch(cell)}
        given |= dating(given.get("year", ""), values if len(rows) == 1 else [])
        yield _from_fields(entry, f"{place}.{number}" if len(rows) > 1 else place, given)


def _transposed(fields: dict[str, Any]) -> list[dict[str, Any]]:
    """pandas and R write a table as one object, with a column for each field."""
    text, year = fields["text"], fields.get("year", fields.get("id", ""))
    if type(text) is not type(year) or not isinstance(text, dict | list) or len(text) != len(year):
        return [fields]
    columns = {
        field: dict(enumerate(value)) if isinstance(value, list) else value for field, value in fields.items()
    }
    return [
        {field: column.get(key) if isinstance(column, dict) else column for field, column in columns.items()}
        for key in columns["text"]
    ]


def _running(text: object) -> str:
    """From a string, or a list of paragraphs, of words, or of such lists."""
    if isinstance(text, dict):
        raise Unreadable("its `text` holds objects, not a string; give each text its own object")
    if not isinstance(text, list):
        return cell_text(text)
    parts = [_running(part) for part in text]
    are_words = sum(" " in part for part in parts) <= len(parts) / 10
    return (" " if are_words else "\n\n").join(parts)


def _from_fields(entry: Entry, place: str, fields: Mapping[str, str]) -> Text:
    return Text(
        entry.name,
        place,
        id=fields.get("id") or fields.get("file") or None,
        date=fields.get("year") or None,
        author=fields.get("author") or None,
        title=fields.get("title") or None,
        genre=fields.get("genre") or None,
        source=fields.get("source") or None,
        passages=entry.paragraphs(fields.get("text", "")),
        problem=fields.get("problem"),
        doubt=fields.get("doubt"),
    )
