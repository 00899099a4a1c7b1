"""`text_quality` and `corpus_quality`, whose checks warn of what could pass for a change of language."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from semchange_assets.analysis import Project
from semchange_assets.corpus import quality
from semchange_assets.engine.build import Build
from semchange_assets.engine.stage import Stage
from semchange_assets.foundation.stored_index import open_indexes
from semchange_assets.foundation.tables.corpus import (
    CorpusQuality,
    Documents,
    ForeignText,
    TextQuality,
)
from semchange_assets.foundation.tables.index import TokenIndex

if TYPE_CHECKING:
    from semchange_assets.search.index import Index


def stages(project: Project) -> Iterator[Stage]:
    yield Stage(
        makes=(TextQuality,),
        reads=(TokenIndex,),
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
        version="3",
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
    for index in open_indexes(build.scan).values():
        counts = pl.DataFrame(list(_inspect(index)), TextQuality.polars_schema())
        build.write(
            TextQuality,
            counts if build.settings.language == "en" else counts.with_columns(unknown_words=None),
        )


def _inspect(index: "Index") -> Iterator[dict[str, object]]:
    from semchange_assets.tagging.known_words import known_words

    norm, pos = pl.col("norm"), pl.col("pos")
    is_plain_word = ~pos.is_in(["PUNCT", "PROPN", "NUM", "SYM"]) & norm.str.contains(r"^\w{2,}$")
    types = index.lexicon.frame().with_columns(odd=quality.debris_in(known_words()))
    signs = types.select(
        words=pos != "PUNCT",
        gaps=norm.str.contains("[•●◊]|[〈\u2329]…"),
        unknown_words=is_plain_word & ~norm.is_in(known_words().implode()),
    )
    has_sign, is_odd = signs.to_numpy(order="c"), types["odd"].is_not_null().to_numpy()
    is_number, shown = types["form"].str.contains(r"^\d+$").to_numpy(), types["odd"].fill_null(types["form"])
    for doc_id, part, tokens in index.tokens_by_text():
        own, uses = np.unique(tokens >> 1, return_counts=True)
        own = part.types[own]
        is_debris = is_odd[own] | (
            is_number[own] & (uses @ is_number[own] > quality.MOST_NUMBERS * len(tokens))
        )
        debris = (
            zip(uses[is_debris].tolist(), shown.gather(own[is_debris]), strict=True)
            if is_debris.any()
            else ()
        )
        yield dict(zip(signs.columns, (uses @ has_sign[own]).tolist(), strict=True)) | {
            "doc_id": doc_id,
            "debris": int(uses @ is_debris),
            "commonest_debris": max(debris, default=(0, None))[1],
        }


def _summarise(build: Build) -> None:
    texts = (
        build.read(Documents, "doc_id", "corpus", "author", "year", "genre", "studied")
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
