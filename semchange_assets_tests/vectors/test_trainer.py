from collections import Counter
from itertools import chain

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from semchange_assets.search.index import index_part
from semchange_assets.vectors.cooccurrence import GAP, count_pairs, count_stretch
from semchange_assets.vectors.factorisation import (
    AXIS_POWER,
    SMOOTHING,
    Addend,
    factorise,
    vectors_from_counts,
)
from semchange_assets.vectors.gensim_trainer import Recipe, train_with_gensim
from semchange_assets.vectors.geometry import unit
from semchange_assets.vectors.text import encode_corpus


def dense(counts, width):
    matrix = np.zeros((len(counts.ends), width))
    rows = np.repeat(np.arange(len(counts.ends)), np.diff(counts.ends, prepend=0))
    np.add.at(matrix, (rows, counts.contexts), counts.weights)
    return matrix


@given(st.lists(st.integers(GAP, 4), max_size=30), st.integers(1, 4), st.sampled_from([1, 9000]))
def test_counts_are_the_plain_counts(stream, window, copies):
    context_of, expected = np.array([0, 1, 1, 2, -1]), np.zeros((5, 3))
    for at, row in enumerate(stream):
        for there, other in enumerate(stream):
            is_near = 0 < abs(at - there) <= window and GAP not in stream[min(at, there) : max(at, there) + 1]
            if is_near and context_of[other] >= 0:
                expected[row, context_of[other]] += copies * round(2 * window / abs(at - there))
    counts = count_pairs(np.tile(np.array([*stream, GAP], np.int32), copies), context_of, window)
    assert (dense(counts, 3) == expected).all()
    assert (counts.totals[:3] == expected.sum(axis=0)).all()


def test_the_factorisation_is_numpys():
    rng = np.random.default_rng(0)
    stream = (rng.integers(8, size=2000).repeat(10) * 10 + rng.integers(14, size=20_000)).astype(
        np.int32
    ) % 80
    rows = np.arange(80)
    counts = count_pairs(stream, rows, 3)
    plain = dense(counts, 80)
    smoothed = plain.sum(axis=0) ** SMOOTHING
    pmi = np.log(np.maximum(plain / plain.sum(axis=1, keepdims=True) / (smoothed / smoothed.sum()), 1))
    left, values, _ = np.linalg.svd(pmi)
    expected = left[:, :8] * values[:8] ** AXIS_POWER
    ours = factorise(
        [Addend(counts.ends, counts.pairs, counts.totals, rows.astype(np.int32), rows, rows)],
        80,
        80,
        8,
        seed=1,
    )
    np.testing.assert_allclose(ours @ ours.T, expected @ expected.T, atol=2e-3)


@pytest.fixture(scope="module")
def topics():
    """Each sentence draws on one of ten topics. `stone` is a noun in the first and a verb in the second."""
    rng = np.random.default_rng(0)
    topic = rng.integers(10, size=6000).repeat(12)
    words = pl.Series(
        [f"t{each}w{word}" for each, word in zip(topic, rng.integers(40, size=len(topic)), strict=True)]
    )
    return pl.DataFrame(
        {"lemma": words.replace(["t0w0", "t1w0"], "stone"), "sentence": np.arange(6000).repeat(12)}
    ).with_columns(
        pos=pl.Series(np.where(topic == 1, "VERB", "NOUN")),
        doc_id=pl.lit("a"),
        form="lemma",
        norm="lemma",
        tag=pl.lit("X"),
        passage=0,
        char_start=0,
    )


def from_counts(tokens, threads=1):
    parts = [index_part(half) for half in (tokens[:36_000], tokens[36_000:])]
    stretches = [
        count_stretch([(part.tokens["token"].to_numpy(), part.types.rename({"lemma": "word"}))], 5, 1)
        for part in parts
    ]
    return vectors_from_counts(stretches, 10, None, 1, threads)


def assert_topics_come_together(words, vectors):
    units, topic = unit(np.array(vectors)), np.array([word[1] for word in words])
    same, cosines = topic[:, None] == topic, units @ units.T
    assert cosines[same].min() > cosines[~same].max()


def test_a_word_has_a_vector_for_each_class_on_any_number_of_cores(topics):
    vectors = from_counts(topics)
    assert vectors.equals(from_counts(topics, threads=3))
    assert vectors.drop_nulls("pos").select("word", "pos").rows() == [("stone", "NOUN"), ("stone", "VERB")]
    own = vectors.filter((pl.col("word") != "stone") | pl.col("pos").is_not_null())
    assert_topics_come_together([*own["word"][:-2], "t0", "t1"], own["vector"].to_list())


def test_gensim_is_repeatable_on_one_thread(topics, tmp_path):
    corpus = encode_corpus(lambda: [topics.filter(pl.col("lemma") != "stone")], "lemma", 1, tmp_path / "ids")
    first, again = (train_with_gensim(corpus, Recipe(dimensions=20, window=5)) for _ in range(2))
    assert np.array_equal(first, again)
    assert_topics_come_together(corpus.words, first)


def test_counts_over_many_shards_are_the_plain_counts(tmp_path):
    shards = [[f"w{number}" for number in range(shard % 7, 3 * shard + 1)] for shard in range(40)]
    frames = [pl.DataFrame({"lemma": words}).with_columns(doc_id=pl.lit("d"), sentence=0) for words in shards]
    corpus = encode_corpus(lambda: frames, "lemma", 1, tmp_path / "ids")
    assert dict(zip(corpus.words, corpus.counts, strict=True)) == Counter(chain(*shards))
