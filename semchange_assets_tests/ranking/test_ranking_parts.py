import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from semchange_assets.analyses.ranking.method import views
from semchange_assets.analyses.ranking.method.calibration import against_chance
from semchange_assets.analyses.ranking.method.contexts import (
    BESIDE_SIZE,
    FAR,
    FAR_SIZE,
    NEAR,
    NEAR_SIZE,
    Contexts,
)
from semchange_assets.analyses.ranking.method.movement import STEADY_WEIGHT, Space
from semchange_assets.analyses.ranking.method.phrases import leading_neighbours
from semchange_assets.analyses.ranking.method.profiles import FULL_WEIGHT_USES, Profiles, gather_profiles
from semchange_assets.analyses.ranking.method.scoring import scores, with_kinds, with_verdicts
from semchange_assets.analyses.ranking.method.spelling import find_twins
from semchange_assets.analyses.ranking.method.text import Texts, choose_vocabulary, number_tokens, write_texts
from semchange_assets.analyses.ranking.method.views import Company, Meanings
from semchange_assets.inference.blocks import Blocks, group_bins
from semchange_assets.inference.significance import benjamini_hochberg
from semchange_assets.inference.yardstick import above_the_still
from semchange_assets.vectors.geometry import as_bytes, unit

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
    return blocks, Company(Texts(tmp_path / "ids", spans), Contexts(*tables), np.array([0, 3, 8]), uses)


