"""Reading what a researcher has written in a study's review workbook."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from semchange_assets.coding.settings import WORKBOOK_COLUMNS
from semchange_assets.corpus.debris import MISSING
from semchange_assets.corpus.paragraphs import tidy
from semchange_assets.corpus.spreadsheets import OTHER, Layout, plain_heading, read_rows
from semchange_assets.engine.exports import unguarded
from semchange_assets.project.errors import SettingsError

ENDINGS = (".xlsx", ".xlsm", ".xls", ".ods", ".csv", ".tsv")
MARKS = ("corrected_collocate", "exclude", "reading", "note")
EXPLORER_ENDING, SAMPLE_ENDING = ".review.explorer.csv", ".review.sample.parquet"
REPLACES = OTHER + "replaces: "  # in the explorer's file, before a mark's heading
CONTINUED = re.compile(rf"\{OTHER}(.+) \(continued \d+\)")  # what was too long for one cell
_LAYOUT = Layout(
    [["attestation_id"], ["corrected_collocate"], ["exclude"]],
    headings={name: [name.replace("_", "")] for name in WORKBOOK_COLUMNS},
    keeps_others=True,
    verbatim=("left_context", "match", "right_context", *MARKS),
)
# As spreadsheets in other languages save them.
_TRUE = {"true", "wahr", "vrai", "waar", "vero", "verdadero"}
_FALSE = {"false", "falsch", "faux", "onwaar", "falso"}
_YES = {"x", "y", "yes", "1", "exclude", "excluded", "✓", "ja", "oui", *_TRUE}
_NO = {"", "-", "n", "no", "0", "keep", "nee", "nein", "non", *_FALSE}

Codes = Mapping[str, Sequence[str]]  # each with its allowed values
Sheet = dict[str, dict[str, str]]  # the rows that the researcher has written in, by `attestation_id`


def review_files(root: Path, study: str) -> list[Path]:
    """The workbook, and its copies in other formats or under a longer name, such as `x.review (1).xlsx`."""
    stem = f"{study}.review".lower()
    return sorted(
        path
        for path in root.iterdir()
        if path.name.lower().startswith(stem) and path.suffix.lower() in ENDINGS
    )


def ownerless_files(root: Path, studies: Collection[str]) -> list[Path]:
    """Workbooks of no study, as after one is renamed."""
    owned = {path for study in studies for path in review_files(root, study)}
    owned |= {root / f"{study}{SAMPLE_ENDING}" for study in studies}
    return sorted(
        path
        for path in root.iterdir()
        if re.match(r"\w+\.review", path.name.lower())
        and path.name.lower().endswith((*ENDINGS, SAMPLE_ENDING))
        and path not in owned
    )


def column_of(code: str) -> str:
    """A code's key in a row of a `Sheet`."""
    return code if code == "reading" else OTHER + code


def is_coded(row: Mapping[str, str], codes: Codes) -> bool:
    return any(column_of(code) in row for code in ("reading", *codes))


def read_review(paths: Sequence[Path], codes: Codes | None = None) -> Sheet:
    """The marks of all these files together."""
    own = [path for path in paths if path.name.endswith(EXPLORER_ENDING)]
    others = [path for path in paths if path not in own]
    return merged(read_files(others, codes or {}), read_files(own, codes or {}))


def merged(workbook: Sheet, explorer: Sheet) -> Sheet:
    """The later mark holds. The explorer notes which it replaced, so any other was written since."""
    sheet = dict(workbook)
    for name, own in explorer.items():
        theirs = workbook.get(name, {})
        replaced = {
            column
            for column, value in theirs.items()
            if own.get(REPLACES + column.removeprefix(OTHER), "").lower() == value.lower()
        }
        sheet[name] = {column: value for column, value in own.items() if not column.startswith(REPLACES)} | {
            column: value for column, value in theirs.items() if column not in replaced
        }
    return {
        name: row for name, row in sheet.items() if any(key in MARKS or key.startswith(OTHER) for key in row)
    }


def listed_rows(paths: Sequence[Path]) -> Sheet:
    """Marked or not, of the files that have a column `sample_order`."""
    rows = (row for path in paths for _, row in _rows(path, {}) if "sample_order" in row)
    return {name: row | {"attestation_id": name} for row in rows if (name := row["attestation_id"].lower())}


