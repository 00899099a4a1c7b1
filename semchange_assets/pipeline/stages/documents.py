"""`documents`: every text found, with its date, its bin and whether it is used."""

from collections import Counter
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from semchange_assets.corpus.sources import find_files
from semchange_assets.pipeline.build import Build, ShardJob
from semchange_assets.pipeline.stage import Stage
from semchange_assets.pipeline.stages.parsing import parse_files
from semchange_assets.project.errors import SemchangeError, SettingsError
from semchange_assets.project.folder import REVIEW_BACKUPS, SETTINGS_FILE, Project
from semchange_assets.project.own_files import note_own_file, own_files
from semchange_assets.warehouse.file_hashes import FileHashes
from semchange_assets.warehouse.hashing import hash_value
from semchange_assets.warehouse.shards import divide
from semchange_assets.warehouse.table import shorten
from semchange_assets.warehouse.tables.corpus import Documents, ParsedPassages, ParsedTexts, TextLocations

if TYPE_CHECKING:
    from semchange_assets.corpus.metadata import Description

BYTES_PER_SHARD = 8 << 20
SAMPLE_CHARACTERS = 110

Row = dict[str, Any]


def stage(project: Project) -> Stage:
    corpora = {
        f"corpora.{name}": corpus.model_dump(exclude={"path", "metadata"})
        for name, corpus in project.settings.corpora.items()
    }
    return Stage(
        makes=(Documents,),
        build=_build,
        version="3",
        group="corpus",
        settings={
            "bins": project.bin_labels,
            "language": project.settings.language,
            "drop_duplicates": project.settings.cleaning.drop_duplicates,
            **corpora,
        },
        observe=partial(_observe, project),
        cautions={
            "all_texts_read": "Every text could be read and dated, and every metadata row has its text.",
            "texts_read_rightly": "No text is garbled, or has parts of several years and counts for one.",
        },
    )


def _corpus_files(project: Project, name: str) -> dict[str, Path]:
    corpora = project.settings.corpora
    written = corpora[name].path
    if written is None:
        from semchange_assets.corpus.sotu import address_files

        return address_files()
    location = project.locate(written)
    tagger = project.settings.tagger
    not_texts = [
        project.settings.vectors.file,
        *project.settings.vectors.benchmarks.values(),
        *project.settings.vectors.compare.values(),
        tagger.model,
        tagger.spellings,
        *(corpus.metadata for corpus in corpora.values()),
        *(study.hits for study in project.settings.constructions.values()),
    ]
    skipping = {
        project.data,
        project.root / SETTINGS_FILE,
        project.root / REVIEW_BACKUPS,
        *project.root.glob("*.[rR][eE][vV][iI][eE][wW]*"),
        *(project.locate(each) for each in not_texts if each),
        *own_files(project),
    }
    if files := find_files(location, skipping - {location}):
        return files
    raise SettingsError(
        f"The corpus {name} has no files at {location}. Put the texts there, reconnect their drive, or "
        f"correct `path` under [corpora.{name}]."
    )


def keep_out_of_corpora(project: Project, written: Path) -> None:
    """For a file that semchange has just written, which may lie where a corpus's texts do."""
    for name in project.settings.corpora:
        for path in _corpus_files(project, name).values():
            if path.name == written.name and path.samefile(written):
                inside = path.is_relative_to(project.root)
                note_own_file(project, (path.relative_to(project.root) if inside else path).as_posix())


def _metadata_path(project: Project, name: str) -> Path | None:
    written = project.settings.corpora[name].metadata
    path = project.locate(written) if written else None
    if path and not path.is_file():
        raise SettingsError(f"There is no file {path}. Correct `metadata` under [corpora.{name}].")
    return path


def _observe(project: Project, hashes: FileHashes) -> dict[str, str]:
    observed = {}
    for name in project.settings.corpora:
        files = _corpus_files(project, name)
        observed[f"the files of {name}"] = hash_value({file: hashes.of(path) for file, path in files.items()})
        if table := _metadata_path(project, name):
            observed[f"the metadata of {name}"] = hashes.of(table)
    return observed


def _build(build: Build) -> None:
    from semchange_assets.corpus.inventory import mark_reprints, take_inventory

    rows: list[Row] = []
    for name, corpus in build.project.settings.corpora.items():
        table = _descriptions(build.project, name)
        files = _corpus_files(build.project, name)
        texts = _parse_corpus(build, name, files)
        inventory = take_inventory(name, texts, table, build.project.bins, corpus.year_in_name)
        _report_losses(build, name, inventory.documents)
        _report_reading(build, name, inventory.documents)
        if unused := inventory.unused_rows:
            examples = "; ".join(f"{row.file or 'no file'} ({row.place})" for row in unused[:10])
            build.caution("all_texts_read", f"{len(unused):,} metadata entries match no file: {examples}.")
        if unlisted := inventory.unlisted:
            build.note(
                f"{len(unlisted):,} texts match no metadata row, and keep their own dates: "
                f"{', '.join(unlisted[:10])}."
            )
        if inventory.documentation:
            build.note(f"Taken for documentation, not texts: {', '.join(inventory.documentation[:10])}.")
        rows += (document | {"studied": corpus.studied} for document in inventory.documents)
    if build.project.settings.cleaning.drop_duplicates:
        mark_reprints(rows)

    documents = Documents.frame(rows).sort("doc_id")
    kept = documents.filter(status="kept")
    if kept.is_empty():
        raise SemchangeError(_why_nothing_is_kept(documents, build.project))
    build.write(Documents, documents)
    build.write(TextLocations, TextLocations.frame(rows))
    by_bin = kept.partition_by("bin", as_dict=True)
    build.bin_hashes = {str(label): hash_value(texts.rows()) for (label,), texts in by_bin.items()}
    statuses = Counter(documents["status"]).most_common()
    build.note(f"Texts: {', '.join(f'{count:,} {status}' for status, count in statuses)}.")


