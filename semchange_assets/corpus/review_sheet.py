"""Reading what a researcher has written in a study's review workbook."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from semchange_assets.corpus.spreadsheets import OTHER, Layout, read_rows
from semchange_assets.project.errors import SettingsError

ENDINGS = (".xlsx", ".xlsm", ".xls", ".ods", ".csv", ".tsv")
MARKS = ("corrected_collocate", "exclude", "reading", "note")
COLUMNS = (
    *("left_context", "match", "right_context", "collocate"),
    *MARKS,
    *("status", "reason", "year", "author", "title", "attestation_id", "collocate_as_written"),
)
_LAYOUT = Layout(
    [["attestation_id"], ["corrected_collocate"], ["exclude"]],
    headings={name: [name.replace("_", "")] for name in COLUMNS},
    keeps_others=True,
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


def read_review(paths: Sequence[Path]) -> Sheet:
    """Several files, or rows, may speak of one hit, as long as they do not contradict each other."""
    sheet: Sheet = {}
    places: dict[tuple[str, str], str] = {}
    for path in paths:
        for number, row in read_rows(path, _LAYOUT, "The review"):
            place, name = f"row {number} of {path.name}", row["attestation_id"].lower()
            if not (marks := _marks(row, place)):
                continue
            if not name:
                if marks.keys() & MARKS[:3]:
                    raise SettingsError(
                        f"There is a correction but no attestation_id in {place}. Restore it."
                    )
                continue
            known = sheet.setdefault(name, {key: row.get(key, "") for key in COLUMNS if key not in MARKS})
            for column, value in marks.items():
                if known.setdefault(column, value) != value:
                    raise SettingsError(
                        f"One hit's {column.removeprefix(OTHER)} is {known[column]!r} in "
                        f"{places[name, column]} and "
                        f"{value!r} in {place}. Make them agree, or move the older file away."
                    )
                places[name, column] = place
    return sheet


def _marks(row: dict[str, str], place: str) -> dict[str, str]:
    def word(column: str) -> str:
        return " ".join(unicodedata.normalize("NFKC", row.get(column, "")).lower().split()).rstrip(".,;")

    if word("exclude") not in _YES | _NO:
        raise SettingsError(
            f"In {place}, exclude is {row['exclude']!r}. Write x to exclude the hit, or nothing."
        )
    # Typing over the collocate is as natural as using the column beside it.
    is_overwritten = "collocate_as_written" in row and word("collocate") != word("collocate_as_written")
    collocate = word("corrected_collocate") or (word("collocate") if is_overwritten else "")
    if collocate and not re.search(r"\w", collocate):
        raise SettingsError(
            f"In {place}, the collocate {collocate!r} is no word. To drop the hit, use exclude."
        )
    marks = {
        "corrected_collocate": collocate,
        "exclude": "x" if word("exclude") in _YES else "",
        "reading": word("reading"),
        **{column: value for column, value in row.items() if column == "note" or column.startswith(OTHER)},
    }
    return {column: value for column, value in marks.items() if value}
