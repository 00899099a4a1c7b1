"""Tables as people save them: any usual separator, a title above the header, empty rows, Excel."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, count, islice
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook

from semchange_assets.corpus.date_cells import years_shown_as_days
from semchange_assets.corpus.dates import parse_date
from semchange_assets.corpus.debris import MISSING
from semchange_assets.corpus.decoding import decode
from semchange_assets.corpus.texts import Unreadable
from semchange_assets.project.errors import SettingsError

ROWS_ABOVE_HEADER = 30
SAMPLE_LINES = 2000
OTHER = "+"
SEPARATORS = "\t,;|"
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

# The headings that each field goes by, best first, in lower case without spaces or punctuation.
HEADINGS = {
    "file": ("file", "filename", "filepath", "path", "fileid", "textfile"),
    "id": ("id", "textid", "docid", "documentid", "identifier"),
    "year": (
        "year",
        "publicationyear",
        "pubyear",
        "yearofpublication",
        "date",
        "publicationdate",
        "pubdate",
        "textyear",
        "textdate",
        "jahr",
        "année",
        "año",
        "fecha",
        "decade",
        "century",
    ),
    "author": (
        "author",
        "authors",
        "authorname",
        "creator",
        "writer",
        "authorid",
        "autor",
        "auteur",
        "speaker",
        "speakername",
        "speakerid",
        "informant",
        "sender",
    ),
    "title": ("title",),
    "genre": ("genre", "texttype", "register"),
    "source": ("source", "collection", "subcorpus"),
    "text": ("text", "fulltext", "content", "body"),
}

_NAMING_ROWS = {*HEADINGS["id"], *HEADINGS["file"], "", "no", "nr", "number"}

Row = tuple[int, dict[str, str]]


@dataclass(frozen=True)
class Layout:
    """A kind of table."""

    needs: Sequence[Sequence[str]]  # its header has one field of each group
    renamed: Mapping[str, str] | None = None  # the user's own headings, where a setting gives them
    headings: Mapping[str, Sequence[str]] = field(default_factory=lambda: HEADINGS)
    keeps_others: bool = False  # other columns become fields too, named OTHER + heading
    verbatim: Collection[str] = ()  # fields in which NA is a word, not a missing value


_QUOTED_CELL = re.compile(r'(?:^|(?<=\t))"(?:[^"]++|"")*+"(?=\t|\r?$)', re.MULTILINE)
_STRAY_QUOTE = re.compile(r'(?:^|\t)"', re.MULTILINE)

_QUOTED_WORDS = re.compile(r'"[^"]*"(?: "[^"]*")+\s*')  # a header as R's write.table parts it
_OF_A_DATE = re.compile(
    r"^(?!.*(?:birth|born|death|died|access|added|modif|updat|retriev)).*(?:date|year|written|compos)"
)

csv.field_size_limit(2**31 - 1)  # a cell may hold a novel


def plain_heading(heading: object) -> str:
    return re.sub(r"[\W_]", "", str(heading).casefold())


def match_headings(headings: Sequence[object], layout: Layout) -> dict[str, int]:
    """Each field's place among the headings."""
    plain = [plain_heading(heading) for heading in headings]
    places, renamed = {}, layout.renamed or {}
    for name, usual in layout.headings.items():
        wanted = (plain_heading(renamed[name]), *usual) if name in renamed else usual
        if found := next((heading for heading in wanted if heading in plain), None):
            places[name] = plain.index(found)
    return places


class Dating:
    """What a table's headings say of its dates: that 1750 is a decade, or that a second column has dates."""

    def __init__(self, headings: Sequence[str], layout: Layout) -> None:
        place = match_headings(headings, layout).get("year")
        self.heading = "" if place is None else headings[place]
        is_guessed = self.heading and layout.renamed is not None and "year" not in layout.renamed
        self.rivals = {
            at: each
            for at, each in enumerate(headings)
            if is_guessed and at != place and _OF_A_DATE.search(plain_heading(each))
        }

    def __call__(self, date: str, cells: Sequence[object]) -> dict[str, str]:
        """The row's fields that follow from that: `year` or `doubt`."""
        if "decade" in plain_heading(self.heading) and re.fullmatch(r"\d{3}0s?", date):
            return {"year": f"{date[:3]}0-{date[:3]}9"}
        if "century" in plain_heading(self.heading) and re.fullmatch(r"(?i)(\d\d?|[ivx]+)[a-z.]{0,2}", date):
            return {"year": f"{date} century"}
        if "century" in plain_heading(self.heading) and re.fullmatch(r"\d\d?00", date):
            return {"year": f"{date}s"}
        for at, rival in self.rivals.items():
            with suppress(Unreadable, IndexError):
                own, other = parse_date(date), parse_date(cell_text(cells[at]))
                if own.latest < other.earliest or other.latest < own.earliest:
                    return {
                        "doubt": f"the date is taken from {self.heading}, and {rival} gives another; name "
                        f'the right one, as in columns = {{ year = "{rival}" }}'
                    }
        return {}