def _descriptions(project: Project, name: str) -> "list[Description] | None":
    from semchange_assets.corpus.metadata import read_metadata
    from semchange_assets.corpus.sotu import addresses

    corpus = project.settings.corpora[name]
    if path := _metadata_path(project, name):
        return read_metadata(
            path, {str(key): value for key, value in corpus.columns.items()}, corpus.encoding
        )
    return addresses() if corpus.builtin else None


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _parse_corpus(build: Build, name: str, files: dict[str, Path]) -> list[Row]:
    options = build.project.settings.corpora[name].model_dump(
        include={"format", "columns", "token_columns", "encoding"}
    ) | {"language": build.project.settings.language}
    groups = divide(list(files.items()), lambda file: file[0], lambda file: _size(file[1]), BYTES_PER_SHARD)
    shards = build.compute(
        [
            ShardJob(
                [options, [(file, build.file_hashes.of(path)) for file, path in group]],
                partial(parse_files, group, options),
            )
            for group in groups
        ]
    )
    texts = [
        text | {"shard": shard.name}
        for shard in shards
        for text in build.scan_shards(ParsedTexts, [shard]).collect().iter_rows(named=True)
    ]
    return sorted(texts, key=lambda text: (text["file"], text["text_number"]))


def _report_reading(build: Build, name: str, documents: list[Row]) -> None:
    """Enough for the researcher to see at a glance that the files were understood."""
    if not (read := [text for text in documents if text["status"] != "rejected"]):
        return
    formats = Counter(text["format"] for text in read).most_common()
    first, last = (extreme(text["year"] for text in read) for extreme in (min, max))
    said = f"Read {name} as {', '.join(f'{format} ({count:,})' for format, count in formats)}, dated {first}"
    said += f" to {last}." if last > first else "."
    example = read[len(read) // 2]
    if example["words"] and build.project.settings.corpora[name].quote:
        shard = next(shard for shard in build.shards if shard.name == example["shard"])
        own = build.scan_shards(ParsedPassages, [shard]).filter(text_number=example["text_number"])
        lines = own.select(pl.col("text").str.head(2 * SAMPLE_CHARACTERS)).head(200).collect()["text"]
        line = shorten(max(lines[len(lines) // 2 :], key=len), SAMPLE_CHARACTERS)
        said += f" From {example['file']} ({example['year']}): {line}"
    build.note(said)
    if doubted := [text for text in read if text["doubt"] and text["status"] == "kept"]:
        listed = [*dict.fromkeys(f"{text['file']}: {text['doubt']}" for text in doubted)]
        build.caution(
            "texts_read_rightly",
            f"{len(doubted):,} text(s) of {name} may be misread. {'. '.join(listed[:5])}.",
        )


def _report_losses(build: Build, name: str, documents: list[Row]) -> None:
    lost = [document for document in documents if document["status"] == "rejected"]
    if not lost:
        return
    share = _share_lost(documents)
    most = build.project.settings.corpora[name].max_lost
    summary = f"{len(lost):,} of the {len(documents):,} texts or files of {name} could not be read or dated"
    examples = [f"{text['doc_id'].removeprefix(f'{name}:')}: {text['reason']}" for text in lost]
    if share > most:
        listed = "".join(f"\n  {example}" for example in examples[:15])
        raise SemchangeError(
            f"{summary}, which loses about {share:.0%} of it:{listed}\nMend or remove them. To go on without "
            f"them, raise `max_lost` (now {most}) under [corpora.{name}]."
        )
    build.caution("all_texts_read", f"{summary}, such as {examples[0]}. `documents` lists all, as rejected.")


def _share_lost(documents: list[Row]) -> float:
    """A damaged file of many texts counts for as many as the sound files of its kind hold on average."""
    per_file = Counter(document["file"] for document in documents)
    broken = {document["file"] for document in documents if document["problem"] and not document["place"]}
    sound: dict[str, list[int]] = {}
    for file in per_file.keys() - broken:
        sound.setdefault(Path(file).suffix, []).append(per_file[file])
    unseen = sum(
        max(0, sum(counts) / len(counts) - per_file[file])
        for file in broken
        if (counts := sound.get(Path(file).suffix))
    )
    rejected = sum(document["status"] == "rejected" for document in documents)
    wanted = sum(document["status"] != "out_of_range" for document in documents)
    return (rejected + unseen) / (wanted + unseen)


def _why_nothing_is_kept(documents: pl.DataFrame, project: Project) -> str:
    years = documents["year"].drop_nulls().to_list()
    if not years:
        return "No dated text was found. Check `path` and `metadata` in the settings."
    return (
        f"No text falls in the bins, {project.bins[0].first} to {project.bins[-1].last}. The texts date from "
        f"{min(years)} to {max(years)}; correct [bins]."
    )