def _rows(path: Path, codes: Codes) -> Iterator[tuple[int, dict[str, str]]]:
    coded = {OTHER + code: [plain_heading(code)] for code in codes if code != "reading"}
    layout = replace(_LAYOUT, headings={**_LAYOUT.headings, **coded}, verbatim=[*_LAYOUT.verbatim, *coded])
    is_csv = path.suffix.lower() == ".csv"
    for number, written in read_rows(path, layout, "The review"):
        row = {name: unguarded(cell) if is_csv else cell for name, cell in written.items()}
        for part in filter(None, map(CONTINUED.fullmatch, written)):
            column = part[1] if part[1] in row else OTHER + part[1]
            row[column] = row.get(column, "") + row.pop(part[0])
        yield number, row


def read_files(paths: Sequence[Path], codes: Codes) -> Sheet:
    """Several files, or rows, may speak of one hit, as long as they do not contradict each other."""
    sheet: Sheet = {}
    places: dict[tuple[str, str], str] = {}
    for path in paths:
        for number, row in _rows(path, codes):
            place, name = f"row {number} of {path.name}", row["attestation_id"].lower()
            if not (marks := read_marks(row, place, codes)):
                continue
            if not name:
                if marks.keys() & MARKS[:2] or is_coded(marks, codes):
                    raise SettingsError(
                        f"There is a correction but no attestation_id in {place}. Restore it."
                    )
                continue
            known = sheet.setdefault(name, {"attestation_id": name})
            known |= {
                key: row[key] for key in WORKBOOK_COLUMNS if key not in (*MARKS, *known) and row.get(key)
            }
            for column, value in marks.items():
                if known.setdefault(column, value) != value:
                    raise SettingsError(
                        f"One hit's {column.removeprefix(OTHER)} is {known[column]!r} in "
                        f"{places[name, column]} and "
                        f"{value!r} in {place}. Make them agree, or move the older file away. If they are "
                        "two coders', `semchange agreement` compares them."
                    )
                places[name, column] = place
    return sheet


def _plain(cell: str) -> str:
    return tidy(unicodedata.normalize("NFKC", cell)).lower().rstrip(".,;")


def _as_saved(cell: str) -> str:
    """A spreadsheet saves 01 as 1, and TRUE in its own language."""
    if re.fullmatch(r"[+-]?\d*[.,]?\d+", cell):
        return str(float(cell.replace(",", ".")))
    return "true" if cell.lower() in _TRUE else "false" if cell.lower() in _FALSE else ""


def allowed_value(cell: str, allowed: Sequence[str]) -> str | None:
    """The one that the cell stands for, by the strictest comparison that finds one."""
    for form in (str.lower, _plain, _as_saved) if cell else ():
        typed = {form(cell), form(unguarded(cell))} - {""}
        if len(fitting := {value for value in allowed if form(value) in typed}) == 1:
            return fitting.pop()
    return None


def read_marks(row: dict[str, str], place: str, codes: Codes) -> dict[str, str]:
    def word(column: str) -> str:
        return "" if MISSING.fullmatch(cell := row.get(column, "")) else _plain(cell)

    # R writes NA into every empty cell. In such a row it is no value, even if it is an allowed one.
    fillers = {row[column] for column in MARKS[:2] if MISSING.fullmatch(row.get(column, ""))}
    coded = {}
    for code, allowed in {"reading": (), **codes}.items():
        cell = row.get(column := column_of(code), "")
        coded[column] = "" if cell in fillers else allowed_value(cell, allowed) or word(column)
    if word("exclude") not in _YES | _NO:
        raise SettingsError(
            f"In {place}, exclude is {row['exclude']!r}. Write x to exclude the hit, or nothing."
        )
    # Typing over the collocate is as natural as using the column beside it.
    written, beside = word("collocate_as_written"), word("corrected_collocate")
    typed = word("collocate") if "collocate_as_written" in row and word("collocate") != written else ""
    # A correction that is as old as the workbook stands in both columns.
    if typed and beside not in ("", typed, written):
        raise SettingsError(
            f"In {place}, collocate is changed to {typed!r} and corrected_collocate to {beside!r}. Keep one."
        )
    collocate = typed or beside
    if collocate and not re.search(r"\w", collocate):
        raise SettingsError(
            f"In {place}, the collocate {collocate!r} is no word. To drop the hit, use exclude."
        )
    marks = {
        "corrected_collocate": collocate,
        "exclude": "x" if word("exclude") in _YES else "",
        **{
            column: value
            for column, value in row.items()
            if column == "note" or (column.startswith(OTHER) and column not in coded)
        },
        **coded,
    }
    return {column: value for column, value in marks.items() if value}