def test_profiles_are_weighted_sums_of_uses(material):
    blocks, material = material
    tables = [table.reshape(WORDS, -1) for table in material.contexts]
    datings = [np.arange(BLOCKS) // 6, (np.arange(BLOCKS) > 1).astype(int)]
    results = gather_profiles(material, datings)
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
            assert result.sums[1, row] == pytest.approx(expected, abs=1e-3)
            assert result.tallies[1, row] == pytest.approx(
                [weights[later].sum(), later.sum(), len(set(whose[later]))]
            )


def test_a_very_common_word_is_thinned_evenly(material, monkeypatch):
    _, material = material
    whole = gather_profiles(material, [np.arange(BLOCKS) // 6])[0].uses
    monkeypatch.setattr(views, "MOST_USES", 30)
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


def test_the_encoders_view_sums_each_blocks_uses_of_each_word():
    rng = np.random.default_rng(1)
    blocks, rows, vectors = rng.integers(3, size=40), rng.integers(4, size=40), unit(rng.normal(size=(40, 5)))
    uses = pl.LazyFrame({"block": blocks, "row": rows, "vector": as_bytes(vectors)})
    found = list(Meanings(uses, np.arange(4), 5).sums())
    assert sum(counts.sum() for *_, counts in found) == 40
    for block, used, sums, _ in found:
        slow = [vectors[(blocks == block) & (rows == row)].sum(axis=0) for row in used]
        assert sums == pytest.approx(np.array(slow), abs=0.03)


def test_movement_is_the_variance_between_the_sides_without_the_drift_of_like_words():
    rng, weights = np.random.default_rng(1), np.full((4, 1000), 50.0)
    weights[0, 0], weights[:2, 1] = 10, 0
    means = np.tile(rng.normal(size=(1000, 6)), (4, 1, 1))
    means[2:] += 0.3 * means[0, :, ::-1] + 0.2
    means[3, 0, 0] += 3
    tallies = np.stack([weights] * 3, axis=-1)
    space = Space.of(Profiles((means * weights[..., None]).astype(np.float32), tallies))
    variances, trust = space.movement()[0], weights[:, 0] / (weights[:, 0] + STEADY_WEIGHT)
    for cut in (2, 3):
        sides = [np.average(space.shifts[own, 0], 0, trust[own]) for own in (slice(cut), slice(cut, 4))]
        slow = np.diag(np.cov(sides, rowvar=False, aweights=[trust[:cut].sum(), trust[cut:].sum()], ddof=0))
        assert variances[cut - 1, 0] == pytest.approx(slow.sum(), rel=1e-4)
    assert np.isnan(variances[:, :2]).tolist() == [[True, True], [False, True], [False, False]]
    assert variances[2, 0] > 100 * np.median(variances[1, 2:])


def test_chance_allows_for_rarity_and_for_restless_words_and_finds_change():
    rng = np.random.default_rng(1)
    uses, restlessness = np.geomspace(10_000, 50, 3000), rng.lognormal(0, 0.4, 3000)

    def run(lift=0):
        noise = rng.lognormal(0, 0.3, (2, 3, 3000)) / uses
        noise[1, :, 1000:] = np.nan  # the encoder reads only the common words
        return np.stack([noise * restlessness * (rng.chisquare(30, noise.shape) / 30 + lift), noise], axis=1)

    shuffles = [run() for _ in range(20)]
    _, sizes, p_values = against_chance(np.array([run(), *shuffles]))
    for group in (uses > 2000, uses < 300, restlessness > 1.3):
        assert 0.02 < (p_values[group] <= 0.05).mean() < 0.08
        assert 0.4 < (sizes[0, group] > 0).mean() < 0.6
    is_changed = np.arange(3000) % 100 == 0
    by_cut, _, p_values = against_chance(
        np.array([run(4 * is_changed * np.array([[0], [1], [0]])), *shuffles])
    )
    found = benjamini_hochberg(pl.Series(p_values)) <= 0.05
    assert found.filter(is_changed).mean() >= 0.9
    assert found.filter(~is_changed).sum() <= 4
    assert (by_cut[0, :, is_changed].argmax(axis=1) == 1).all()


def test_the_null_comes_from_the_words_that_stood_still_though_a_third_changed():
    rng = np.random.default_rng(1)
    still, changed = rng.normal(5, 2, 4000), rng.normal(13, 3, 2000)
    found = above_the_still(still, np.concatenate([still, changed]))
    assert (found > norm.ppf(0.9)).mean() == pytest.approx(0.1, abs=0.03)


def test_a_score_rises_with_either_view_and_falls_with_a_phrase():
    sizes, gaps = np.random.default_rng(1).lognormal(size=(2, 300)), np.zeros(300)
    sizes[:, :4], gaps[3] = [[9, 9, 3, 9], [9, 3, 9, 9]], 0.6
    both, *others = scores(sizes, sizes, gaps)[:4]
    assert both > max(others)


def test_a_neighbour_that_takes_over_makes_a_phrase_or_grammar(tmp_path):
    vocabulary = pl.Series(
        ["map/NOUN", "lot/NOUN", "bank/NOUN", "road/NOUN", "of/ADP", "the/DET", "fall/VERB"]
    )
    earlier = [5, 0, 6, 5, 1, -1, 5, 2, 6, -1] * 10
    np.array(earlier + [3, 0, 6, 5, 1, 4, 5, 2, 6, -1] * 8 + earlier[:20], np.int32).tofile(tmp_path / "ids")
    spans = pl.DataFrame({"start": [0, 100], "length": [100, 100], "block": [0, 1]})
    company = Company(Texts(tmp_path / "ids", spans), Contexts(None, None), np.arange(3), np.full(7, 20))
    neighbours = leading_neighbours(company, vocabulary, np.arange(2), np.ones(3, int))

    def kinds(meaning):
        words = pl.DataFrame({"row": range(3), "is_content": True, "meaning": meaning})
        return (
            with_kinds(words.cast({"row": pl.Int32}), neighbours)
            .select("kind", "pattern", "share_after")
            .rows()
        )

    assert kinds(1)[1:] == [("grammar", "_ of", 0.8), ("sense", None, None)]
    assert [kind for kind, *_ in kinds(9)] == ["phrase", "sense", "sense"]
    assert kinds(9)[0] == ("phrase", "road _", 0.8)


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
    words = pl.DataFrame({"p_value": p_values, "p_within_genre": [None, 0.01, 0.2, None, *[0.01] * 12]})
    found = with_verdicts(words.with_columns(score=pl.Series([2.0] * 4 + [1.0] * 12)))["verdict"].to_list()
    assert found[:6] == ["too_little_data", "changed", "genre", "changed", "drift", "no_evidence"]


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
