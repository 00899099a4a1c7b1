"""The explorer's review: a study's hits, and marks that are saved as one more review file."""

import io
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import polars as pl

from semchange_assets.analyses.constructions.lines import readable
from semchange_assets.analyses.constructions.method.corrections import PASSAGE, follow_hits
from semchange_assets.analyses.constructions.review import WRITING, settings_of, with_sample
from semchange_assets.analyses.constructions.review_sheet import (
    MARKS,
    Sheet,
    column_of,
    read_marks,
    read_review,
    review_files,
)
from semchange_assets.analyses.constructions.stages.review import remembered_passages
from semchange_assets.analyses.constructions.tables.hits import Attestations
from semchange_assets.corpus.spreadsheets import OTHER
from semchange_assets.engine.exports import write_csv
from semchange_assets.engine.lineage import Lineage
from semchange_assets.engine.scan import Scan, last_published
from semchange_assets.foundation.tables.index import TokenIndex
from semchange_assets.project.durable import replacing
from semchange_assets.project.errors import SemchangeError, SettingsError
from semchange_assets.project.text import choices
from semchange_assets.search.lines import QUOTED

PAGE = 25


@lru_cache(maxsize=16)
def _parsed(files: tuple[tuple[Path, int, int], ...], codes: tuple[str, ...]) -> Sheet:
    return read_review([path for path, _, _ in files], codes)


def _read(paths: Sequence[Path], codes: Sequence[str]) -> Sheet:
    """A workbook takes a second to read, and a coder will not wait."""
    return _parsed(
        tuple((path, path.stat().st_mtime_ns, path.stat().st_size) for path in paths), tuple(codes)
    )


class Marks:
    def __init__(self, lineage: Lineage, study: str) -> None:
        self.codes = {"reading": [], **settings_of(lineage.project, study).codes}
        self.hits = last_published(
            lineage.store, f"{study}/{Attestations.table_name()}", Attestations
        ).collect()
        if not lineage.store.whole_records(f"{study}/{Attestations.table_name()}"):
            raise SemchangeError(f"The hits of {study} are not built yet. Use `semchange run {study}` first.")
        self.path, files = (
            lineage.project.root / f"{study}.review.explorer.csv",
            review_files(lineage.project.root, study),
        )
        self.other_files = [path for path in files if path != self.path]
        self.own = read_review([self.path] * self.path.exists(), list(self.codes))
        self.others = _read(self.other_files, list(self.codes))
        names = self.own.keys() | self.others.keys()
        self.names: dict[str, str] = {}  # by which the files know hits whose texts have been renamed
        if names - set(self.hits["attestation_id"]):
            known = {row["attestation_id"]: row for row in remembered_passages(lineage.store, study)}
            marked = (
                known.get(name, {}) | self.own.get(name, {}) | self.others.get(name, {}) for name in names
            )
            self.names = {
                now: then for then, now in follow_hits(marked, self.hits.iter_rows(named=True)).items()
            }

    def columns(self) -> dict[str, str]:
        """Their headings, and their keys in a sheet."""
        return {name: column_of(name) for name in self.codes} | {name: name for name in MARKS}

    def of(self, hit: str) -> dict[str, str]:
        name = self.names.get(hit, hit)
        row = self.others.get(name, {}) | self.own.get(name, {})
        return {heading: row[key] for heading, key in self.columns().items() if key in row}


def list_hits(lineage: Lineage, asked: Mapping[str, str]) -> dict[str, Any]:
    study, show, page = asked["study"], asked.get("show", "sample"), max(1, int(asked.get("page", 1)))
    marks = Marks(lineage, study)
    if marks.own.keys() & marks.others.keys():  # which refuses a contradiction
        _read([*marks.other_files, marks.path], list(marks.codes))
    hits = with_sample(marks.hits, lineage.project, study).sort("year", "doc_id", "position")
    shown = {
        "sample": hits.drop_nulls("sample_order").sort("sample_order"),
        "doubtful": hits.filter("doubtful"),
    }.get(show, hits)
    has_index = not settings_of(lineage.project, study).hits
    lines = readable(
        lineage.published(TokenIndex) if has_index else Scan({}), shown[(page - 1) * PAGE : page * PAGE]
    )
    return {
        "codes": marks.codes,
        "total": len(shown),
        "pageSize": PAGE,
        "marked": sum(bool(marks.of(name)) for name in shown["attestation_id"]),
        "hits": [
            {
                "id": hit["attestation_id"],
                "words": [hit[name] for name in (*QUOTED, "collocate_form", "collocate_side")],
                "marks": marks.of(hit["attestation_id"]),
                **{name: hit[name] for name in ("year", "author", "title", "collocate", "status", "reason")},
            }
            for hit in lines.to_dicts()
        ],
    }


def save_mark(lineage: Lineage, asked: Mapping[str, str]) -> dict[str, str]:
    """It is on the disk before the answer is given."""
    with lineage.store.lock(WRITING):
        marks, heading = Marks(lineage, asked["study"]), asked["column"]
        if heading not in (columns := marks.columns()):
            raise SettingsError(f"There is no column {heading}. {choices(heading, columns)}")
        if not len(hit := marks.hits.filter(attestation_id=asked["id"])):
            raise SemchangeError("That is no longer a hit of the study. Load the page again.")
        key, name = columns[heading], marks.names.get(asked["id"], asked["id"])
        value = read_marks({key: asked["value"].strip()}, "this hit", [key] * key.startswith(OTHER)).get(
            key, ""
        )
        if value and (allowed := marks.codes.get(heading)) and value not in allowed:
            raise SettingsError(f"{heading} cannot be {value}. {choices(value, allowed)}")
        if (theirs := marks.others.get(name, {}).get(key, value)) != value:
            files = " or ".join(path.name for path in marks.other_files)
            raise SemchangeError(
                f"This hit's {heading} is {theirs!r} in {files}, and two files may not disagree. "
                "Change it there."
            )
        passage = hit.select("attestation_id", *PASSAGE).cast(pl.String).row(0, named=True)
        row = passage | marks.own.get(name, {}) | {"attestation_id": name, key: value}
        marks.own[name] = {column: cell for column, cell in row.items() if cell}
        _write(marks.path, marks.own, list(columns.values()))
    return marks.of(asked["id"])


def _write(path: Path, sheet: Sheet, marks: Sequence[str]) -> None:
    added = (column for row in sheet.values() for column in row if column.startswith(OTHER))
    columns, text = [*dict.fromkeys(["attestation_id", *marks, *PASSAGE, *added])], io.StringIO()
    write_csv(
        text,
        [each.removeprefix(OTHER) for each in columns],
        ([*map(row.get, columns)] for row in sheet.values()),
    )
    with replacing(path) as staging:
        staging.write_bytes(text.getvalue().encode("utf-8-sig"))
