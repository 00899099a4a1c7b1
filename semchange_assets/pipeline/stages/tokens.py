"""`cleaned_corpus` and `tagged_tokens`. Neither learns from other texts, so a new text disturbs one shard."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from semchange_assets.pipeline.build import Build, ShardJob, scan_files
from semchange_assets.pipeline.stage import Stage
from semchange_assets.project.folder import Project
from semchange_assets.tagging.annotate import TaggerChoice, tag_passages, tagger_identity
from semchange_assets.warehouse.shards import Batch, divide
from semchange_assets.warehouse.tables.corpus import (
    CleanedCorpus,
    Documents,
    ParsedPassages,
    TaggedTokens,
    TextLocations,
)

WORDS_PER_SHARD = 1_000_000


def stages(project: Project) -> Iterator[Stage]:
    yield Stage(
        makes=(CleanedCorpus,), reads=(Documents,), build=_clean, version="1", group="corpus", per_bin=True
    )
    yield Stage(
        makes=(TaggedTokens,),
        reads=(CleanedCorpus,),
        build=_tag,
        version="1",
        group="corpus",
        per_bin=True,
        observe=lambda hashes: {"the tagger": tagger_identity(tagger_choice(project))},
    )


def tagger_choice(project: Project) -> TaggerChoice:
    return TaggerChoice()


def _clean(build: Build) -> None:
    locations = build.scan(TextLocations, kept_with=Documents)
    kept = build.scan(Documents).filter(status="kept").join(locations, on="doc_id").collect().to_dicts()
    if not kept:
        build.note("No text falls in this bin.")
    parsed = {
        piece.path.parent.name: piece.path for piece in build.pieces(ParsedPassages, kept_with=Documents)
    }
    groups = divide(kept, lambda text: text["doc_id"], lambda text: text["words"], WORDS_PER_SHARD)
    build.compute(
        [
            ShardJob(
                [(text["doc_id"], text["text_hash"]) for text in group],
                partial(_clean_texts, group, {text["shard"]: parsed[text["shard"]] for text in group}),
            )
            for group in groups
        ]
    )


def _clean_texts(texts: list[dict[str, Any]], parsed: dict[str, Path]) -> Iterator[Batch]:
    wanted = pl.DataFrame(
        [{key: text[key] for key in ("doc_id", "bin", "shard", "text_number")} for text in texts]
    )
    parts = []
    for (shard,), located in wanted.cast({"text_number": pl.Int32}).group_by("shard"):
        stored = scan_files([parsed[str(shard)]], ParsedPassages)
        found = stored.filter(pl.col("text_number").is_in(located["text_number"].implode())).collect()
        parts.append(found.join(located, on="text_number", maintain_order="left"))
    passages = pl.concat(parts).sort("doc_id", maintain_order=True)
    yield CleanedCorpus, passages.with_columns(passage=pl.int_range(pl.len()).over("doc_id"))


def _tag(build: Build) -> None:
    choice = tagger_choice(build.project)
    tagger = tagger_identity(choice)
    pieces = build.pieces(CleanedCorpus)
    build.compute(
        [ShardJob([tagger, piece.hash], partial(_tag_shard, piece.path, choice)) for piece in pieces]
    )


def _tag_shard(path: Path, choice: TaggerChoice) -> Iterator[Batch]:
    passages = scan_files([path], CleanedCorpus).collect()
    for tokens in tag_passages(passages.drop("bin"), choice):
        placed = tokens.with_columns(bin=pl.lit(passages["bin"][0]))
        yield TaggedTokens, placed.rename({"start": "char_start", "end": "char_end"})
