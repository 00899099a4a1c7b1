"""`tagged_tokens`: a shard for each shard of `cleaned_corpus`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import polars as pl

from semchange_assets.analysis import Project
from semchange_assets.engine.build import Build, ShardJob
from semchange_assets.engine.scan import scan_files
from semchange_assets.engine.shards import Batch
from semchange_assets.engine.stage import Stage
from semchange_assets.foundation.tables.corpus import CleanedCorpus, Documents, TaggedTokens
from semchange_assets.foundation.tagger_choice import TAGGER, tagger_source
from semchange_assets.tagging.annotate import TaggerChoice, tag_passages, tagger_identity


def stage(project: Project) -> Stage:
    return Stage(
        makes=(TaggedTokens,),
        reads=(CleanedCorpus,),
        build=_tag,
        version="2",
        per_bin=True,
        sources=tagger_source(project),
    )


def _tag(build: Build) -> None:
    choice = build.sources[TAGGER]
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


def unstudied_texts(build: Build) -> list[str]:
    return build.scan(Documents).filter(status="kept", studied=False).collect()["doc_id"].to_list()