def cell_text(value: object) -> str:
    if isinstance(value, float):
        return "" if value != value else str(int(value)) if value.is_integer() else str(value)
    if isinstance(value, list):
        return "; ".join(map(cell_text, value))
    return "" if value is None else str(value).strip()


def read_table(data: bytes, layout: Layout, encoding: str | None = None) -> Iterator[Row]:
    """Numbered rows as fields, below the first header that fits the layout.

    A row that cannot be trusted has the reason as its field `problem`.
    """
    if data.startswith(WORKBOOK_SIGNATURES):
        return read_workbook(data, layout)
    return read_delimited(io.StringIO(decode(data, encoding).text, newline=""), layout)


def read_workbook(data: bytes, layout: Layout) -> Iterator[Row]:
    """From every sheet that has such a header."""
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        typed = [
            workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(False)
            for name in workbook.sheet_names
        ]
    except CalamineError as error:
        raise Unreadable(f"it is not a readable workbook ({error})") from None
    sheets = [[[cell_text(cell) for cell in row] for row in rows] for rows in typed]
    headers = [_header_index(rows, layout) for rows in sheets]
    if all(at is None for at in headers):
        raise _no_header((row for rows in sheets for row in rows[:ROWS_ABOVE_HEADER]), layout)
    for cells, rows, at in zip(typed, sheets, headers, strict=True):
        if at is None:
            continue
        column = match_headings(rows[at], layout).get("year")
        doubts = {} if column is None else years_shown_as_days([row[column] for row in cells], data)
        for number, fields in _fields(rows[at], rows[at + 1 :], at + 1, layout, may_overflow=False):
            yield number, fields | ({"problem": doubts[number]} if number in doubts else {})


def read_delimited(lines: Iterable[str], layout: Layout) -> Iterator[Row]:
    lines = iter(lines)
    sample = list(islice(lines, SAMPLE_LINES))
    seen: list[list[str]] = []
    for separator in sorted(
        _separators(sample), key=lambda separator: -_most_fields(sample, separator, layout)
    ):
        top = _top_rows(sample, separator)
        seen += top
        if (at := _header_index(top, layout)) is not None:
            if _has_row_names(sample[at:], separator):
                top[at].insert(0, "")
                sample, lines = [*map(_requoted, sample)], map(_requoted, lines)
            # Tab-separated files are often written without quoting, yet a title may begin with a quote.
            is_unquoted = separator == "\t" and _has_stray_quote(sample)
            rows = csv.reader(
                chain(sample[at + 1 :], lines),
                delimiter=separator,
                skipinitialspace=True,
                strict=True,
                quoting=csv.QUOTE_NONE if is_unquoted else csv.QUOTE_MINIMAL,
            )
            yield from _fields(top[at], rows, at + 1, layout, may_overflow=True)
            return
    raise _no_header(seen, layout)


def _separators(sample: list[str]) -> str:
    return SEPARATORS + " " * bool(sample and _QUOTED_WORDS.fullmatch(sample[0]))


def _requoted(line: str) -> str:
    """R's write.table puts a backslash before a quotation mark in a cell."""
    return line.replace('\\"', '""')


def _has_row_names(lines: list[str], separator: str) -> bool:
    """R's write.table gives them no heading. An unquoted separator in each row would look the same."""
    with suppress(csv.Error, ValueError):
        header, *rows = filter(
            None, csv.reader(map(_requoted, lines[:ROWS_ABOVE_HEADER]), delimiter=separator)
        )
        rows = rows[:-1] if len(lines) > ROWS_ABOVE_HEADER else rows  # the last may be cut off
        are_counted = [row[0] for row in rows] == [str(at + 1) for at in range(len(rows))]
        return (
            all(len(row) == len(header) + 1 for row in rows)
            and any(row[-1].strip() for row in rows)
            and (lines[0].startswith('"') or (are_counted and plain_heading(header[0]) not in _NAMING_ROWS))
        )
    return False


