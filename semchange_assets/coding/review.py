"""`semchange review`."""

import re
import shutil
import tempfile
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import click
import polars as pl
from xlsxwriter.utility import xl_range_abs

from semchange_assets.analysis import Lineage, Project
from semchange_assets.coding.correcting import remembered_passages
from semchange_assets.coding.hit_tables import Attestations
from semchange_assets.coding.method.corrections import follow_hits
from semchange_assets.coding.review_sheet import (
    MARKS,
    Sheet,
    column_of,
    is_coded,
    read_review,
    review_files,
)
from semchange_assets.coding.sample_file import Sample
from semchange_assets.coding.settings import WORKBOOK_COLUMNS, CodedSettings
from semchange_assets.corpus.spreadsheets import OTHER
from semchange_assets.engine.exports import fill_sheet, new_workbook
from semchange_assets.engine.records import Step
from semchange_assets.engine.store import Store
from semchange_assets.project.durable import move_into_place, remove_unfinished, replacing
from semchange_assets.project.errors import SemchangeError, SettingsError
from semchange_assets.project.folder import REVIEW_BACKUPS
from semchange_assets.project.text import choices

WRITING = Step("review_workbook")
# A cell holds 32,767 units of UTF-16, and a reader strips the spaces at its ends.
_CELL = re.compile(r".{1,16000}\Z|.{1,16000}(?<!\s)(?!\s)|.{16000}", re.DOTALL)
_WIDTHS = {
    "left_context": 60,
    "right_context": 40,
    "reason": 36,
    "title": 30,
    "author": 20,
    "year": 7,
    "exclude": 10,
}
_HELP = [
    (
        "corrected_collocate",
        "The right collocate, in its dictionary form. Giving one also keeps a hit that was set aside.",
    ),
    ("exclude", "x leaves the hit out."),
    ("reading", "A category of your own, such as literal or intensifier. So are the study's `codes`."),
    ("sample_order", "Nothing. Code the hits in this order: shares come from the random sample only."),
    ("note", "Anything. It is kept, as are columns that you add."),
    ("", "Sort and filter as you like. Save the file under its own name, and use `semchange run`."),
]


Run = Callable[[Project, Sequence[str]], None]


def settings_of(project: Project, study: str) -> CodedSettings:
    studies = {
        each.name: each.settings for each in project.analyses if isinstance(each.settings, CodedSettings)
    }
    if study not in studies:
        raise SettingsError(f"There is no study {study}. {choices(study, studies)}")
    return studies[study]


def _hits(project: Project, study: str, run: Run) -> pl.DataFrame:
    """Those that the study's tests rest on come first."""
    tested = settings_of(project, study).tested_hits
    run(project, [f"{study}/{tested.table_name()}", f"{study}/hit_codes"])
    scan = Lineage(project).published(Attestations, tested, study=study)
    is_tested = pl.col("attestation_id").is_in(scan(tested).collect()["attestation_id"].implode())
    return scan(Attestations).collect().sort(~is_tested, "year", "doc_id", "position")


def _marks(project: Project, study: str, hits: pl.DataFrame) -> tuple[Sheet, list[dict[str, Any]]]:
    """By the hits' present ids; and the rows that match no hit."""
    sheet = read_review(review_files(project.root, study), settings_of(project, study).codes)
    remembered = {row["attestation_id"]: row for row in remembered_passages(Store(project.data), study)}
    marked = [remembered.get(name, {}) | row for name, row in sorted(sheet.items())]
    followed = follow_hits(marked, hits.iter_rows(named=True))
    unmatched = [row for row in marked if row["attestation_id"] not in followed]
    return {followed.get(name, name): row for name, row in sheet.items()}, unmatched


def _with_sample(project: Project, study: str, hits: pl.DataFrame, sheet: Sheet) -> pl.DataFrame:
    own = settings_of(project, study)
    coded = [name for name, row in sheet.items() if is_coded(row, own.codes)]
    sample = Sample(project, study, hits, coded, own.code_sample)
    sample.keep()
    first = [pl.col("sample_order"), ~pl.col("doubtful")][:: 1 if own.codes else -1]
    return sample.hits.sort(*first, nulls_last=True, maintain_order=True)


def write_coders_sheet(project: Project, study: str, coder: str, run: Run) -> None:
    """The sample alone, with nobody's codes. No run reads it."""
    codes, path = settings_of(project, study).codes, project.root / f"{study}.{coder}.review.xlsx"
    if not coder.isalnum() or coder.lower().startswith("review"):
        raise SettingsError("A coder's name may hold only letters and digits, and cannot begin with review.")
    if path.exists():
        raise SettingsError(f"{path.name} is already there, and was left as it is. Name another coder.")
    hits = _hits(project, study, run)
    with Store(project.data).lock(WRITING):
        hits = _with_sample(project, study, hits, _marks(project, study, hits)[0])
    sample = hits.drop_nulls("sample_order").sort("sample_order").drop("reading")
    with replacing(path) as staging:
        _write(staging, [_row(hit, {}) for hit in sample.iter_rows(named=True)], codes)
    click.echo(
        f"Wrote {len(sample):,} hits to code. `semchange agreement` compares two such files.", err=True
    )
    click.echo(path)


def write_review(project: Project, study: str, run: Run) -> None:
    settings_of(project, study)
    _require_closed(review_files(project.root, study))
    hits, store = _hits(project, study, run), Store(project.data)
    with store.lock(WRITING):  # or a mark that the explorer saves meanwhile would be lost
        _replace_files(project, study, hits, store)


