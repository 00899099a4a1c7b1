"""Opening the stored index, and the passages that it points to."""

from collections import defaultdict
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from semchange_assets.engine.scan import Scan, scan_files
from semchange_assets.engine.shards import map_arrays, read_beside
from semchange_assets.foundation.tables.corpus import CleanedCorpus
from semchange_assets.foundation.tables.index import (
    LexiconParts,
    LexiconTypes,
    LexiconValues,
    PartPassages,
    PartTokens,
    TokenIndex,
)

if TYPE_CHECKING:
    from semchange_assets.search.index import Arrays, Index

KEPT_PARTS = 1000  # enough for 150 million words


def open_indexes(scan: Scan) -> "dict[str, Index]":
    """By bin, for those that have tokens."""
    return {index.texts["bin"][0]: index for index in (_open(path.parent) for path in scan.paths[TokenIndex])}


@lru_cache(maxsize=32)  # a shard never changes
def _open(shard: Path) -> "Index":
    from semchange_assets.search.index import Index, Lexicon

    texts = read_beside(shard, TokenIndex)
    parent = shard.parent
    folders = {part: parent / name for part, name in texts.select("part", "folder").unique().iter_rows()}
    lexicon = Lexicon(read_beside(shard, LexiconValues), map_arrays(shard, LexiconTypes))
    return Index(
        lexicon, map_arrays(shard, LexiconParts), texts, lambda part, name: _map(folders[part], name)
    )


@lru_cache(maxsize=64)  # what has been read of a mapped part counts as memory until it is dropped
def _map(part: Path, name: str) -> "Arrays":
    return map_arrays(part, {"tokens": PartTokens, "passages": PartPassages}[name])


def keep_mapped() -> None:
    """For a process that searches again and again. The system can still take the pages back."""
    global _map
    _map = lru_cache(maxsize=KEPT_PARTS)(_map.__wrapped__)


def with_passages(scan: Scan, places: pl.DataFrame) -> pl.DataFrame:
    """Adds the `text` to rows with `doc_id` and `passage`, reading only the files that have them."""
    files, key = defaultdict(list), ["doc_id", "passage"]
    for path in scan.paths[CleanedCorpus]:
        files[path.parent.parent.name].append(path)
    stored = scan(TokenIndex).select("doc_id", "bin", "passages").collect()
    wanted = (
        places.select(key).unique().join(stored, on="doc_id").partition_by("bin", "passages", as_dict=True)
    )
    found = pl.collect_all(
        scan_files([files[bin][number]], CleanedCorpus)
        .filter(pl.col(name).is_in(own[name].unique().implode()) for name in key)
        .select(*key, "text")
        .join(own.lazy(), on=key, how="semi")
        for (bin, number), own in wanted.items()
    )
    texts = pl.concat([CleanedCorpus.frame().select(*key, "text"), *found])
    return places.join(texts, on=key, how="left", maintain_order="left")


def count_words(scan: Scan, attribute: str, texts: pl.Series | None = None) -> pl.DataFrame:
    """`bin`, the attribute, `pos` and `uses`; in these texts, or in all."""
    counts = [
        pl.DataFrame(schema={attribute: pl.String, "pos": pl.String, "uses": pl.Int64, "bin": pl.String})
    ]
    for bin, index in open_indexes(scan).items():
        uses = index.lexicon.uses if texts is None else index.uses_in(texts)
        types = (
            index.lexicon.frame(attributes=[attribute, "pos"])
            .with_columns(uses=uses)
            .filter(pl.col("uses") > 0)
        )
        counts.append(types.group_by(attribute, "pos").sum().with_columns(bin=pl.lit(bin)))
    return pl.concat(counts)
