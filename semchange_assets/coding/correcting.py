"""A study's `corrections`: reading them, applying them, and what is counted from them."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import polars as pl

from semchange_assets.analysis import Project
from semchange_assets.coding.hit_tables import Attestations, Corrections, EarlierHits, MarkedPassages
from semchange_assets.coding.method.corrections import (
    PASSAGE,
    apply_corrections,
    follow_hits,
)
from semchange_assets.coding.review_sheet import (
    SAMPLE_ENDING,
    Codes,
    Sheet,
    column_of,
    ownerless_files,
    read_review,
    review_files,
)
from semchange_assets.coding.sample_file import sample_path
from semchange_assets.coding.tables import WorkbookCodes
from semchange_assets.corpus.spreadsheets import OTHER
from semchange_assets.engine.build import Build
from semchange_assets.engine.file_hashes import FileHashes
from semchange_assets.engine.records import Step
from semchange_assets.engine.scan import last_published
from semchange_assets.engine.stage import Source, Stage
from semchange_assets.engine.store import Store
from semchange_assets.foundation.tagger_choice import TAGGER
from semchange_assets.project.hashing import hash_value
from semchange_assets.tagging.annotate import TaggerChoice, tag_passages

_DECISIONS = ("corrected_collocate", "exclude", "reading")

Row = dict[str, Any]


def corrections_stage(project: Project, study: str, codes: Codes) -> Stage:
    def observe(hashes: FileHashes) -> Source:
        studies = [each.name for each in project.analyses if each.has_studies]
        sheet = decisions(project.root, study, codes, hashes)
        ownerless = [path.name for path in ownerless_files(project.root, studies)]
        is_cut_down = any("match" not in row for row in sheet.values())
        known = _known_passages(Store(project.data), study, sheet) if is_cut_down else {}
        is_unrecorded = sheet and not sample_path(project.root, study).exists()
        store = Store(project.data) if is_unrecorded else None
        return Source(hash_value(sheet, ownerless), (sheet, ownerless, known, store))

    return Stage(
        makes=(Corrections, WorkbookCodes),
        keeps=(MarkedPassages, EarlierHits),
        build=_read,
        version="3",
        settings={"bins": project.bin_labels},
        sources={"the review workbook": observe},
        cautions={"workbooks_have_a_study": "Every review workbook is named after a study."},
    )


def decisions(root: Path, study: str, codes: Codes, hashes: FileHashes) -> Sheet:
    """The marks and their passages alone, so that saving, sorting or a note makes nothing stale."""
    files = tuple((path, hashes.of(path)) for path in review_files(root, study))
    return _parse(files, tuple((code, tuple(allowed)) for code, allowed in codes.items()))


@lru_cache(maxsize=32)
def _parse(files: tuple[tuple[Path, str], ...], codes: tuple[tuple[str, tuple[str, ...]], ...]) -> Sheet:
    decided = (*_DECISIONS, *(column_of(code) for code, _ in codes))
    return {
        name: {column: row[column] for column in (*decided, *PASSAGE) if column in row}
        for name, row in sorted(read_review([path for path, _ in files], dict(codes)).items())
        if row.keys() & decided
    }


def _known_passages(store: Store, study: str, sheet: Sheet) -> dict[str, Row]:
    """A sheet may be cut down to its ids. What is published still knows their passages."""
    hits = last_published(store, f"{study}/{Attestations.table_name()}", Attestations)
    own = hits.filter(pl.col("attestation_id").is_in(list(sheet))).select("attestation_id", *PASSAGE)
    earlier = [*own.cast(pl.String).collect().to_dicts(), *remembered_passages(store, study)]
    return {row["attestation_id"]: row for row in earlier if row["match"]}


def _keep_earlier_hits(build: Build, store: Store) -> None:
    """Marks whose sample has no record were made on the hits that this run is about to replace."""
    stage, last = f"{build.stage.study}/{Attestations.table_name()}", store.record(Step(build.stage.key))
    bins = last.fingerprint.settings.get("bins") if last else None
    if bins and {each.bin for each in store.whole_records(stage)} == set(bins):
        own = pl.col(*EarlierHits.polars_schema()).cast(pl.String)
        build.write(EarlierHits, last_published(store, stage, Attestations).select(own).collect())


def _read(build: Build) -> None:
    sheet, ownerless, known, store = build.sources["the review workbook"]
    if store:
        _keep_earlier_hits(build, store)
    if sheet:
        build.note(f"{len(sheet):,} hit(s) are marked in the review workbook.")
    for file in ownerless:
        lost = f"sample in {file} is" if file.endswith(SAMPLE_ENDING) else f"corrections in {file} are"
        build.caution(
            "workbooks_have_a_study",
            f"The {lost} not applied, since no study has that name. Rename the file after its study, or move "
            "it away.",
        )
    marks = [
        {"attestation_id": name, "collocate": collocate, "exclude": bool(exclude), "reading": reading}
        for name, row in sheet.items()
        for collocate, exclude, reading in [map(row.get, _DECISIONS)]
    ]
    passages = [known.get(name, {}) | row | {"attestation_id": name} for name, row in sheet.items()]
    build.write(Corrections, Corrections.frame(marks))
    codes = [
        {"attestation_id": name, "code": column.removeprefix(OTHER), "value": value}
        for name, row in sheet.items()
        for column, value in row.items()
        if column.startswith(OTHER)
    ]
    build.write(WorkbookCodes, WorkbookCodes.frame(codes))
    build.write(MarkedPassages, MarkedPassages.frame(passages))
    build.bin_hashes = dict.fromkeys(build.settings.bins, hash_value(marks, passages))


def remembered_passages(store: Store, study: str) -> list[Row]:
    return last_published(store, f"{study}/{Corrections.table_name()}", MarkedPassages).collect().to_dicts()


def followed_hits(build: Build, hits: pl.DataFrame) -> dict[str, str]:
    marked = build.scan_kept(MarkedPassages, Corrections).collect().to_dicts()
    # Only a hit with a marked id, or of a marked year, can be one of them.
    years = [int(year) for row in marked if (year := (row["year"] or "").removesuffix(".0")).isdecimal()]
    near = hits.filter(
        pl.col("attestation_id").is_in([row["attestation_id"] for row in marked])
        | pl.col("year").is_in(years)
    )
    return follow_hits(marked, near.iter_rows(named=True))


def corrected(build: Build, hits: pl.DataFrame, wanted: Sequence[str]) -> pl.DataFrame:
    followed = followed_hits(build, hits)
    marks = build.read(Corrections).filter(pl.col("attestation_id").is_in(list(followed)))
    marks = marks.with_columns(pl.col("attestation_id").replace(followed))
    typed = marks.drop_nulls("collocate").join(hits.drop("collocate"), on="attestation_id")
    classes = pl.Series(classes_of(build.sources.get(TAGGER), typed.to_dicts(), wanted), dtype=pl.String)
    with_classes = marks.join(typed.select("attestation_id", pos=classes), on="attestation_id", how="left")
    return apply_corrections(hits, with_classes)


def classes_of(
    tagger: TaggerChoice | None, hits: Sequence[Mapping[str, Any]], wanted: Sequence[str]
) -> list[str]:
    """For collocates that were typed: the class that each has in its passage, or else in the dictionary."""
    from semchange_assets.tagging.known_words import may_be

    if len(wanted) == 1 or not hits:
        return [*wanted] * len(hits)
    seen: dict[tuple[int, str], str] = {}
    if tagger:
        texts = [" ".join(hit[part] for part in PASSAGE[-3:]) for hit in hits]
        lines = pl.DataFrame({"doc_id": "hits", "passage": range(len(hits)), "text": texts})
        tokens = pl.concat(tag_passages(lines, tagger))
        middles = pl.Series([len(hit["left_context"]) for hit in hits]).gather(tokens["passage"])
        nearest_last = tokens.sort((pl.col("start") - middles).abs(), descending=True)
        for passage, norm, lemma, pos in nearest_last.select("passage", "norm", "lemma", "pos").iter_rows():
            if pos in wanted or not wanted:
                seen[passage, norm] = seen[passage, lemma] = pos

    def listed(hit: Mapping[str, Any]) -> str:
        options = [*filter(None, [hit["collocate_pos"]]), *(wanted or ["VERB", "NOUN", "ADJ", "ADV"])]
        is_english = tagger and tagger.language == "en"
        known = (pos for pos in options if is_english and may_be(hit["collocate"], pos))
        return next(known, options[0] if wanted or hit["collocate_pos"] else "X")

    return [seen.get((number, hit["collocate"])) or listed(hit) for number, hit in enumerate(hits)]
