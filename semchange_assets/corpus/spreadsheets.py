"""Tables as people save them: any usual separator, a title above the header, empty rows, Excel."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice

from python_calamine import CalamineError, CalamineWorkbook

from semchange_assets.corpus.decoding import decode
from semchange_assets.corpus.texts import Unreadable

ROWS_ABOVE_HEADER = 30
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

# The headings that each field goes by, best first, in lower case without spaces or punctuation.
HEADINGS = {
    "file": ("file", "filename", "filepath", "path", "fileid", "textfile"),
    "id": ("id", "textid", "docid", "documentid", "identifier"),
    "year": ("year", "publicationyear", "pubyear", "yearofpublication", "date", "publicationdate", "pubdate"),
    "author": ("author", "authors", "authorname", "creator", "writer"),
    "title": ("title",),
    "genre": ("genre", "texttype", "register"),
    "text": ("text", "fulltext", "content", "body"),
}

Row = tuple[int, dict[str, str]]

csv.field_size_limit(2**31 - 1)  # a cell may hold a novel


class NoHeader(Unreadable):
    pass


def _plain(heading: object) -> str:
    return re.sub(r"[\W_]", "", str(heading).casefold())


def match_headings(headings: Sequence[object], renamed: Mapping[str, str]) -> dict[str, int]:
    """Each field's place among the headings. `renamed` holds the user's own headings for fields."""
    plain = [_plain(heading) for heading in headings]
    places = {}
    for field, usual in HEADINGS.items():
        wanted = (_plain(renamed[field]), *usual) if field in renamed else usual
        if found := next((heading for heading in wanted if heading in plain), None):
            if plain.count(found) > 1:
                raise Unreadable(f"two of its columns are headed {found!r}; rename or remove one")
            places[field] = plain.index(found)
    return places


def cell_text(value: object) -> str:
    if isinstance(value, float):
        return "" if value != value else str(int(value)) if value.is_integer() else str(value)
    if isinstance(value, list):
        return "; ".join(map(cell_text, value))
    return "" if value is None else str(value).strip()


def read_table(
    data: bytes, needs: Sequence[Sequence[str]], renamed: Mapping[str, str], encoding: str | None = None
) -> Iterator[Row]:
    """Numbered rows as fields, below the first header that has one field of each group in `needs`.

    A row that cannot be trusted has the reason as its field `problem`.
    """
    is_workbook = data.startswith(WORKBOOK_SIGNATURES)
    seen: list[str] = []
    try:
        for rows in _sheets(data) if is_workbook else _separated(decode(data, encoding)):
            numbered = enumerate(rows, start=1)
            for _, header in _top(numbered):
                seen = max(seen, [cell for cell in header if cell], key=len)
                places = match_headings(header, renamed) if len(header) > 1 else {}
                if all(set(group) & set(places) for group in needs):
                    yield from _fields(numbered, header, places, is_workbook)
                    return
    except CalamineError as error:
        raise Unreadable(f"it is not a readable workbook ({error})") from None
    wanted = " and ".join(repr(renamed.get(group[0], group[0])) for group in needs)
    found = f" (its columns seem to be {', '.join(cell[:30] for cell in seen[:12])})" if seen else ""
    raise NoHeader(f"it has no header row with {wanted}{found}; rename the columns, or set `columns`")


def _top(numbered: Iterator[tuple[int, list[str]]]) -> Iterator[tuple[int, list[str]]]:
    try:
        yield from islice(numbered, ROWS_ABOVE_HEADER)
    except csv.Error:  # not this separator, then
        return


def _sheets(data: bytes) -> Iterator[Iterable[list[str]]]:
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    for name in workbook.sheet_names:
        rows = workbook.get_sheet_by_name(name).to_python(skip_empty_area=False)
        yield ([cell_text(cell) for cell in row] for row in rows)


def _separated(text: str) -> Iterator[Iterable[list[str]]]:
    for separator in "\t,;|":
        lines = io.StringIO(text, newline="")
        if separator == "\t":
            lines = io.StringIO(_quote_stray_quotes(text), newline="")
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        yield ([cell.strip() for cell in row] for row in rows)


def _quote_stray_quotes(text: str) -> str:
    """Tab-separated files are often written without quoting, yet a title may begin with a quote."""
    if "\t" not in text:
        return text
    stray = r'(?:^|(?<=\t))(?!"(?:[^"]|"")*+"(?:\t|\r?$))"[^\t\r\n]*'
    return re.sub(stray, lambda cell: '"' + cell[0].replace('"', '""') + '"', text, flags=re.MULTILINE)


def _fields(
    numbered: Iterator[tuple[int, list[str]]], header: list[str], places: dict[str, int], is_workbook: bool
) -> Iterator[Row]:
    number = 0
    try:
        for number, cells in numbered:
            if not any(cells) or cells == header:
                continue
            padded = list(chain(cells, [""] * len(header)))
            fields = {field: padded[place] for field, place in places.items()}
            if not is_workbook and any(cells[len(header) :]):
                fields["problem"] = (
                    f"row {number} has more cells than the header; put quotes round a cell that holds the "
                    "separator"
                )
            yield number, fields
    except csv.Error as error:
        where = f"row {number + 1}" if number else "its first row"
        raise Unreadable(f"{where} has a stray or unclosed quotation mark, or is cut off ({error})") from None
