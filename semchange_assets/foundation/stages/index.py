"""`token_index`: a part for each shard of tokens, and a lexicon that joins a bin's parts."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import polars as pl

from semchange_assets.engine.build import Build, ShardJob
from semchange_assets.engine.shards import Batch, read_beside
from semchange_assets.engine.stage import Stage
from semchange_assets.foundation.tables.corpus import TaggedTokens
from semchange_assets.foundation.tables.index import (
    LexiconParts,
    LexiconTypes,
    LexiconValues,
    PartPassages,
    PartTexts,
    PartTokens,
    PartTypes,
    TokenIndex,
)


def stage() -> Stage:
    return Stage(
        makes=(TokenIndex,),
        keeps=(PartTokens, PartPassages, PartTypes, PartTexts, LexiconValues, LexiconTypes, LexiconParts),
        reads=(TaggedTokens,),
        build=_index,
        per_bin=True,
        follows_its_inputs=True,  # so that tagged text can be searched
    )


def _index(build: Build) -> None:
    (record,), pieces = build.inputs[TaggedTokens], build.pieces(TaggedTokens)
    # There is a shard of tokens for each file of passages, though it may be empty.
    passages = [number for number, shard in enumerate(record.shards) if shard.files]
    parts = build.compute([ShardJob(piece.hash, partial(_part, piece.path)) for piece in pieces])
    if folders := [build.folder_of(build.step) / part.name for part in parts]:
        inputs = [build.step.bin, passages, [folder.name for folder in folders]]
        build.compute([ShardJob(inputs, partial(_join, folders, passages, str(build.step.bin)))], here=True)


def _part(path: Path) -> Iterator[Batch]:
    import pyarrow.parquet as pq

    from semchange_assets.search.index import ATTRIBUTES, index_part

    with pq.ParquetFile(path, read_dictionary=["doc_id", *ATTRIBUTES]) as file:
        tokens = pl.DataFrame(file.read(["doc_id", "passage", "sentence", "char_start", *ATTRIBUTES]))
    yield from zip((PartTokens, PartPassages, PartTypes, PartTexts), index_part(tokens), strict=True)


def _join(folders: list[Path], passages: list[int], bin: str) -> Iterator[Batch]:
    from semchange_assets.search.index import join_parts

    joined = join_parts(
        *([read_beside(folder, table) for folder in folders] for table in (PartTypes, PartTexts))
    )
    yield from zip((LexiconValues, LexiconTypes, LexiconParts), joined[:3], strict=True)
    part = joined.texts["part"]
    names = pl.Series([folder.name for folder in folders]).gather(part)
    yield (
        TokenIndex,
        joined.texts.with_columns(bin=pl.lit(bin), folder=names, passages=pl.Series(passages).gather(part)),
    )
