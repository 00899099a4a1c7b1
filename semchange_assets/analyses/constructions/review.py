"""`semchange review`."""

import shutil
import tempfile
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import click
import polars as pl

from semchange_assets.analyses.constructions.method.corrections import follow_hits
from semchange_assets.analyses.constructions.review_sheet import (
    COLUMNS,
    MARKS,
    Sheet,
    read_review,
    review_files,
)
from semchange_assets.analyses.constructions.stages.review import remembered_passages
from semchange_assets.analyses.constructions.tables.hits import Attestations, CollocateSamples
from semchange_assets.corpus.spreadsheets import OTHER
from semchange_assets.engine.exports import fill_sheet, new_workbook
from semchange_assets.engine.lineage import Lineage
from semchange_assets.engine.records import Step
from semchange_assets.engine.store import Store
from semchange_assets.project.durable import move_into_place, remove_unfinished, replacing
from semchange_assets.project.errors import SemchangeError, SettingsError
from semchange_assets.project.folder import REVIEW_BACKUPS, Project
from semchange_assets.project.text import choices

_WRITING = Step("review_workbook")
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
    ("reading", "A category of your own, such as literal or intensifier. The report shows their shares."),
    ("note", "Anything. It is kept, as are columns that you add."),
    ("", "Sort and filter as you like. Save the file under its own name, and use `semchange run`."),
]


def write_review(project: Project, study: str, run: Callable[[Project, Sequence[str]], None]) -> None:
    if study not in (studies := [each.name for each in project.analyses if each.section == "constructions"]):
        raise SettingsError(f"There is no study {study}. {choices(study, studies)}")
    earlier, path = review_files(project.root, study), project.root / f"{study}.review.xlsx"
    for each in earlier:
        for lock in filter(
            Path.exists, [each.with_name(f"~${each.name}"), each.with_name(f".~lock.{each.name}#")]
        ):
            raise SemchangeError(
                f"{each.name} is open. Save and close it first; if it is closed, delete {lock.name}."
            )
    run(project, [f"{study}/collocate_samples"])
    scan = Lineage(project).published(Attestations, CollocateSamples, study=study)
    is_sampled = pl.col("attestation_id").is_in(scan(CollocateSamples).collect()["attestation_id"].implode())
    hits = scan(Attestations).sort(~pl.col("doubtful"), ~is_sampled, "year", "doc_id", "position").collect()
    sheet, store = read_review(earlier), Store(project.data)
    remembered = {row["attestation_id"]: row for row in remembered_passages(store, study)}
    marked = [remembered.get(name, {}) | row for name, row in sorted(sheet.items())]
    followed = follow_hits(marked, hits.iter_rows(named=True))
    unmatched = [row for row in marked if row["attestation_id"] not in followed]
    rows = [_as_it_was(row) for row in unmatched]
    sheet = {followed.get(name, name): row for name, row in sheet.items()}
    rows += (_row(hit, sheet) for hit in hits.iter_rows(named=True))

    # Colours, formulas and other sheets are not carried over, so the old files are kept whole.
    backups = project.root / REVIEW_BACKUPS
    if earlier:
        backups.mkdir(exist_ok=True)
        backups = Path(tempfile.mkdtemp(prefix=f"{datetime.now():%Y-%m-%d %H.%M.%S} ", dir=backups))
    for each in earlier:
        shutil.copy2(each, backups)
    # In the store, where the next run clears away whatever a kill leaves.
    with store.lock(_WRITING), store.scratch(_WRITING) as scratch:
        _write(scratch / path.name, rows)
        if scratch.stat().st_dev == project.root.stat().st_dev:
            move_into_place(scratch / path.name, path)
        else:
            with replacing(path) as staging:
                shutil.copyfile(scratch / path.name, staging)
    remove_unfinished(project.root, path.name)
    for each in earlier:
        if not each.samefile(path):
            each.unlink()
    said = [
        f"Wrote {len(hits):,} hits; the {hits['doubtful'].sum():,} doubtful ones come first, then the "
        f"sampled."
    ]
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


def _write(path: Path, rows: list[dict[str, Any]]) -> None:
    added = dict.fromkeys(column for row in rows for column in row if column.startswith(OTHER))
    columns = [*COLUMNS, *added]
    with new_workbook(path) as workbook:
        sheet, bold = workbook.add_worksheet("hits"), workbook.add_format({"bold": True})
        looks = {
            "left_context": {"align": "right"},
            "match": {"bold": True, "align": "center"},
            **{
                mark: {"bg_color": "#fff8dc", "num_format": "@", "border": 1, "border_color": "#dddddd"}
                for mark in MARKS
            },
        }
        for place, column in enumerate(columns):
            options = {"hidden": column == "collocate_as_written"}
            width = _WIDTHS.get(column, max(14, len(column) + 3))
            sheet.set_column(place, place, width, workbook.add_format(looks.get(column, {})), options)
        names = [column.removeprefix(OTHER) for column in columns]
        fill_sheet(sheet, names, ([row.get(column) for column in columns] for row in rows), bold)
        advice = workbook.add_worksheet("how to")
        advice.set_column(0, 0, 22)
        advice.set_column(1, 1, 100)
        fill_sheet(advice, ["column", "write"], _HELP, bold)
