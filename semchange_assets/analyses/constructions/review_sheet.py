"""Reading what a researcher has written in a study's review workbook."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from semchange_assets.analyses.constructions.settings import WORKBOOK_COLUMNS
from semchange_assets.corpus.codes import read_code
from semchange_assets.corpus.paragraphs import tidy
from semchange_assets.corpus.spreadsheets import OTHER, Layout, plain_heading, read_rows
from semchange_assets.engine.exports import unguarded
from semchange_assets.project.errors import SettingsError

ENDINGS = (".xlsx", ".xlsm", ".xls", ".ods", ".csv", ".tsv")
MARKS = ("corrected_collocate", "exclude", "reading", "note")
_LAYOUT = Layout(
    [["attestation_id"], ["corrected_collocate"], ["exclude"]],
    headings={name: [name.replace("_", "")] for name in WORKBOOK_COLUMNS},
    keeps_others=True,
    verbatim=("left_context", "match", "right_context", "note"),
)
# With TRUE and FALSE as spreadsheets in other languages save them.
_YES = {
    "x",
    "y",
    "yes",
    "1",
    "true",
    "exclude",
    "excluded",
    "✓",
    "ja",
    "oui",
    "wahr",
    "vrai",
    "waar",
    "vero",
    "verdadero",
}
_NO = {"", "-", "n", "no", "0", "false", "keep", "nee", "nein", "non", "falsch", "faux", "onwaar", "falso"}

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
    return sorted(
        path
        for path in root.iterdir()
        if re.match(r"\w+\.review", path.name.lower())
        and path.suffix.lower() in ENDINGS
        and path not in owned
    )


def column_of(code: str) -> str:
    """A code's key in a row of a `Sheet`."""
    return code if code == "reading" else OTHER + code


def read_review(paths: Sequence[Path], codes: Sequence[str] = ()) -> Sheet:
    """Several files, or rows, may speak of one hit, as long as they do not contradict each other."""
    sheet: Sheet = {}
    places: dict[tuple[str, str], str] = {}
    coded = {OTHER + code: [plain_heading(code)] for code in codes if code != "reading"}
    layout = replace(_LAYOUT, headings={**_LAYOUT.headings, **coded}, verbatim=[*_LAYOUT.verbatim, *coded])
    for path in paths:
        for number, written in read_rows(path, layout, "The review"):
            row = _as_typed(written) if path.suffix.lower() == ".csv" else written
            place, name = f"row {number} of {path.name}", row["attestation_id"].lower()
            if not (marks := read_marks(row, place, coded)):
                continue
            if not name:
                if marks.keys() & {*MARKS[:3], *coded}:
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


def _as_typed(row: dict[str, str]) -> dict[str, str]:
    return {name: unguarded(cell) for name, cell in row.items()}


def read_marks(row: dict[str, str], place: str, coded: Collection[str] = ()) -> dict[str, str]:
    def word(column: str) -> str:
        return tidy(unicodedata.normalize("NFKC", row.get(column, ""))).lower().rstrip(".,;")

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
        "reading": word("reading"),
        **{
            column: value
            for column, value in row.items()
            if column == "note" or (column.startswith(OTHER) and column not in coded)
        },
        **{column: word(column) for column in coded if read_code(row.get(column, ""))},
    }
    return {column: value for column, value in marks.items() if value}
