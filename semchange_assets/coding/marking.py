"""The explorer's review: a study's hits, and marks that are saved as one more review file."""

import io
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import polars as pl

from semchange_assets.analysis import Lineage
from semchange_assets.coding.correcting import remembered_passages
from semchange_assets.coding.hit_tables import Attestations, ImportedHits
from semchange_assets.coding.lines import readable
from semchange_assets.coding.method.corrections import PASSAGE, follow_hits
from semchange_assets.coding.review import WRITING, settings_of
from semchange_assets.coding.review_sheet import (
    EXPLORER_ENDING,
    MARKS,
    REPLACES,
    Sheet,
    column_of,
    is_coded,
    merged,
    read_files,
    read_marks,
    review_files,
)
from semchange_assets.coding.sample_file import Sample
from semchange_assets.coding.tables import ImportedCodes
from semchange_assets.corpus.spreadsheets import OTHER
from semchange_assets.engine.exports import write_csv
from semchange_assets.engine.scan import Scan, last_published
from semchange_assets.engine.store import Store
from semchange_assets.foundation.tables.index import TokenIndex
from semchange_assets.project.durable import replacing
from semchange_assets.project.errors import SemchangeError, SettingsError
from semchange_assets.project.text import choices
from semchange_assets.search.lines import QUOTED

PAGE = 25


@lru_cache(maxsize=16)
def _parsed(
    files: tuple[tuple[Path, int, int], ...], codes: tuple[tuple[str, tuple[str, ...]], ...]
) -> Sheet:
    return read_files([path for path, _, _ in files], dict(codes))


def _read(paths: Sequence[Path], codes: Mapping[str, Sequence[str]]) -> Sheet:
    """A workbook takes a second to read, and a coder will not wait."""
    files = tuple((path, path.stat().st_mtime_ns, path.stat().st_size) for path in paths)
    return _parsed(files, tuple((code, tuple(allowed)) for code, allowed in codes.items()))


def _imported(store: Store, study: str, codes: Collection[str]) -> Sheet:
    """What a concordance's own columns say of the study's codes. A mark overrules it."""
    stage, names = f"{study}/{ImportedHits.table_name()}", {code.lower(): code for code in codes}
    readings = last_published(store, stage, ImportedHits).select(
        "attestation_id", pl.lit("reading"), value="reading"
    )
    cells = last_published(store, stage, ImportedCodes).select("attestation_id", "code", "value")
    sheet: Sheet = {}
    for name, code, value in (*cells.collect().iter_rows(), *readings.collect().iter_rows()):
        if value and code.lower() in names:
            sheet.setdefault(name, {})[names[code.lower()]] = value.lower()
    return sheet


class Marks:
    def __init__(self, lineage: Lineage, study: str) -> None:
        project, settings = lineage.project, settings_of(lineage.project, study)
        self.codes = {"reading": [], **settings.codes}
        hits = last_published(lineage.store, f"{study}/{Attestations.table_name()}", Attestations).collect()
        if not lineage.store.whole_records(f"{study}/{Attestations.table_name()}"):
            raise SemchangeError(f"The hits of {study} are not built yet. Use `semchange run {study}` first.")
        self.path = project.root / f"{study}{EXPLORER_ENDING}"
        self.own = read_files([self.path] * self.path.exists(), self.codes)
        self.others = _read(
            [path for path in review_files(project.root, study) if path != self.path], self.codes
        )
        self.sheet, names = merged(self.others, self.own), self.own.keys() | self.others.keys()
        followed = {}
        if names - set(hits["attestation_id"]):
            known = {row["attestation_id"]: row for row in remembered_passages(lineage.store, study)}
            marked = (
                known.get(name, {}) | self.own.get(name, {}) | self.others.get(name, {}) for name in names
            )
            followed = follow_hits(marked, hits.iter_rows(named=True))
        self.names = {now: then for then, now in followed.items()}  # by which the files know the hits
        coded = [followed.get(name, name) for name, row in self.sheet.items() if is_coded(row, self.codes)]
        self.sample = Sample(project, study, hits, coded, settings.code_sample)
        self.hits = self.sample.hits
        self.imported = _imported(lineage.store, study, self.codes) if settings.hits else {}

    def columns(self) -> dict[str, str]:
        """Their headings, and their keys in a sheet."""
        return {name: column_of(name) for name in self.codes} | {name: name for name in MARKS}

    def of(self, hit: str) -> dict[str, str]:
        row = self.sheet.get(self.names.get(hit, hit), {})
        return self.imported.get(hit, {}) | {
            heading: row[key] for heading, key in self.columns().items() if key in row
        }


def list_hits(lineage: Lineage, asked: Mapping[str, str]) -> dict[str, Any]:
    """A page of hits. `start` is the first to be done: on that page, or on any if none is asked for."""
    study, show = asked["study"], asked.get("show", "sample")
    marks = Marks(lineage, study)
    hits = marks.hits.sort("year", "doc_id", "position")
    shown = {
        "sample": hits.drop_nulls("sample_order").sort("sample_order"),
        "doubtful": hits.filter("doubtful"),
    }.get(show, hits)
    listed = (code for code, allowed in marks.codes.items() if allowed)
    code = asked["code"] if asked.get("code") in marks.codes else next(listed, "reading")
    made = [marks.of(name) for name in shown["attestation_id"]]
    done = {*marks.columns()} if show == "doubtful" else {code, "exclude"}
    to_do = [place for place, own in enumerate(made) if done.isdisjoint(own)]
    page = int(asked.get("page", to_do[0] // PAGE + 1 if to_do else 1))
    page = max(1, min(page, -(-len(shown) // PAGE)))
    has_index = not settings_of(lineage.project, study).hits
    lines = readable(
        lineage.published(TokenIndex) if has_index else Scan({}), shown[(page - 1) * PAGE : page * PAGE]
    )
    return {
        "codes": marks.codes,
        "total": len(shown),
        "pageSize": PAGE,
        "code": code,
        "page": page,
        "start": next((place for place in to_do if place // PAGE == page - 1), (page - 1) * PAGE),
        "marked": sum(map(bool, made)),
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
        typed = asked["value"].encode(errors="replace").decode().strip()  # half a character cannot be saved
        value = read_marks({key: typed}, "this hit", marks.codes).get(key, "")
        if typed and (allowed := marks.codes.get(heading)) and value not in allowed:
            raise SettingsError(f"{heading} cannot be {typed}. {choices(typed, allowed)}")
        if (
            typed
            and heading != "exclude"
            and not (value and read_marks({key: value}, "this hit", marks.codes))
        ):
            advice = "List it in the study's codes" if heading in marks.codes else "Type another word"
            raise SettingsError(f"{typed} would be read as an empty cell. {advice}.")
        theirs = marks.others.get(name, {}).get(key, "")
        passage = hit.select("attestation_id", *PASSAGE).cast(pl.String).row(0, named=True)
        row = passage | marks.own.get(name, {}) | {"attestation_id": name}
        row |= {key: value * (value != theirs), REPLACES + heading: theirs * (value != theirs)}
        marks.own[name] = {column: cell for column, cell in row.items() if cell}
        marks.sample.keep()
        _write(marks.path, marks.own, list(columns.values()))
        marks.sheet = merged(marks.others, marks.own)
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
