"""A study's `corrections`, and what is counted from them."""

from functools import lru_cache, partial
from pathlib import Path

from semchange_assets.constructions.corrections import reading_shares
from semchange_assets.corpus.review_sheet import read_review, review_files
from semchange_assets.pipeline.build import Build
from semchange_assets.pipeline.file_hashes import FileHashes
from semchange_assets.pipeline.stage import Stage
from semchange_assets.project.folder import Project
from semchange_assets.warehouse.hashing import hash_value
from semchange_assets.warehouse.tables.constructions import (
    Attestations,
    Corrections,
    ReadingShares,
    UnmatchedCorrections,
)


def corrections_stage(project: Project, study: str) -> Stage:
    def observe(hashes: FileHashes) -> dict[str, str]:
        return {"the review workbook": hash_value(_corrections(project, study, hashes))}

    return Stage(
        makes=(Corrections,),
        build=partial(_read, study),
        version="1",
        group=study,
        study=study,
        observe=observe,
    )


def readings_stage(study: str) -> Stage:
    return Stage(
        makes=(ReadingShares, UnmatchedCorrections),
        reads=(Attestations, Corrections),
        build=_count,
        version="1",
        group=study,
        study=study,
        cautions={"corrections_match": "Every correction in the review workbook matches a hit."},
    )


def _corrections(project: Project, study: str, hashes: FileHashes) -> list[dict[str, object]]:
    return _parse(tuple((path, hashes.of(path)) for path in review_files(project.root, study)))


@lru_cache(maxsize=32)
def _parse(files: tuple[tuple[Path, str], ...]) -> list[dict[str, object]]:
    """The marks alone, so that saving, sorting or a note makes nothing stale."""
    return [
        {
            "attestation_id": name,
            "collocate": row.get("corrected_collocate"),
            "exclude": "exclude" in row,
            "reading": row.get("reading"),
        }
        for name, row in sorted(read_review([path for path, _ in files]).items())
        if row.keys() & {"corrected_collocate", "exclude", "reading"}
    ]


def _read(study: str, build: Build) -> None:
    if rows := _corrections(build.project, study, build.file_hashes):
        build.note(f"{len(rows):,} hit(s) are marked in the review workbook.")
    build.write(Corrections, Corrections.frame(rows))


def _count(build: Build) -> None:
    hits = build.read(Attestations, "attestation_id", "bin", "status", "reading")
    unmatched = build.read(Corrections).join(hits, on="attestation_id", how="anti", maintain_order="left")
    if len(unmatched):
        build.caution(
            "corrections_match",
            f"{len(unmatched):,} correction(s) no longer match a hit, such as "
            f"{unmatched['attestation_id'][0]}. "
            f"`semchange review {build.stage.study}` lists them first.",
        )
    build.write(ReadingShares, reading_shares(hits))
    build.write(UnmatchedCorrections, unmatched)
