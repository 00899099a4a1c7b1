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
SAMPLE_LINES = 2000
SEPARATORS = "\t,;|"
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
    "form": ("form", "spelling", "old", "original", "variant", "printed", "from"),
    "norm": ("norm", "modern", "new", "normalised", "normalized", "standard", "to"),
}

Row = tuple[int, dict[str, str]]
Needs = Sequence[Sequence[str]]

_QUOTED_CELL = re.compile(r'(?:^|(?<=\t))"(?:[^"]++|"")*+"(?=\t|\r?$)', re.MULTILINE)
_STRAY_QUOTE = re.compile(r'(?:^|\t)"', re.MULTILINE)

csv.field_size_limit(2**31 - 1)  # a cell may hold a novel


def _plain(heading: object) -> str:
    return re.sub(r"[\W_]", "", str(heading).casefold())


def match_headings(headings: Sequence[object], renamed: Mapping[str, str]) -> dict[str, int]:
    """Each field's place among the headings. `renamed` holds the user's own headings for fields."""
    plain = [_plain(heading) for heading in headings]
    places = {}
    for field, usual in HEADINGS.items():
        wanted = (_plain(renamed[field]), *usual) if field in renamed else usual
        if found := next((heading for heading in wanted if heading in plain), None):
            places[field] = plain.index(found)
    return places


def cell_text(value: object) -> str:
    if isinstance(value, float):
        return "" if value != value else str(int(value)) if value.is_integer() else str(value)
    if isinstance(value, list):
        return "; ".join(map(cell_text, value))
    return "" if value is None else str(value).strip()


def read_table(
    data: bytes, needs: Needs, renamed: Mapping[str, str], encoding: str | None = None
) -> Iterator[Row]:
    """Numbered rows as fields, below the first header that has one field of each group in `needs`.

    A row that cannot be trusted has the reason as its field `problem`.
    """
    if data.startswith(WORKBOOK_SIGNATURES):
        return read_workbook(data, needs, renamed)
    return read_delimited(io.StringIO(decode(data, encoding).text, newline=""), needs, renamed)


def read_workbook(data: bytes, needs: Needs, renamed: Mapping[str, str]) -> Iterator[Row]:
    """From every sheet that has such a header."""
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [
            [
                [cell_text(cell) for cell in row]
                for row in workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(False)
            ]
            for name in workbook.sheet_names
        ]
    except CalamineError as error:
        raise Unreadable(f"it is not a readable workbook ({error})") from None
    headed = [(rows, at) for rows in sheets if (at := _header_index(rows, needs, renamed)) is not None]
    if not headed:
        raise _no_header((row for rows in sheets for row in rows[:ROWS_ABOVE_HEADER]), needs, renamed)
    for rows, at in headed:
        yield from _fields(rows[at], rows[at + 1 :], at + 1, renamed, may_overflow=False)


def read_delimited(lines: Iterable[str], needs: Needs, renamed: Mapping[str, str]) -> Iterator[Row]:
    lines = iter(lines)
    sample = list(islice(lines, SAMPLE_LINES))
    seen: list[list[str]] = []
    for separator in sorted(SEPARATORS, key=lambda separator: -_most_fields(sample, separator, renamed)):
        top = _top_rows(sample, separator)
        seen += top
        if (at := _header_index(top, needs, renamed)) is not None:
            # Tab-separated files are often written without quoting, yet a title may begin with a quote.
            is_unquoted = separator == "\t" and _has_stray_quote(sample)
            rows = csv.reader(
                chain(sample[at + 1 :], lines),
                delimiter=separator,
                skipinitialspace=True,
                strict=True,
                quoting=csv.QUOTE_NONE if is_unquoted else csv.QUOTE_MINIMAL,
            )
            yield from _fields(top[at], rows, at + 1, renamed, may_overflow=True)
            return
    raise _no_header(seen, needs, renamed)


def _has_stray_quote(sample: list[str]) -> bool:
    closing = 'cut"' if len(sample) == SAMPLE_LINES else ""  # the sample may end inside a cell
    return bool(_STRAY_QUOTE.search(_QUOTED_CELL.sub("", "".join(sample) + closing)))


def _top_rows(lines: list[str], separator: str) -> list[list[str]]:
    single_lines = ([line[:10_000].strip("\r\n")] for line in lines[:ROWS_ABOVE_HEADER])
    return [next(csv.reader(line, delimiter=separator, skipinitialspace=True), []) for line in single_lines]


def _most_fields(lines: list[str], separator: str, renamed: Mapping[str, str]) -> int:
    return max((len(match_headings(row, renamed)) for row in _top_rows(lines, separator)), default=0)


def _header_index(rows: Sequence[list[str]], needs: Needs, renamed: Mapping[str, str]) -> int | None:
    """A title such as "Text" can pass for a header, so the row that names the most fields wins."""
    fields = [set(match_headings(row, renamed)) for row in rows[:ROWS_ABOVE_HEADER]]
    fitting = [at for at, found in enumerate(fields) if all(found & set(group) for group in needs)]
    return max(fitting, key=lambda at: len(fields[at]), default=None)


def _no_header(rows: Iterable[list[str]], needs: Needs, renamed: Mapping[str, str]) -> Unreadable:
    filled = [[cell.strip() for cell in row if cell.strip()] for row in rows]
    likeliest = max(filled, key=lambda row: (len(match_headings(row, renamed)), len(row)), default=[])
    wanted = " and ".join(repr(renamed.get(group[0], group[0])) for group in needs)
    found = f" (the nearest is {', '.join(cell[:30] for cell in likeliest[:12])})" if likeliest else ""
    return Unreadable(f"it has no header row with {wanted}{found}; rename the columns, or set `columns`")


def _fields(
    header: list[str], rows: Iterable[list[str]], number: int, renamed: Mapping[str, str], may_overflow: bool
) -> Iterator[Row]:
    header = [cell.strip() for cell in header]
    places = match_headings(header, renamed)
    plain = [_plain(heading) for heading in header]
    if twice := next((header[place] for place in places.values() if plain.count(plain[place]) > 1), None):
        raise Unreadable(f"two of its columns are headed {twice!r}; rename or remove one")
    try:
        for row in rows:
            number += 1
            cells = [cell.strip() for cell in row]
            if not any(cells) or cells == header:
                continue
            fields = {field: cells[place] if place < len(cells) else "" for field, place in places.items()}
            if may_overflow and any(cells[len(header) :]):
                fields["problem"] = (
                    f"row {number} has more cells than the header; put quotes round a cell that holds the "
                    "separator"
                )
            yield number, fields
    except csv.Error as error:
        raise Unreadable(
            f"row {number + 1} has a stray or unclosed quotation mark, or is cut off ({error})"
        ) from None
