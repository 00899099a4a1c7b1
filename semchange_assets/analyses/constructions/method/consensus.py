"""What the clusters are, and which collocates carry the shift (section 6.2 of Fonteyn and Manjavacas)."""

import numpy as np
import polars as pl
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from semchange_assets.analyses.constructions.method.blocks import CollocateBlocks, Vocabulary
from semchange_assets.analyses.constructions.method.clustering import (
    best_cut,
    complete_linkage,
    cosine_distances,
)

WORDS_IN_A_LABEL = 4
TOGETHER = 0.5  # the share of replicates in which a consensus cluster's members meet, on average


def best_labels(distances: np.ndarray) -> np.ndarray:
    labels = np.arange(len(distances))
    if len(labels) < 3:
        return np.zeros_like(labels)
    for first, second in complete_linkage(distances)[: len(labels) - best_cut(distances)[0]]:
        labels[labels == labels[first]] = labels[second]
    return labels


def consensus_clusters(
    weights: np.ndarray, vectors: np.ndarray, rng: np.random.Generator, *, replicates: int, draws: int
) -> pl.DataFrame:
    """For each type its `cluster`, numbered from the heaviest, and its `stability`.

    Stability is how often the type fell with its cluster's other members when they were drawn together.
    """
    distances = cosine_distances(vectors)
    met, joined = np.zeros((2, *distances.shape), dtype=np.int32)
    for drawn in rng.multinomial(draws, weights / weights.sum(), size=replicates):
        among = np.ix_(*[np.flatnonzero(drawn)] * 2)
        labels = best_labels(distances[among])
        met[among] += 1
        joined[among] += labels[:, None] == labels
    np.fill_diagonal(met, 0)
    np.fill_diagonal(joined, 0)
    apart = squareform(1 - joined / np.maximum(met, 1), checks=False)
    found = (
        fcluster(linkage(apart, "average"), 1 - TOGETHER, "distance") - 1 if len(apart) else np.zeros(1, int)
    )
    fellows = found[:, None] == found
    meetings = (met * fellows).sum(axis=1)
    stability = np.where(meetings > 0, (joined * fellows).sum(axis=1) / np.maximum(meetings, 1), np.nan)
    rank = np.argsort(np.argsort(-np.bincount(found, weights), kind="stable"))
    return pl.DataFrame({"cluster": rank[found] + 1, "stability": stability}, nan_to_null=True)


def cluster_collocates(
    sampled: pl.DataFrame, vocabulary: Vocabulary, *, seed: int, replicates: int, draws: int
) -> pl.DataFrame:
    """Rows of `consensus_clusters`, from hits with `bin` and `collocate`, and their vocabulary."""
    hits = sampled.filter(pl.col("collocate").is_in(vocabulary.words))
    weighed = hits.with_columns(weight=1 / pl.len().over("bin"))  # so that each bin has an equal say
    types = weighed.group_by("collocate").agg(pl.sum("weight").round(12), hits=pl.len()).sort("collocate")
    rng = np.random.default_rng(seed)
    clusters = consensus_clusters(
        types["weight"].to_numpy(), vocabulary.vectors, rng, replicates=replicates, draws=draws
    )
    return types.hstack(clusters).sort("cluster", "hits", "collocate", descending=[False, True, False])


def cluster_shares(sampled: pl.DataFrame, members: pl.DataFrame) -> pl.DataFrame:
    named = members.group_by("cluster").agg(label=pl.col("collocate").head(WORDS_IN_A_LABEL).str.join(", "))
    hits = sampled.select("bin", "collocate").join(members.select("collocate", "cluster"), on="collocate")
    counts = hits.group_by("cluster", "bin").len("hits")
    everywhere = named.join(hits.select("bin").unique(), how="cross").join(
        counts, on=["cluster", "bin"], how="left"
    )
    return (
        everywhere.fill_null(0)
        .with_columns(share=pl.col("hits") / pl.sum("hits").over("bin"))
        .sort("cluster", "bin")
    )


def shift_drivers(blocks: CollocateBlocks, period: int) -> pl.DataFrame:
    """Each collocate's share before and from `period`, and its part of the energy distance between them."""
    is_later = blocks.periods[blocks.labels] >= period
    before, after = (blocks.shares[np.flatnonzero(side)].mean(axis=0) for side in (~is_later, is_later))
    moved = after - before
    # Centred, so that a part does not depend on how far its word lies from all the others.
    pull, pooled = blocks.units @ (moved @ blocks.units), (before + after) / 2
    parts = moved * (pull - pooled @ pull)
    return pl.DataFrame(
        {
            "collocate": blocks.types.words,
            "share_before": before.clip(0, 1),
            "share_after": after.clip(0, 1),
            "contribution": parts / parts.sum() if parts.sum() > 0 else parts,
        }
    ).sort("contribution", "collocate", descending=[True, False])
