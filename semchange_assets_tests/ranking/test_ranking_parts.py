import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression

from semchange_assets.analyses.ranking.method import profiles
from semchange_assets.analyses.ranking.method.calibration import Chance
from semchange_assets.analyses.ranking.method.contexts import (
    BESIDE_SIZE,
    FAR,
    FAR_SIZE,
    NEAR,
    NEAR_SIZE,
    Contexts,
)
from semchange_assets.analyses.ranking.method.movement import Movement, distances
from semchange_assets.analyses.ranking.method.profiles import FULL_WEIGHT_USES, Material, gather_profiles
from semchange_assets.analyses.ranking.method.ranking import with_verdicts
from semchange_assets.analyses.ranking.method.spelling import find_twins
from semchange_assets.analyses.ranking.method.text import Texts, choose_vocabulary, number_tokens, write_texts
from semchange_assets.inference.blocks import Blocks, group_bins
from semchange_assets.inference.significance import benjamini_hochberg
from semchange_assets.vectors.geometry import unit

WORDS, BLOCKS = 9, 12


def slow_use(sentence, at, beside, around):
    def total(table, places):
        others = [sentence[place] for place in places if 0 <= place < len(sentence)]
        return table[[word for word in others if word != sentence[at]]].sum(axis=0)

    near = range(at - NEAR, at + NEAR + 1)
    far = set(range(at - FAR, at + FAR + 1)) - set(near)
    return np.concatenate(
        [total(beside, [at - 1]), total(beside, [at + 1]), total(around, near), total(around, far)[:FAR_SIZE]]
    )


@pytest.fixture
def material(tmp_path):
    rng = np.random.default_rng(1)
    blocks = [
        [rng.integers(WORDS, size=rng.integers(1, 30)).tolist() for _ in range(5)] for _ in range(BLOCKS)
    ]
    texts = [np.array([word for each in block for word in [*each, -1]], np.int32) for block in blocks]
    np.concatenate(texts).tofile(tmp_path / "ids")
    lengths = np.array(list(map(len, texts)))
    spans = pl.DataFrame({"start": lengths.cumsum() - lengths, "length": lengths, "block": range(BLOCKS)})
    tables = [rng.normal(size=WORDS * size).astype(np.float32) for size in (BESIDE_SIZE, NEAR_SIZE)]
    uses = np.bincount(np.concatenate(texts) + 1)[1:]
    return blocks, Material(Texts(tmp_path / "ids", spans), Contexts(*tables), np.array([0, 3, 8]), uses, 2)


