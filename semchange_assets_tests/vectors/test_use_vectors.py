"""The sample of many words' uses, its vectors, and what is read from them about ordinary words."""

import numpy as np
import polars as pl
import pytest
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA

from semchange_assets.foundation.stages.uses import ordinary_words
from semchange_assets.foundation.tables.uses import UseVectors
from semchange_assets.project.errors import SemchangeError
from semchange_assets.search.common_uses import REACH, TILE, choose_uses, commonest_words
from semchange_assets.search.index import Index
from semchange_assets.vectors.encoder import EnglishEncoder
from semchange_assets.vectors.geometry import as_bytes, unit, unpacked
from semchange_assets.vectors.ordinary import describe_periods, shift, spread_and_variety
from semchange_assets_tests.small_project import add_text, build, rows, tale, write_project

WORDS = [f"w{letter}" for letter in "abcdefghij"]


def tagged(doc_id, sentences, rng):
    """Long sentences of few words. In every text but the first, `wj` is a name."""
    lemmas = rng.choice([*WORDS, *["the"] * 30], 50 * sentences).tolist()
    is_name = [each == "wj" and doc_id != "0" for each in lemmas]
    return pl.DataFrame({"lemma": lemmas, "is_name": is_name}).select(
        "lemma",
        doc_id=pl.lit(doc_id),
        passage=0,
        sentence=pl.int_range(pl.len()) // 50,
        char_start=4 * pl.int_range(pl.len()),
        form="lemma",
        norm="lemma",
        tag=pl.lit("XX"),
        pos=pl.when("is_name")
        .then(pl.lit("PROPN"))
        .otherwise(pl.col("lemma").replace_strict("the", "DET", default="NOUN")),
    )


def test_the_sample_is_spread_over_authors_and_shares_its_passes():
    rng = np.random.default_rng(1)
    texts = [tagged(str(number), 200 if number == 1 else 20, rng) for number in range(8)]
    index, tokens = Index.of(pl.concat(texts[:3]), pl.concat(texts[3:])), pl.concat(texts)
    words = commonest_words(tokens.with_columns(uses=1), 20)
    assert sorted(words) == [f"{word}/NOUN" for word in WORDS]
    studied = pl.DataFrame({"doc_id": [*"0123456"], "author_id": [*"0123456"]})
    chosen = choose_uses({"b": index}, studied, words, 12, 1)
    found = chosen.hstack(tokens[chosen["row"]])
    assert (found["word"] == found["lemma"] + "/" + found["pos"]).all()
    assert found["word"].value_counts()["count"].to_list() == [12] * 10
    assert set(found.filter(lemma="wj")["doc_id"]) == {"0"}
    others = found.filter(pl.col("lemma") != "wj")
    assert others.group_by("word", "doc_id").len()["len"].max() == 2
    assert "7" not in found["doc_id"]
    for row, first, last in chosen.select("row", "first", "last").rows():
        opening = row // 50 * 50
        assert opening <= first <= max(opening, row - REACH)
        assert min(opening + 49, row + REACH) <= last <= min(opening + 49, first + TILE + 2 * REACH)
    assert chosen["first"].n_unique() < len(chosen) / 2


def test_words_that_share_a_pass_get_their_own_vectors():
    usages = pl.DataFrame(
        [("He ", "fished", " on the bank."), ("A ", "bank", " lends."), ("He fished on the ", "bank", ".")],
        ["before", "target", "after"],
        orient="row",
    )
    alone = np.concatenate([EnglishEncoder().embed(usages[row]) for row in range(3)])
    stored = unpacked(as_bytes(EnglishEncoder(is_trimming=False).embed(usages)))
    assert stored @ alone.T == pytest.approx(alone @ alone.T, abs=0.01)


@pytest.mark.parametrize("vector", [b"\0\0", b"\1\2\3"])
def test_the_check_refuses_an_empty_or_a_longer_vector(vector):
    use = {"word": "a/NOUN", "bin": "1700-1749", "doc_id": "d", "reading": 1}
    uses = UseVectors.frame(
        [use | {"position": at, "vector": own} for at, own in enumerate([b"\1\2", vector])]
    )
    UseVectors.checked(uses[:1])
    with pytest.raises(SemchangeError):
        UseVectors.checked(uses)


def test_a_shift_is_the_distance_across_less_that_between_other_authors_within():
    rng, authors = np.random.default_rng(3), np.repeat(np.arange(24), 5)
    vectors = unit(rng.normal(size=(24, 6))[authors] + rng.normal(size=(120, 6)) + (authors >= 12)[:, None])
    distances = cdist(vectors, vectors, "cosine").reshape(24, 5, 24, 5).mean(axis=(1, 3))
    np.fill_diagonal(distances, np.nan)
    within = np.mean([np.nanmean(distances[:12, :12]), np.nanmean(distances[12:, 12:])])
    assert shift(vectors, authors, authors >= 12) == pytest.approx(distances[:12, 12:].mean() - within)
    assert shift(vectors, authors, authors >= 23) is None


@pytest.mark.parametrize("uses", [5, 50])
def test_spread_and_variety_agree_with_scikit_learn(uses):
    vectors = np.random.default_rng(1).normal(size=(uses, 9))
    variances = PCA().fit_transform(vectors).var(axis=0)
    assert spread_and_variety(vectors) == pytest.approx([variances.sum(), variances[:3].sum()])


def test_a_periods_style_is_what_all_words_share_and_is_no_shift():
    rng, number = np.random.default_rng(1), np.arange(4000)
    uses = pl.DataFrame({"word": number % 40, "bin": np.where(number < 2000, "1700-1749", "1750-1799")})
    vectors = unit(rng.normal(size=(40, 50)))[number % 40] + rng.normal(size=(4000, 50)) / 30
    vectors[2000:, 0] += 0.2
    styles = describe_periods(uses.with_columns(author_id=number), vectors, uses["bin"])
    assert np.diff(styles["style"].to_list(), axis=0)[0] == pytest.approx(0.2 * np.eye(50)[0], abs=0.01)
    assert styles["shift"].to_list() == [None, pytest.approx(0, abs=0.001)]


def test_a_new_word_displaces_at_most_one_ordinary_word():
    first, *others = ordinary_words(pl.Series(WORDS), 5, 1)
    assert ordinary_words(pl.Series(sorted({*WORDS} - {first})), 4, 1).to_list() == others


@pytest.mark.slow
def test_after_a_new_text_only_what_is_new_is_read(tmp_path, monkeypatch):
    read, embed = [], EnglishEncoder.embed
    monkeypatch.setattr(
        EnglishEncoder, "embed", lambda self, uses: read.append(len(uses)) or embed(self, uses)
    )
    build(root := write_project(tmp_path), "use_vectors")
    at_first = sum(read)
    add_text(root, "new.txt", 1765, "Author F", tale(1760, "new"))
    build(root, "use_vectors")
    assert 0 < sum(read) - at_first < at_first / 4
    assert rows(
        root,
        "select bool_and(word = lemma || '/' || pos), bool_or(doc_id like '%new%') from use_vectors "
        "join tagged_tokens using (doc_id, position)",
    ) == [(True, True)]
