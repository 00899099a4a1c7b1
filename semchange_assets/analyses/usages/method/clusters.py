"""Senses as clusters of usages. The dates play no part."""

from typing import NamedTuple

import numpy as np
import polars as pl
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score

from semchange_assets.vectors.geometry import unit

LEAST_SILHOUETTE = 0.15  # below it, the usages are one sense
FEWEST_USES = 3  # of a sense
FORM_SHARE = 0.85  # of a sense's uses that have a form, and of that form's uses that have the sense
KEYWORDS, MOST_COMPARED = 6, 3000


class Senses(NamedTuple):
    labels: np.ndarray  # from 1, commonest first
    typicality: np.ndarray
    silhouette: float | None


def cluster_usages(vectors: np.ndarray, most: int, seed: int) -> Senses:
    """k-means on unit vectors, at the number with the best silhouette."""
    labels, silhouette = np.zeros(len(vectors), int), None
    compared = np.random.default_rng(seed).permutation(len(vectors))[:MOST_COMPARED]
    distances = np.maximum(1 - vectors[compared] @ vectors[compared].T, 0)
    np.fill_diagonal(distances, 0)
    distinct = len(np.unique(vectors.round(4), axis=0))
    for count in range(2, min(most, distinct, len(vectors) // FEWEST_USES) + 1):
        found = KMeans(count, n_init=5, random_state=seed).fit_predict(vectors)
        score = float(silhouette_score(distances, found[compared], metric="precomputed"))
        if np.bincount(found).min() >= FEWEST_USES and score > (silhouette or LEAST_SILHOUETTE):
            labels, silhouette = found, score
    labels = np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]
    centres = unit(np.array([vectors[labels == label].mean(axis=0) for label in range(labels.max() + 1)]))
    return Senses(labels + 1, (vectors * centres[labels]).sum(axis=1), silhouette)


def describe_senses(uses: pl.DataFrame) -> pl.DataFrame:
    """From uses with `word`, `sense`, `voice`, `target` and `company`. A keyword needs two authors."""
    senses = uses.group_by("word", "sense").agg(uses=pl.len(), voices=pl.col("voice").n_unique())
    here, share = pl.col("here"), pl.col("uses") / pl.col("all_uses")
    keywords = (
        uses.explode("company")
        .drop_nulls("company")
        .group_by("word", "sense", "company")
        .agg(here=pl.col("voice").n_unique())
        .join(senses.with_columns(all_uses=pl.sum("uses").over("word")), on=["word", "sense"])
        .with_columns(expected=(here.sum().over("word", "company") * share))
        .filter(here >= pl.min_horizontal(2, "voices"), here >= pl.col("expected"))
        .sort(here * (here / pl.col("expected")).log(), "here", "company", descending=[True, True, False])
        .group_by("word", "sense")
        .agg(keywords=pl.col("company").head(KEYWORDS))
    )
    described = senses.join(keywords, on=["word", "sense"], how="left")
    described = described.join(_own_forms(uses), on=["word", "sense"], how="left")
    return described.with_columns(pl.col("keywords").fill_null([])).sort("word", "sense")


def _own_forms(uses: pl.DataFrame) -> pl.DataFrame:
    """A model often parts singular from plural, which the reader must not take for two senses."""
    count = pl.col("len")
    return (
        uses.group_by("word", "sense", form=pl.col("target").str.to_lowercase())
        .len()
        .filter(
            pl.col("sense").n_unique().over("word") > 1,
            pl.col("form").n_unique().over("word") > 1,
            count >= FORM_SHARE * count.sum().over("word", "sense"),
            count >= FORM_SHARE * count.sum().over("word", "form"),
        )
        .drop("len")
    )


def share_by_bin(uses: pl.DataFrame) -> pl.DataFrame:
    """With a row for every sense in every bin where the word occurs."""
    return (
        uses.select("word", "sense")
        .unique()
        .join(uses.group_by("word", "bin").len("all_uses"), on="word")
        .join(uses.group_by("word", "sense", "bin").len("uses"), on=["word", "sense", "bin"], how="left")
        .fill_null(0)
        .with_columns(share=pl.col("uses") / pl.col("all_uses"))
        .sort("word", "sense", "bin")
    )