def _require_closed(earlier: Sequence[Path]) -> None:
    for each in earlier:
        for lock in filter(
            Path.exists, [each.with_name(f"~${each.name}"), each.with_name(f".~lock.{each.name}#")]
        ):
            raise SemchangeError(
                f"{each.name} is open. Save and close it first; if it is closed, delete {lock.name}."
            )


def _replace_files(project: Project, study: str, hits: pl.DataFrame, store: Store) -> None:
    earlier, path = review_files(project.root, study), project.root / f"{study}.review.xlsx"
    codes = settings_of(project, study).codes
    sheet, unmatched = _marks(project, study, hits)
    hits = _with_sample(project, study, hits, sheet)
    rows = [_as_it_was(row) for row in unmatched]
    rows += (_row(hit, sheet) for hit in hits.iter_rows(named=True))

    # Colours, formulas and other sheets are not carried over, so the old files are kept whole.
    backups = project.root / REVIEW_BACKUPS
    if earlier:
        backups.mkdir(exist_ok=True)
        backups = Path(tempfile.mkdtemp(prefix=f"{datetime.now():%Y-%m-%d %H.%M.%S} ", dir=backups))
    for each in earlier:
        shutil.copy2(each, backups)
    # In the store, where the next run clears away whatever a kill leaves.
    with store.scratch(WRITING) as scratch:
        _write(scratch / path.name, rows, codes)
        if scratch.stat().st_dev == project.root.stat().st_dev:
            move_into_place(scratch / path.name, path)
        else:
            with replacing(path) as staging:
                shutil.copyfile(scratch / path.name, staging)
    remove_unfinished(project.root, path.name)
    for each in earlier:
        if not each.samefile(path):
            each.unlink()
    order = ["the random sample to code", f"the {hits['doubtful'].sum():,} doubtful ones"][
        :: 1 if codes else -1
    ]
    said = [f"Wrote {len(hits):,} hits: first {order[0]}, then {order[1]}."]
    said += (
        [f"Your marks on {len(sheet):,} are carried over. The earlier file is in {backups}."]
        if earlier
        else []
    )
    said += [f"{len(unmatched):,} no longer match a hit, and stand at the top."] if unmatched else []
    click.echo(" ".join(said), err=True)
    click.echo(path)


def _as_it_was(row: dict[str, Any]) -> dict[str, Any]:
    """The correction has moved to its own column, whichever it was typed in."""
    return row | {"status": "no longer a hit", "collocate_as_written": row.get("collocate")}


def _row(hit: dict[str, Any], sheet: Sheet) -> dict[str, Any]:
    marks = sheet.get(hit["attestation_id"], {})
    own = {column: value for column, value in marks.items() if column in MARKS or column.startswith(OTHER)}
    status = f"{hit['status']}, doubtful" if hit["doubtful"] else hit["status"]
    return hit | own | {"status": status, "collocate_as_written": hit["collocate"]}


def _in_cells(row: dict[str, Any]) -> dict[str, Any]:
    """What is too long for a cell goes on in further columns, which are joined again when it is read."""
    for column, text in list(row.items()):
        if isinstance(text, str) and len(parts := _CELL.findall(text)) > 1:
            names = (f"{OTHER}{column.removeprefix(OTHER)} (continued {n})" for n in range(1, len(parts)))
            row = row | dict(zip([column, *names], parts, strict=True))
    return row


def _write(path: Path, rows: list[dict[str, Any]], codes: Mapping[str, Sequence[str]]) -> None:
    rows = [_in_cells(row) for row in rows]
    allowed = {column_of(code): values for code, values in codes.items()}
    added = (column for row in rows for column in row if column.startswith(OTHER))
    place = WORKBOOK_COLUMNS.index("note")
    columns = [*dict.fromkeys([*WORKBOOK_COLUMNS[:place], *allowed, *WORKBOOK_COLUMNS[place:], *added])]
    with new_workbook(path) as workbook:
        sheet, bold = workbook.add_worksheet("hits"), workbook.add_format({"bold": True})
        looks = {
            "left_context": {"align": "right"},
            "match": {"bold": True, "align": "center"},
            **{
                mark: {"bg_color": "#fff8dc", "num_format": "@", "border": 1, "border_color": "#dddddd"}
                for mark in (*MARKS, *allowed)
            },
        }
        for place, column in enumerate(columns):
            options = {"hidden": column == "collocate_as_written"}
            width = _WIDTHS.get(column, max(14, len(column) + 3))
            sheet.set_column(place, place, width, workbook.add_format(looks.get(column, {})), options)
        names = [column.removeprefix(OTHER) for column in columns]
        fill_sheet(sheet, names, ([row.get(column) for column in columns] for row in rows), bold)
        _add_drop_downs(
            workbook, sheet, {columns.index(name): own for name, own in allowed.items()}, len(rows)
        )
        advice = workbook.add_worksheet("how to")
        advice.set_column(0, 0, 22)
        advice.set_column(1, 1, 100)
        fill_sheet(advice, ["column", "write"], _HELP, bold)


def _add_drop_downs(workbook: Any, sheet: Any, allowed: Mapping[int, Sequence[str]], rows: int) -> None:
    """From a sheet of their own, since a written list has room for 255 characters and no comma."""
    if not allowed:
        return
    lists = workbook.add_worksheet("allowed values")
    for row, (place, values) in enumerate(allowed.items()):
        for column, value in enumerate(values):
            lists.write_string(row, column, value)
        source = f"='allowed values'!{xl_range_abs(row, 0, row, len(values) - 1)}"
        sheet.data_validation(1, place, max(1, rows), place, {"validate": "list", "source": source})
