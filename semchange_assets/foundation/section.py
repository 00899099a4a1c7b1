"""The report's section on the corpus and its vectors."""

from collections.abc import Iterator

import altair as alt
import polars as pl

from semchange_assets.engine.scan import Scan
from semchange_assets.foundation.tables.corpus import CorpusComposition, CorpusQuality, Documents
from semchange_assets.foundation.tables.vectors import EmbeddingBenchmarks, PolarityAnchors
from semchange_assets.project.text import shorten
from semchange_assets.report.charts import ACCENT, ROWS, commonest, over_time, stacked
from semchange_assets.report.parts import Figure, Listing, Section, listing, percent

EXAMPLES = 15


def genres(composition: pl.DataFrame) -> Figure:
    rows, order = commonest(composition, "genre", "words")
    chart = stacked("genre", order, "words", "~s")
    return Figure(
        "corpus-genres",
        "Words by genre",
        "Where genre moves with time, it can pass for a change of language.",
        chart,
        rows,
    )


def benchmarks(scores: pl.DataFrame) -> Figure:
    chart = (
        alt.Chart(ROWS, width=300)
        .mark_point(filled=True, size=80, color=ACCENT)
        .encode(
            x=alt.X("spearman:Q", title="Spearman with people's ratings"),
            y=alt.Y("benchmark:N", title=None),
            shape=alt.Shape("vectors:N", title=None),
        )
    )
    return Figure("vectors-benchmarks", "Agreement with people", "", chart, scores.drop_nulls("spearman"))


def corpus_section(scan: Scan) -> Section:
    return Section("corpus", "Corpus and vectors", menu="Corpus").add(_parts(scan))


def _parts(scan: Scan) -> Iterator[Figure | Listing]:
    composition, texts = scan(CorpusComposition).collect(), scan(Documents).collect()
    yield genres(composition)
    people = (
        texts.filter(status="kept")
        .group_by("bin")
        .agg(
            texts=pl.len(),
            named_authors=pl.col("author").drop_nulls().n_unique(),
            anonymous_texts=pl.col("author").null_count(),
        )
        .join(composition.group_by("bin").agg(pl.sum("words")), on="bin")
        .sort("bin")
    )
    bars = (
        over_time()
        .mark_bar(color=ACCENT)
        .encode(
            y=alt.Y("named_authors:Q", title="named authors", axis=alt.Axis(tickMinStep=1)),
            tooltip=["bin:O", "named_authors:Q"],
        )
    )
    yield Figure(
        "corpus-authors",
        "Authors",
        "Authors, not words, are what the tests count as independent.",
        bars,
        people,
    )
    yield listing("Size", people)
    quality = scan(CorpusQuality).sort("bin", "corpus").collect()
    yield listing(
        "Quality",
        quality.select(
            "bin",
            "corpus",
            dropped_as_foreign=percent("foreign_share"),
            illegible=percent("gap_share"),
            unknown_words=percent("unknown_share"),
            largest_author="largest_author",
            their_share=percent("largest_author_share"),
        ),
    )
    left_out = texts.filter(pl.col("status") != "kept").with_columns(
        pl.col("status").str.replace_all("_", " ")
    )
    yield listing(
        "What was left out",
        left_out.group_by("corpus", why="status")
        .agg(texts=pl.len(), words=pl.sum("words"))
        .sort("corpus", "why"),
        "Fragments in another language are dropped too: see Quality.",
    )
    examples = left_out.sort("status", "doc_id").group_by("status", maintain_order=True).head(EXAMPLES)
    yield Listing(
        "Texts left out",
        ["text", "why"],
        [(name, shorten(why, 200)) for name, why in examples.select("doc_id", "reason").rows()],
        f"Up to {EXAMPLES} of each kind. The table documents has all.",
    )
    yield listing(
        "How well the vectors agree with people",
        scan(EmbeddingBenchmarks).collect().with_columns(coverage=percent("coverage")),
        "Spearman's correlation of cosines with ratings of present-day word pairs.",
    )
    anchors = (
        scan(PolarityAnchors)
        .group_by("polarity", maintain_order=True)
        .agg(anchors=pl.len(), among_them=pl.col("word").head(20).str.join(", "))
    )
    yield listing("Anchors of the sentiment scale", anchors.collect())
