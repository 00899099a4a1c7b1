"""Sentiment against NORMS, the CSV file of Warriner, Kuperman and Brysbaert's (2013) ratings of valence."""

import polars as pl
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from semchange_assets.foundation.tables.vectors import ClassEmbeddings, Embeddings, PolarityAnchors
from semchange_assets.vectors.lookup import SCALE_WORDS, WordVectors
from semchange_assets_tests.benchmarks.histories import write_histories
from semchange_assets_tests.small_project import build

TABLES = (Embeddings, ClassEmbeddings, PolarityAnchors)


def agreement(vectors, norms):
    """Spearman's correlation. Choices were made on alternate words of the alphabetical list."""
    rated = pl.read_csv(norms, infer_schema=False).select(
        word="Word", valence=pl.col("V.Mean.Sum").cast(float)
    )
    rated = rated.sort("word").with_columns(is_tuned=pl.int_range(pl.len()) % 2 == 0)
    rows = pl.Series([vectors.row(word or "") for word in rated["word"]])
    rated = rated.with_columns(row=rows).drop_nulls("row")
    rated = rated.with_columns(ours=vectors.sentiment(rated["row"].to_numpy()))
    is_common = pl.col("row") < SCALE_WORDS
    parts = {
        "the commonest words": is_common,
        "the half used for choosing": is_common & pl.col("is_tuned"),
        "the other half": is_common & ~pl.col("is_tuned"),
        "those not in VADER": is_common & ~pl.col("word").is_in(list(SentimentIntensityAnalyzer().lexicon)),
        "all words": pl.lit(True),
    }
    for name, part in parts.items():
        yield name, *rated.filter(part).select(pl.len(), pl.corr("ours", "valence", method="spearman")).row(0)


def run(folder, reference, norms):
    for corpus in ("english", "court"):
        lineage = build(write_histories(folder / corpus, reference, corpus), "polarity_anchors")
        scan = lineage.published(*TABLES)
        for name, count, spearman in agreement(
            WordVectors.of_tables(*(scan(each).collect() for each in TABLES)), norms
        ):
            print(f"{corpus}, {name}: {spearman:.3f} on {count:,}")
