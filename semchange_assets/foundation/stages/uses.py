"""`use_vectors` and `period_styles`. A shard is a period."""

import hashlib
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from semchange_assets.analysis import Project
from semchange_assets.engine.build import Build, Declared, ShardJob
from semchange_assets.engine.scan import Scan
from semchange_assets.engine.shards import Batch
from semchange_assets.engine.stage import Stage
from semchange_assets.foundation.stored_index import count_words, open_indexes
from semchange_assets.foundation.tables.corpus import Documents
from semchange_assets.foundation.tables.index import TokenIndex
from semchange_assets.foundation.tables.uses import PeriodStyles, UseVectors
from semchange_assets.foundation.tables.vectors import Embeddings
from semchange_assets.inference.authors import AUTHOR_ID
from semchange_assets.inference.lots import lots
from semchange_assets.vectors.geometry import as_bytes, unpacked

if TYPE_CHECKING:
    from semchange_assets.vectors.encoder import Encoder

WORDS, USES_OF_A_WORD = 5000, 96  # the uses are divided among the periods
ORDINARY, COMMONEST = 200, 1000  # so many are drawn from so many
USES_AT_ONCE = 20_000


def stage(project: Project) -> Stage:
    is_whole = any(each.needs_all_use_vectors for each in project.analyses)
    return Stage(
        makes=(UseVectors, PeriodStyles),
        reads=(TokenIndex, Documents, *([] if project.settings.language == "en" else [Embeddings])),
        build=_build,
        group="vectors",
        settings={"all_words": is_whole, **project.settings.model_dump(include={"seed", "language"})},
    )


def ordinary_words(words: pl.Series, count: int, seed: int) -> pl.Series:
    """At random. A word that joins the list displaces at most one other."""
    return words.unique().to_frame("word").sort(lots(seed, "word")).head(count)["word"]


def _build(build: Build) -> None:
    from semchange_assets.inference.blocks import group_bins
    from semchange_assets.search.common_uses import commonest_words
    from semchange_assets.vectors.ordinary import describe_periods

    settings = build.settings
    studied = build.scan(Documents).filter(status="kept", studied=True).select("doc_id", "bin", AUTHOR_ID)
    texts, periods = group_bins(studied.collect())
    words = commonest_words(count_words(build.scan, "lemma", texts["doc_id"]), WORDS)
    own_vectors = [piece.hash for piece in build.pieces(Embeddings)] if Embeddings in build.inputs else None
    if words.is_empty() or own_vectors == []:
        build.note("There are no uses to read: too little text is studied.")
        return
    ordinary = ordinary_words(words.head(COMMONEST), ORDINARY, settings.seed)
    read = partial(
        read_uses,
        build.scan,
        settings,
        words if settings.all_words else ordinary,
        USES_OF_A_WORD // len(periods),
        build.earlier(UseVectors),
        f"{build.stage.version} {own_vectors}",
    )
    digest, by_period = build.fingerprint.digest(), texts.sort("period", "doc_id").partition_by("period")
    build.compute([ShardJob([digest, own["period"][0]], partial(read, own)) for own in by_period])
    uses = (
        build.scan_shards(UseVectors)
        .filter(pl.col("word").is_in(ordinary.implode()))
        .join(texts.lazy().drop("bin"), on="doc_id", maintain_order="left")
        .collect()
    )
    if len(uses):
        build.write(PeriodStyles, describe_periods(uses, unpacked(uses["vector"]), texts["bin"]))


def read_uses(
    scan: Scan,
    settings: Declared,
    words: pl.Series,
    most: int,
    earlier: Scan,
    identity: str,
    texts: pl.DataFrame,
) -> Iterator[Batch]:
    """Of one period's texts. `identity` is whatever else decides a vector."""
    from semchange_assets.search.common_uses import choose_uses
    from semchange_assets.search.usages import write_usages
    from semchange_assets.vectors.encoder import default_encoder

    indexes = {bin: index for bin, index in open_indexes(scan).items() if bin in texts["bin"]}
    if not indexes:
        return
    encoder = default_encoder(settings.language, lambda: scan(Embeddings).collect(), is_trimming=False)
    known = earlier(UseVectors).filter(pl.col("bin").is_in(list(indexes))).select("reading", "vector")
    reusable = known.unique("reading").collect()
    chosen = choose_uses(indexes, texts.drop("bin"), words, most, settings.seed)
    # The uses of one window stay together.
    for (bin, _), own in chosen.group_by(
        "bin", pl.col("first").rle_id() // USES_AT_ONCE, maintain_order=True
    ):
        index, rows = indexes[str(bin)], own["row"].to_numpy()
        places = index.locate(rows).hstack(own).hstack(index.lexicon.frame(index.types_at(rows), ["pos"]))
        usages = write_usages(index, places, settings.language != "en")
        yield UseVectors, _embedded(usages, encoder, reusable, identity + encoder.describe())


def _embedded(
    usages: pl.DataFrame, encoder: "Encoder", reusable: pl.DataFrame, identity: str
) -> pl.DataFrame:
    # The other words of a pass count too, since they set its eight-bit scale.
    starts = pl.col("before").str.len_chars().cast(pl.String)
    fellows = starts.unique().sort().str.join(" ").over(pl.concat_str("before", "target", "after"))
    read = pl.concat_str(
        "before", "target", "after", pl.col("company").list.join(" "), fellows, separator="\n"
    )
    digests = [
        hashlib.blake2b((identity + text).encode(), digest_size=8).digest()
        for text in usages.select(read).to_series()
    ]
    usages = usages.with_columns(reading=pl.Series(digests).bin.reinterpret(dtype=pl.UInt64))
    new = usages.join(reusable, on="reading", how="anti", maintain_order="left").unique(
        "reading", maintain_order=True
    )
    if len(new):
        reusable = pl.concat([reusable, new.select("reading", vector=as_bytes(encoder.embed(new)))])
    return usages.join(reusable, on="reading", maintain_order="left")
