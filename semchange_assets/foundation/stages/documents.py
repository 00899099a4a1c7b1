"""`documents`: every text found, with its date, its bin and whether it is used."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from semchange_assets.analysis import Project
from semchange_assets.engine.build import Build, Declared, ShardJob
from semchange_assets.engine.file_hashes import FileHashes
from semchange_assets.engine.shards import divide
from semchange_assets.engine.stage import Observe, Source, Stage, file_source
from semchange_assets.foundation.corpus_files import corpus_files
from semchange_assets.foundation.stages.parsing import parse_files
from semchange_assets.foundation.tables.corpus import Documents, ParsedPassages, ParsedTexts, TextLocations
from semchange_assets.project.bins import Bin, bins_of
from semchange_assets.project.errors import SemchangeError, SettingsError
from semchange_assets.project.hashing import hash_value
from semchange_assets.project.setting_types import FORMATS
from semchange_assets.project.text import shorten

if TYPE_CHECKING:
    from semchange_assets.corpus.metadata import Description

BYTES_PER_SHARD = 8 << 20
SAMPLE_CHARACTERS = 110

Row = dict[str, Any]


def stage(project: Project) -> Stage:
    corpora = project.settings.corpora
    return Stage(
        makes=(Documents,),
        keeps=(ParsedTexts, ParsedPassages, TextLocations),
        build=_build,
        version="7",
        settings={
            "bins": project.bin_labels,
            "language": project.settings.language,
            "drop_duplicates": project.settings.cleaning.drop_duplicates,
            **{
                f"corpora.{name}": own.model_dump(exclude={"path", "metadata"})
                for name, own in corpora.items()
            },
        },
        sources={label: observe for name in corpora for label, observe in _sources(project, name)},
        cautions={
            "all_texts_read": "Every text could be read and dated, and every metadata row has its text.",
            "texts_read_rightly": "No text is garbled, or has several dates and counts for one.",
        },
    )


def _sources(project: Project, name: str) -> Iterator[tuple[str, Observe]]:
    corpus = project.settings.corpora[name]

    def files(hashes: FileHashes) -> Source:
        found = {file: (path, hashes.of(path)) for file, path in corpus_files(project, name).items()}
        return Source(hash_value({file: content for file, (_, content) in found.items()}), found)

    def reader(hashes: FileHashes) -> Source:
        for kind in project.kinds:
            if kind.module and corpus.format in kind.readers:
                return Source(kind.module.hash, kind.readers[str(corpus.format)])
        faults = " ".join(kind.module.fault or "" for kind in project.kinds if kind.module)
        raise SettingsError(
            f"The corpus {name} needs the reader {corpus.format}, which did not load. {faults}"
        )

    yield f"the files of {name}", files
    if corpus.metadata:
        advice = f"Correct `metadata` under [corpora.{name}]."
        yield f"the metadata of {name}", file_source(project.locate(corpus.metadata), advice)
    if corpus.format not in (None, *FORMATS):
        yield f"the reader of {name}", reader


def _corpus(build: Build, name: str) -> Declared:
    return Declared(build.settings[f"corpora.{name}"])


def _build(build: Build) -> None:
    from semchange_assets.corpus.inventory import mark_reprints, take_inventory

    rows: list[Row] = []
    bins = bins_of(build.settings.bins)
    for name in (key.removeprefix("corpora.") for key in build.settings if key.startswith("corpora.")):
        corpus, table = _corpus(build, name), _descriptions(build, name)
        inventory = take_inventory(name, _parse_corpus(build, name), table, bins, corpus.year_in_name)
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
    if build.settings.drop_duplicates:
        mark_reprints(rows)

    documents = Documents.frame(rows).sort("doc_id")
    kept = documents.filter(status="kept")
    if kept.is_empty():
        raise SemchangeError(_why_nothing_is_kept(documents, bins))
    build.write(Documents, documents)
    build.write(TextLocations, TextLocations.frame(rows))
    by_bin = kept.partition_by("bin", as_dict=True)
    build.bin_hashes = {str(label): hash_value(texts.rows()) for (label,), texts in by_bin.items()}
    statuses = Counter(documents["status"]).most_common()
    build.note(f"Texts: {', '.join(f'{count:,} {status}' for status, count in statuses)}.")


def _descriptions(build: Build, name: str) -> "list[Description] | None":
    from semchange_assets.corpus.metadata import read_metadata
    from semchange_assets.corpus.sotu import addresses

    corpus = _corpus(build, name)
    if path := build.sources.get(f"the metadata of {name}"):
        return read_metadata(path, corpus.columns, corpus.encoding)
    return addresses() if corpus.builtin else None


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _parse_corpus(build: Build, name: str) -> list[Row]:
    corpus, files, own = _corpus(build, name), build.sources[f"the files of {name}"], f"the reader of {name}"
    options = {key: corpus[key] for key in ("format", "columns", "token_columns", "encoding")}
    options["language"] = build.settings.language
    shards = build.compute(
        [
            ShardJob(
                [options, build.fingerprint.inputs.get(own), [(file, files[file][1]) for file in group]],
                partial(
                    parse_files, [(file, files[file][0]) for file in group], options, build.sources.get(own)
                ),
            )
            for group in divide(list(files), str, lambda file: _size(files[file][0]), BYTES_PER_SHARD)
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
    first, last = min(text["year"] for text in read), max(text["last_year"] for text in read)
    said = f"Read {name} as {', '.join(f'{format} ({count:,})' for format, count in formats)}, dated {first}"
    said += f" to {last}." if last > first else "."
    example = read[len(read) // 2]
    if example["words"] and _corpus(build, name).quote:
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
    most = _corpus(build, name).max_lost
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


def _why_nothing_is_kept(documents: pl.DataFrame, bins: Sequence[Bin]) -> str:
    years = documents["year"].drop_nulls().to_list()
    if not years:
        listed = "".join(f"\n  {text}: {why}" for text, why in documents["doc_id", "reason"].head(15).rows())
        return f"No dated text was found. Check `path` and `metadata` in the settings.{listed}"
    return (
        f"No text falls in the bins, {bins[0].first} to {bins[-1].last}. The texts date from "
        f"{min(years)} to {max(years)}; correct [bins]."
    )
