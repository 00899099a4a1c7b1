"""A bootstrap replicate of 120 types, against one SciPy tree and scikit-learn's silhouette at each cut."""

import time

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import silhouette_score

from semchange_assets.analyses.constructions.method.bootstrap import bootstrap_clusters

TYPES = 120


def clustered_vectors(types):
    rng = np.random.default_rng(types)
    return rng.normal(size=(12, 200))[rng.integers(12, size=types)] + 1.5 * rng.normal(size=(types, 200))


def reference_replicate(vectors):
    distances = pdist(vectors, "cosine")
    tree, square = linkage(distances, "complete"), squareform(distances)
    cuts = range(2, len(vectors))
    scores = {k: silhouette_score(square, fcluster(tree, k, "maxclust"), metric="precomputed") for k in cuts}
    return max(scores, key=scores.get, default=1)


def reference_seconds(types, repeats=5):
    vectors, started = clustered_vectors(types), time.process_time()
    for _ in range(repeats):
        reference_replicate(vectors)
    return (time.process_time() - started) / repeats


def run():
    # Many sets of types, since a processor learns the branches of one that is repeated.
    vectors, counts, rng = clustered_vectors(200), np.ones(200), np.random.default_rng(1)
    bootstrap_clusters(counts, vectors, rng, replicates=1)  # compiles
    started = time.process_time()
    replicates = bootstrap_clusters(counts, vectors, rng, replicates=5000, draws=183)
    ours = (time.process_time() - started) / len(replicates)
    theirs = reference_seconds(TYPES, repeats=20)
    print(f"mean types {replicates['n_types'].mean():.1f}")
    print(f"CPU ms each: semchange {1e3 * ours:.3f}, reference {1e3 * theirs:.1f}; ratio {theirs / ours:.0f}")