def _has_stray_quote(sample: list[str]) -> bool:
    closing = 'cut"' if len(sample) == SAMPLE_LINES else ""  # the sample may end inside a cell
    return bool(_STRAY_QUOTE.search(_QUOTED_CELL.sub("", "".join(sample) + closing)))


def _top_rows(lines: list[str], separator: str) -> list[list[str]]:
    single_lines = ([line[:10_000].strip("\r\n")] for line in lines[:ROWS_ABOVE_HEADER])
    return [next(csv.reader(line, delimiter=separator, skipinitialspace=True), []) for line in single_lines]


def _most_fields(lines: list[str], separator: str, layout: Layout) -> int:
    return max((len(match_headings(row, layout)) for row in _top_rows(lines, separator)), default=0)


def _header_index(rows: Sequence[list[str]], layout: Layout) -> int | None:
    """A title such as "Text" can pass for a header, so the row that names the most fields wins."""
    fields = [set(match_headings(row, layout)) for row in rows[:ROWS_ABOVE_HEADER]]
    fitting = [at for at, found in enumerate(fields) if all(found & set(group) for group in layout.needs)]
    return max(fitting, key=lambda at: len(fields[at]), default=None)


def _no_header(rows: Iterable[list[str]], layout: Layout) -> Unreadable:
    filled = [[cell.strip() for cell in row if cell.strip()] for row in rows]
    likeliest = max(filled, key=lambda row: (len(match_headings(row, layout)), len(row)), default=[])
    wanted = " and ".join(
        repr((layout.renamed or {}).get(group[0], group[0].removeprefix(OTHER))) for group in layout.needs
    )
    found = f" (the nearest is {', '.join(cell[:30] for cell in likeliest[:12])})" if likeliest else ""
    setting = "" if layout.renamed is None else ", or set `columns`"
    return Unreadable(f"it has no header row with {wanted}{found}; rename the columns{setting}")


def _fields(
    header: list[str], rows: Iterable[list[str]], number: int, layout: Layout, may_overflow: bool
) -> Iterator[Row]:
    header = [cell.strip() for cell in header]
    places = match_headings(header, layout)
    plain = [plain_heading(heading) for heading in header]
    if twice := next((header[place] for place in places.values() if plain.count(plain[place]) > 1), None):
        raise Unreadable(f"two of its columns are headed {twice!r}; rename or remove one")
    if layout.keeps_others:
        places |= _other_columns(header, set(places.values()))
    may_be_missing = [name for name in places if name in layout.headings and name not in layout.verbatim]
    dating = Dating(header, layout)
    try:
        for row in rows:
            number += 1
            cells = [cell.strip() for cell in row]
            if not any(cells) or cells == header:
                continue
            fields = {name: cells[place] if place < len(cells) else "" for name, place in places.items()}
            fields |= {name: "" for name in may_be_missing if MISSING.fullmatch(fields[name])}
            fields |= dating(fields.get("year", ""), cells)
            if may_overflow and any(cells[len(header) :]):
                fields["problem"] = (
                    f"row {number} has more cells than the header; put quotes round a cell that holds the "
                    "separator, or give R's row names a heading"
                )
            yield number, fields
    except csv.Error as error:
        raise Unreadable(
            f"row {number + 1} has a stray or unclosed quotation mark, or is cut off ({error})"
        ) from None


def _other_columns(header: list[str], known: Collection[int]) -> dict[str, int]:
    """A column with a repeated heading, or none, gets a name of its own."""
    places: dict[str, int] = {}
    for at, heading in enumerate(header):
        if at not in known:
            name = heading or f"column {at + 1}"
            names = (f"{OTHER}{name} ({copy})" if copy > 1 else OTHER + name for copy in count(1))
            places[next(each for each in names if each not in places)] = at
    return places


def has_header(lines: list[str], layout: Layout) -> bool:
    return any(
        _header_index(_top_rows(lines, separator), layout) is not None for separator in _separators(lines)
    )


def read_rows(path: Path, layout: Layout, what: str, encoding: str | None = None) -> list[Row]:
    """All rows of a table that a person wrote, which is of no use in part. `what` names it in messages."""
    try:
        rows = list(read_table(path.read_bytes(), layout, encoding))
        for _, row in rows:
            if "problem" in row:
                raise Unreadable(row["problem"])
    except Unreadable as reason:
        raise SettingsError(f"{what} {path} cannot be used, because {reason}.") from None
    return rows
