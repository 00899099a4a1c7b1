import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import silhouette_score

from semchange_assets.analyses.constructions.method.bootstrap import bootstrap_clusters
from semchange_assets.analyses.constructions.method.clustering import TIE, best_cut, cosine_distances


def slow_best_cut(distances):
    scores = {}
    for k in range(2, len(distances)):
        labels = AgglomerativeClustering(k, metric="precomputed", linkage="complete").fit_predict(distances)
        scores[k] = silhouette_score(distances, labels, metric="precomputed")
    best = min((k for k in scores if scores[k] >= max(scores.values()) - TIE), default=1)
    return best, scores.get(best, np.nan)


# So few directions that equal vectors and tied distances are the rule.
coarse = st.lists(st.tuples(*[st.integers(-1, 1)] * 3).filter(any), min_size=1, max_size=14)


@settings(max_examples=120)
@given(coarse)
@example([(1, 0, 0)] * 5)
@example([(1, 0, 0), (0, 1, 0), (0, 0, 1)])
@example([(1, 0, 0), (0, 1, 0)])
@example([(1, 0, 0)])
def test_equals_scikit_learn_with_ties_and_equal_vectors(vectors):
    distances = cosine_distances(np.array(vectors))
    assert best_cut(distances) == pytest.approx(slow_best_cut(distances), abs=1e-12, nan_ok=True)


@pytest.mark.parametrize("types", [3, 17, 60, 120])
def test_equals_scikit_learn_on_clustered_vectors(types):
    rng = np.random.default_rng(types)
    vectors = rng.normal(size=(7, 30))[rng.integers(7, size=types)] + rng.normal(size=(types, 30))
    labels = AgglomerativeClustering(
        best_cut(cosine_distances(vectors))[0], metric="cosine", linkage="complete"
    )
    score = silhouette_score(vectors, labels.fit_predict(vectors), metric="cosine")
    assert best_cut(cosine_distances(vectors))[1] == pytest.approx(score)
    assert best_cut(cosine_distances(vectors)) == pytest.approx(slow_best_cut(cosine_distances(vectors)))


def test_a_replicate_clusters_the_distinct_types_drawn_whatever_the_threads():
    vectors, counts = np.random.default_rng(0).normal(size=(15, 5)), np.arange(1, 16)
    one, three = (
        bootstrap_clusters(counts, vectors, np.random.default_rng(1), replicates=8, draws=20, threads=threads)
        for threads in (1, 3)
    )
    assert one.equals(three)
    drawn = np.random.default_rng(1).multinomial(20, counts / counts.sum(), size=8) > 0
    for row, present in zip(one.iter_rows(named=True), drawn, strict=True):
        assert row["n_types"] == present.sum()
        expected = slow_best_cut(cosine_distances(vectors[present]))
        assert (row["optimal_k"], row["silhouette"]) == pytest.approx(expected)
