from collections import Counter
from itertools import chain

import numpy as np
import polars as pl
import pytest
from gensim.models import Word2Vec
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from scipy.stats import chisquare

from semchange_assets.vectors.checkpoint import Checkpoint
from semchange_assets.vectors.gensim_trainer import train_with_gensim
from semchange_assets.vectors.kernel import BATCH, train_block
from semchange_assets.vectors.recipe import NEGATIVES, Recipe
from semchange_assets.vectors.text import SENTENCE_END, encode_corpus
from semchange_assets.vectors.trainer import NegativeSampler, keep_chances, train

WIDTH, RATE = 32, 0.05


def slow_block(inputs, outputs, words, reaches, negatives):
    sentence = np.cumsum(words == SENTENCE_END)
    for centre in np.flatnonzero(words != SENTENCE_END):
        context = [
            word
            for at, word in enumerate(words)
            if 0 < abs(at - centre) <= reaches[centre]
            and sentence[at] == sentence[centre]
            and word != SENTENCE_END
        ]
        targets = [words[centre], *(word for word in negatives[centre] if word != words[centre])]
        labels = np.arange(len(targets)) == 0
        for start in range(0, len(context), BATCH):
            rows = context[start : start + BATCH]
            before, towards = inputs[rows], outputs[targets]
            steps = RATE * (labels - expit(before @ towards.T))
            np.add.at(inputs, rows, steps @ towards)
            np.add.at(outputs, targets, steps.T @ before)


@given(
    st.lists(st.integers(SENTENCE_END, 39), max_size=40, unique=True), st.integers(0, 99), st.integers(1, 25)
)
def test_the_kernel_equals_plain_matrix_products(words, seed, window):
    rng = np.random.default_rng(seed)
    words = np.array(words, dtype=np.int32)
    reaches = rng.integers(1, window + 1, size=len(words), dtype=np.int32)
    negatives = rng.integers(40, size=(len(words), NEGATIVES), dtype=np.int32)
    slow = rng.normal(scale=0.2, size=(2, 40, WIDTH))
    fast = slow.astype(np.float32)
    slow_block(*slow, words, reaches, negatives)
    train_block(fast[0].ravel(), fast[1].ravel(), WIDTH, words, reaches, negatives, RATE)
    np.testing.assert_allclose(fast, slow, atol=2e-3)  # the kernel reads its sigmoid from a table


def test_negatives_follow_their_weights():
    weights = np.array([50, 20, 10, 10, 5, 3, 1, 1.0])
    drawn = NegativeSampler(weights).draw(np.random.default_rng(0), (100_000,))
    assert chisquare(np.bincount(drawn), 1000 * weights).pvalue > 0.01


def test_subsampling_is_gensims():
    counts = {"the": 60_000, "of": 30_000, "cat": 900, "hat": 20}
    model = Word2Vec(min_count=1, sample=1e-3)
    model.build_vocab_from_freq(counts)
    theirs = [model.wv.get_vecattr(word, "sample_int") / 2**32 for word in counts]
    assert keep_chances(np.array(list(counts.values())), 1e-3) == pytest.approx([*theirs, 1], rel=1e-4)


@pytest.fixture(scope="module")
def topics(tmp_path_factory):
    """Each sentence draws on one of ten topics, of twenty words each."""
    rng = np.random.default_rng(0)
    topic = rng.integers(10, size=3000).repeat(12)
    words = [f"t{each}w{word}" for each, word in zip(topic, rng.integers(20, size=len(topic)), strict=True)]
    tokens = pl.DataFrame({"doc_id": "a", "sentence": np.arange(3000).repeat(12), "lemma": words})
    return encode_corpus(lambda: [tokens], "lemma", 1, tmp_path_factory.mktemp("topics") / "ids")


@pytest.mark.parametrize(("trainer", "threads"), [(train, 1), (train, 2), (train_with_gensim, 1)])
def test_words_of_one_topic_come_together(topics, trainer, threads):
    vectors = trainer(topics, Recipe(dimensions=20, threads=threads))
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    topic = np.array([word[1] for word in topics.words])
    same, cosines = topic[:, None] == topic, units @ units.T
    assert cosines[same].min() > cosines[~same].max()


@pytest.mark.parametrize("trainer", [train, train_with_gensim])
def test_on_one_thread_the_seed_fixes_the_vectors(topics, trainer):
    first, again, other = (trainer(topics, Recipe(dimensions=20, epochs=1, seed=seed)) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("trainer", [train, train_with_gensim])
def test_training_goes_on_from_the_last_finished_epoch(trainer, tmp_path):
    words = np.random.default_rng(0).integers(40, size=3000).astype(str)
    tokens = pl.DataFrame(
        {"doc_id": "d", "sentence": np.arange(3000) // 10, "lemma": np.char.add("w", words)}
    )
    corpus = encode_corpus(lambda: [tokens], "lemma", 1, tmp_path / "ids")
    recipe, saved = Recipe(dimensions=8, epochs=3), []

    class KilledAfterTwo(Checkpoint):
        def save(self, epochs, *matrices):
            super().save(epochs, *matrices)
            saved.append(epochs)
            if epochs == 2:
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        trainer(corpus, recipe, checkpoint=KilledAfterTwo(tmp_path / "kept"))
    resumed = trainer(corpus, recipe, checkpoint=KilledAfterTwo(tmp_path / "kept"))
    assert saved == [1, 2, 3]
    np.testing.assert_array_equal(resumed, trainer(corpus, recipe))


def test_counts_over_many_shards_are_the_plain_counts(tmp_path):
    shards = [[f"w{number}" for number in range(shard % 7, 3 * shard + 1)] for shard in range(40)]
    frames = [pl.DataFrame({"lemma": words}).with_columns(doc_id=pl.lit("d"), sentence=0) for words in shards]
    corpus = encode_corpus(lambda: frames, "lemma", 1, tmp_path / "ids")
    assert dict(zip(corpus.words, corpus.counts, strict=True)) == Counter(chain(*shards))
