"""`text_quality` and `corpus_quality`, whose checks warn of what could pass for a change of language."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import polars as pl

from semchange_assets.corpus import quality
from semchange_assets.engine.build import Build, ShardJob, scan_files
from semchange_assets.engine.shards import Batch
from semchange_assets.engine.stage import Stage
from semchange_assets.foundation.tables.corpus import (
    CorpusQuality,
    Documents,
    ForeignText,
    TaggedTokens,
    TextQuality,
)
from semchange_assets.project.folder import Project


def stages(project: Project) -> Iterator[Stage]:
    yield Stage(
        makes=(TextQuality,),
        reads=(TaggedTokens,),
        build=_inspect_texts,
        version="2",
        group="quality",
        per_bin=True,
        settings={"language": project.settings.language},
    )
    yield Stage(
        makes=(CorpusQuality,),
        reads=(Documents, ForeignText, TextQuality),
        build=_summarise,
        version="2",
        group="quality",
        cautions={
            "no_dominant_author": f"No author has over {quality.MOST_BY_ONE_AUTHOR:.0%} of a bin.",
            "steady_genres": f"No two bins' genres differ by over {quality.MOST_GENRE_SHIFT:.0%}.",
            "right_language": f"At most {quality.MOST_FOREIGN:.0%} of a corpus's bin is foreign.",
            "legible_text": f"At most {quality.MOST_UNKNOWN:.0%} of the words in a corpus's bin are unknown.",
            "words_are_words": "No corpus's commonest words look like markup, tags or missing values.",
        },
    )


def _inspect_texts(build: Build) -> None:
    is_english = build.settings.language == "en"
    pieces = build.pieces(TaggedTokens)
    build.compute(
        [ShardJob([is_english, piece.hash], partial(_inspect, piece.path, is_english)) for piece in pieces]
    )


def _inspect(path: Path, is_english: bool) -> Iterator[Batch]:
    from semchange_assets.tagging.known_words import known_words

    grouped = scan_files([path], TaggedTokens).group_by("doc_id", "bin", "form", "norm", "lemma", "pos")
    types = grouped.len().collect(engine="streaming")
    norm, pos, uses = pl.col("norm"), pl.col("pos"), pl.col("len")
    is_plain_word = ~pos.is_in(["PUNCT", "PROPN", "NUM", "SYM"]) & norm.str.contains(r"^\w{2,}$")
    is_unknown = is_plain_word & ~norm.is_in(known_words().implode())
    counts = (
        types.with_columns(is_unknown=is_unknown, odd=quality.debris_in(known_words()))
        .group_by("doc_id", "bin")
        .agg(
            words=uses.filter(pos != "PUNCT").sum(),
            gaps=uses.filter(norm.str.contains("[•●◊]|[〈\u2329]…")).sum(),
            unknown_words=uses.filter("is_unknown").sum(),
            debris=uses.filter(pl.col("odd").is_not_null()).sum(),
            commonest_debris=pl.col("odd").sort_by("len", "odd", descending=True).drop_nulls().first(),
        )
    )
    yield TextQuality, (counts if is_english else counts.with_columns(unknown_words=None)).sort("doc_id")


def _summarise(build: Build) -> None:
    texts = (
        build.read(Documents, "doc_id", "corpus", "author", "genre", "studied")
        .join(build.read(ForeignText), on="doc_id")
        .join(build.read(TextQuality).drop("bin"), on="doc_id", how="left")
        .with_columns(pl.col("words").fill_null(0))
    )
    summary, studied = quality.summarise_quality(texts), texts.filter("studied")
    build.write(CorpusQuality, summary)
    for check, warnings in (
        ("no_dominant_author", quality.author_warnings(studied)),
        ("steady_genres", quality.genre_warnings(studied)),
        ("right_language", quality.language_warnings(summary)),
        ("legible_text", quality.legibility_warnings(summary)),
        ("words_are_words", quality.debris_warnings(texts)),
    ):
        for warning in warnings:
            build.caution(check, warning)