@pytest.mark.parametrize("genres", [None, np.arange(BLOCKS) % 3])
def test_profiles_are_weighted_sums_of_uses(material, genres, monkeypatch):
    monkeypatch.setattr(profiles, "RIDGE", 1e-3)
    blocks, material = material
    tables = [table.reshape(WORDS, -1) for table in material.contexts]
    datings = [np.arange(BLOCKS) // 6, (np.arange(BLOCKS) > 1).astype(int)]
    results = gather_profiles(material, datings, genres)
    for row, word in enumerate(material.targets):
        uses = [
            (number, slow_use(sentence, at, *tables))
            for number, block in enumerate(blocks)
            for sentence in block
            for at in range(len(sentence))
            if sentence[at] == word
        ]
        whose, vectors = map(np.array, zip(*uses, strict=True))
        weights = 1 / np.sqrt(1 + np.bincount(whose)[whose] / FULL_WEIGHT_USES)
        for dating, result in zip(datings, results, strict=True):
            later = dating[whose] == 1
            expected = weights[later] @ vectors[later]
            if genres is not None:
                terms = np.column_stack([later, np.eye(3)[genres[whose]]])
                rise = LinearRegression().fit(terms, vectors, weights).coef_[:, 0]
                mean = np.average(vectors, 0, weights) + rise * np.average(~later, weights=weights)
                expected = weights[later].sum() * mean
            assert result.sums[1, row] == pytest.approx(expected, rel=1e-2, abs=2e-2)
            assert result.tallies[1, row] == pytest.approx(
                [weights[later].sum(), later.sum(), len(set(whose[later]))]
            )


def test_a_very_common_word_is_thinned_evenly(material, monkeypatch):
    _, material = material
    whole = gather_profiles(material, [np.arange(BLOCKS) // 6])[0].uses
    monkeypatch.setattr(profiles, "MOST_USES", 30)
    thinned = gather_profiles(material, [np.arange(BLOCKS) // 6])[0].uses
    assert thinned == pytest.approx(whole / np.ceil(whole.sum(axis=0) / 30), abs=1)


def test_numbered_texts_keep_places_and_set_names_apart(tmp_path):
    marked = "Rose/PROPN saw/VERB a/DET rose/NOUN ./PUNCT Rose/NOUN met/VERB Rose/PROPN"
    rows = [
        (doc_id, int(at > 4), form, form.lower(), "NOUN" if (doc_id, pos) == ("b", "PROPN") else pos)
        for doc_id in "ab"
        for at, (form, pos) in enumerate(each.split("/") for each in marked.split())
    ]
    part = number_tokens(pl.DataFrame(rows, ["doc_id", "sentence", "form", "lemma", "pos"], orient="row"))
    vocabulary = choose_vocabulary(part[0].lazy())
    assert vocabulary.rows() == [("<RARE>", 8, 0), ("rose/NOUN", 5, 3), ("<NAME>", 3, 0)]
    texts = write_texts([part], vocabulary["word"].to_list(), tmp_path / "ids")
    ids = np.fromfile(texts.path, np.int32)
    assert ids[:10].tolist() == [2, 0, 0, 1, 0, -1, 2, 0, 2, -1]
    assert texts.locate(np.flatnonzero(ids == 1)).rows() == [("a", 3), ("b", 0), ("b", 3), ("b", 5), ("b", 7)]


def test_distances_are_the_greatest_change_of_cosine_with_another_word():
    rng = np.random.default_rng(1)
    (before, after, landmarks), widening = unit(rng.normal(size=(3, 600, 5))), rng.uniform(0.5, 2, 600)

    def slow(word):
        step = after[word] - before[word]
        changes = [landmarks[other] @ step for other in range(40) if other != word]
        weighed = [abs(change) * widening[word] ** (0.5 if change > 0 else -0.5) for change in changes]
        return max(weighed) / np.linalg.norm(step) ** 0.5

    gained = distances(after - before, widening, np.arange(600), landmarks[:40])
    lost = distances(before - after, 1 / widening, np.arange(600), landmarks[:40])
    assert gained == pytest.approx([slow(word) for word in range(600)])
    assert lost == pytest.approx(gained)


def test_chance_allows_for_rarity_and_for_restless_words_and_finds_change():
    rng = np.random.default_rng(1)
    uses, restlessness = np.geomspace(10_000, 50, 3000), rng.normal(0, 0.4, 3000)

    def run(lift=0):
        noise = -np.log(uses) + rng.normal(0, 0.3, (3, 3000))
        return Movement(noise / 4 + restlessness + rng.normal(0, 0.1, (3, 3000)) + lift, noise)

    def tested(movement):
        scores = chance.scores(movement)
        return scores.max(axis=0), chance.p_values(movement, scores.argmax(axis=0))

    chance = Chance([run() for _ in range(20)], uses)
    scores, p_values = tested(run())
    assert abs(np.corrcoef(scores, np.log(uses))[0, 1]) < 0.06
    for group in (uses > 1000, uses < 300, restlessness > 0.3):
        assert 0.02 < (p_values[group] <= 0.05).mean() < 0.08
    is_changed = np.arange(3000) % 100 == 0
    p_values = tested(run(0.8 * is_changed * np.array([[0], [1], [0]])))[1]
    found = benjamini_hochberg(pl.Series(p_values)) <= 0.05
    assert found.filter(is_changed).all()
    assert found.filter(~is_changed).sum() <= 4


def test_verdicts_match_the_example_of_benjamini_and_hochberg():
    published = [
        1,
        4,
        19,
        95,
        201,
        278,
        298,
        344,
        459,
        3240,
        4262,
        5719,
        6528,
        7590,
        10_000,
    ]  # 1995, section 4
    p_values = [None, *(each / 10_000 for each in published)]
    words = pl.DataFrame({"p_value": p_values, "p_any_genre": [*p_values[:-1], 0.03]}).with_row_index("rank")
    found = with_verdicts(words.with_columns(word="rank", uses=9, score=-pl.col("rank").cast(float)))
    assert found["verdict"].to_list()[:7] == ["too_little_data", *["drift"] * 4, *["no_evidence"] * 2]


@given(st.lists(st.tuples(st.integers(0, 3), st.sampled_from("ab"), st.integers(1, 10**6)), min_size=1))
def test_a_shuffle_within_genre_keeps_each_periods_genres(rows):
    blocks = pl.DataFrame(rows, ["period", "genre", "size"], orient="row")
    dealt = Blocks.of(blocks, within_genre=True).shuffles(2, np.random.default_rng(1))[1]
    assert sorted(zip(dealt, blocks["genre"], strict=True)) == sorted(row[:2] for row in rows)


def test_texts_that_grow_a_little_longer_can_still_be_shuffled_but_not_genres_that_replace_each_other():
    blocks = pl.DataFrame(
        {"period": [0] * 9 + [1] * 9, "genre": [*"a" * 9, *"b" * 9], "size": range(100, 118)}
    )
    assert not Blocks.of(blocks).lacking()
    assert "fewer than 1,000 ways" in Blocks.of(blocks, within_genre=True).lacking()


def test_many_bins_are_joined_into_periods():
    rows, periods = group_bins(pl.DataFrame({"bin": [f"{year}-{year}" for year in range(1700, 1740)]}))
    assert periods.select("bin", "years").rows()[-2:] == [
        ("1736-1736", "1736-1738"),
        ("1739-1739", "1739-1739"),
    ]
    assert rows["period"].to_list()[:4] == [0, 0, 0, 1]


@pytest.mark.parametrize(
    ("word", "other", "uses", "is_twin"),
    [
        ("dye", "die", 100, True),
        ("fame", "same", 100, True),
        ("guilt", "gilt", 100, True),
        ("car", "cor", 2, False),
        ("stuff", "stiff", 100, False),
        ("train", "coach", 100, False),
    ],
)
def test_a_twin_looks_alike_is_common_and_lies_on_the_way(word, other, uses, is_twin):
    pooled, steps = np.eye(3), np.array([[0, 0.8, 1], [0, 0, 0], [0, 0, 0]])
    twins = find_twins([word, other, "third"], np.array([100, uses, 100]), steps, pooled)
    assert twins == [other if is_twin else None, None, None]
