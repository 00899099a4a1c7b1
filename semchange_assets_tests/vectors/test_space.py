import gzip

import numpy as np
import polars as pl
import pytest
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from semchange_assets.project.errors import SettingsError
from semchange_assets.vectors.gensim_trainer import write_lines
from semchange_assets.vectors.lookup import WordVectors
from semchange_assets.vectors.polarity import anchor_candidates, choose_anchors
from semchange_assets.vectors.space import keyed_vectors, load_vectors
from semchange_assets.vectors.text import default_min_count, encode_corpus, prepare_word

WORDS = ["good", "bad", "excellent", "evil", "table", "stab"]
MATRIX = np.random.default_rng(0).normal(size=(6, 4)).astype(np.float32)


@pytest.mark.parametrize(
    ("token", "word"),
    [("Paſſe", "passe"), ("1,500", "<NUM>"), (";", None), ("ki•d", None), ("well-known", "well-known")],
)
def test_words_are_prepared_as_in_the_paper(token, word):
    assert prepare_word(token) == word


def test_the_minimum_count_rises_with_the_corpus():
    assert [default_min_count(size) for size in (10**4, 10**8, 4 * 10**9)] == [5, 10, 50]


def test_encoding_keeps_frequent_words_in_their_sentences(tmp_path):
    sentences = [("a", 0, "The cat , the hat"), ("a", 1, "3 cat"), ("b", 1, "7 " + "cat " * 10_001)]
    tokens = pl.DataFrame(
        [(doc, number, word) for doc, number, text in sentences for word in text.split()],
        schema=["doc_id", "sentence", "form"],
        orient="row",
    )
    corpus = encode_corpus(lambda: [tokens], "form", 2, tmp_path / "ids")
    assert dict(zip(corpus.words, corpus.counts, strict=True)) == {"cat": 10_003, "the": 2, "<NUM>": 2}
    write_lines(corpus, tmp_path / "lines")
    first, second, *long = (line.split() for line in (tmp_path / "lines").read_text().splitlines())
    assert (first, second) == (["the", "cat", "the"], ["<NUM>", "cat"])
    assert sum(map(len, long)) == 10_002
    assert max(map(len, long)) <= 10_000


@pytest.mark.parametrize("kind", ["text", "binary", "glove", "gzip"])
def test_vector_files(tmp_path, kind):
    path = tmp_path / "vectors.txt"
    keyed_vectors(WORDS, MATRIX).save_word2vec_format(
        str(path), binary=kind == "binary", write_header=kind != "glove"
    )
    if kind == "gzip":
        (tmp_path / "vectors.gz").write_bytes(gzip.compress(path.read_bytes()))
        path = tmp_path / "vectors.gz"
    np.testing.assert_allclose(load_vectors(path)[WORDS], MATRIX, rtol=1e-6)


def test_a_zero_vector_is_missing_and_lower_case_wins(tmp_path):
    (tmp_path / "v.txt").write_text("Bush 1 0\nbush 0 1\nLondon 1 1\nvoid 0 0\n")
    vectors = load_vectors(tmp_path / "v.txt")
    assert {word: vectors[word].tolist() for word in vectors.index_to_key} == {
        "bush": [0, 1],
        "london": [1, 1],
    }


@pytest.mark.parametrize("content", [b"", b"a letter home\n", b"5 3\nword 1 2 3\n", b"\x80\x04\x95"])
def test_a_file_that_is_not_vectors_is_named(tmp_path, content):
    (tmp_path / "v.txt").write_bytes(content)
    with pytest.raises(SettingsError, match=r"v\.txt"):
        load_vectors(tmp_path / "v.txt")


def test_sentiment_is_equation_4_and_missing_words_stay_missing():
    vectors = keyed_vectors(WORDS, MATRIX)
    positive, negative = ["good", "excellent"], ["bad", "evil", "table"]
    expected = np.mean([vectors.similarity("stab", word) for word in positive]) - np.mean(
        [vectors.similarity("stab", word) for word in negative]
    )
    ours = WordVectors.of_gensim(vectors, {"positive": positive, "negative": negative})
    of_an_anchor = vectors.similarity("good", "excellent") - np.mean(1 - vectors.distances("good", negative))
    assert ours.raw_sentiment([ours.row("stab"), ours.row("good")]) == pytest.approx(
        [expected, of_an_anchor], abs=1e-6
    )
    assert ours.row("unseen") is None


def test_sentiment_does_not_follow_frequency_and_a_class_has_its_own_vector():
    rng, ranks = np.random.default_rng(0), np.log(np.arange(501) + 100)
    matrix = rng.normal(size=(501, 20)) + np.outer(ranks - ranks.mean(), np.eye(20)[0])
    matrix[:2] = np.eye(20)[0], -np.eye(20)[0]
    ours = WordVectors(
        [*(f"w{at}" for at in range(500)), "w7"], matrix, ["VERB"], {"positive": ["w0"], "negative": ["w1"]}
    )
    rows = np.arange(2, 500)
    assert np.corrcoef(ranks[rows], ours.raw_sentiment(rows))[0, 1] > 0.3
    assert abs(np.corrcoef(ranks[rows], ours.sentiment(rows))[0, 1]) < 0.02
    assert [ours.row("w7", pos) for pos in ("VERB", "NOUN", None)] == [500, 7, 7]


def test_confounders_are_not_anchors():
    vectors = keyed_vectors(WORDS, MATRIX)
    assert [word for word, _ in anchor_candidates(vectors, "positive")] == ["excellent"]
    assert {word for word, _ in anchor_candidates(vectors, "negative")} == {"evil", "stab"}


def test_every_clear_word_of_all_periods_is_an_anchor():
    clear = [word for word, valence in SentimentIntensityAnalyzer().lexicon.items() if valence <= -2]
    words = ["good", "bad", *[word for word in clear if word.isalpha() and word != "bad"][:60]]
    vectors = keyed_vectors(words, np.random.default_rng(0).normal(size=(62, 4)).astype(np.float32))
    anchors, notes = choose_anchors(vectors, {"positive": [], "negative": []}, lambda _: set(words[10:]))
    assert {row["word"] for row in anchors} == set(words[10:])
    assert [note[:6] for note in notes] == ["Only 0"]


def test_a_word_that_was_cut_inside_a_letter_costs_only_itself(tmp_path):
    row = np.ones(2, "<f4").tobytes()
    (tmp_path / "v.bin").write_bytes(b"2 2\n" + "thé".encode()[:-1] + b" " + row + b"\ngoose " + row)
    assert load_vectors(tmp_path / "v.bin").index_to_key == ["goose"]
