from dataclasses import replace
from itertools import combinations, product

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial.distance import cdist
from sklearn.linear_model import PoissonRegressor

from semchange_assets.analyses.constructions.method.blocks import with_periods
from semchange_assets.analyses.constructions.method.change import against_chance, change_tests, interval
from semchange_assets.analyses.constructions.method.consensus import consensus_clusters, shift_drivers
from semchange_assets.analyses.constructions.method.controls import run_controls
from semchange_assets.analyses.constructions.method.evidence import Evidence
from semchange_assets.analyses.constructions.method.measures.base import Measure
from semchange_assets.analyses.constructions.method.measures.frequency import Frequency
from semchange_assets.analyses.constructions.method.rates import Writers
from semchange_assets.inference.significance import holm
from semchange_assets_tests.constructions.simulation import (
    NEW_CLASS,
    WORDS_IN_A_CLASS,
    evidence,
    simulate,
    vocabulary,
)

RNG = np.random.default_rng(0)


@pytest.fixture(scope="module")
def small():
    return evidence(1, blocks=(6, 8, 7), hits_per_block=4)


def evidence_of(rows, words):
    hits = pl.DataFrame(rows, ["period", "author_id", "collocate"], orient="row")
    return Evidence(hits.with_columns(collocate_pos=pl.lit("VERB")), words)


def mean_distance(hits, words, first, second, weights=None):
    """Over pairs of different blocks, each pair weighing the same however many hits it has."""
    units = dict(
        zip(words.words, words.vectors / np.linalg.norm(words.vectors, axis=1, keepdims=True), strict=True)
    )
    blocks = hits.group_by("period", "author_id").agg("collocate").sort("period", "author_id").rows()
    weights = np.ones(len(blocks)) if weights is None else weights
    pairs = [
        (
            cdist([units[word] for word in one[2]], [units[word] for word in other[2]], "cosine").mean(),
            weights[i] * weights[j],
        )
        for (i, one), (j, other) in product(enumerate(blocks), repeat=2)
        if i != j and one[0] in first and other[0] in second
    ]
    return np.average([distance for distance, _ in pairs], weights=[weight for _, weight in pairs])


def test_diversity_and_shift_equal_their_definitions(small):
    hits, words, blocks = small.hits, small.vocabulary, small.blocks
    entropy = [mean_distance(hits, words, [period], [period]) for period in range(3)]
    slope = np.polyfit(range(3), entropy, 1, w=np.sqrt(blocks.sizes))[0]
    assert small.measure("diversity").observed.effect == pytest.approx([2 * slope])
    weights = blocks.resampled(np.random.default_rng(1))

    def energy(earlier, later):
        across, early, late = (
            mean_distance(hits, words, *pair, weights)
            for pair in ((earlier, later), (earlier, earlier), (later, later))
        )
        return 2 * across - early - late

    ours = small.measure("shift").read(blocks.labels, weights, RNG).effect
    assert ours == pytest.approx([energy([0], [1, 2]), energy([0, 1], [2])])


def test_sentiment_and_word_class_weigh_authors_equally(small):
    scores = pl.col("collocate").replace_strict(small.vocabulary.words, small.vocabulary.sentiment)
    own = small.hits.group_by("period", "author_id").agg(
        sentiment=scores.mean(), word_class=(pl.col("collocate_pos") != "VERB").mean()
    )
    for name in ("sentiment", "word_class"):
        slope = stats.linregress(own["period"], own[name]).slope
        assert small.measure(name).observed.effect == pytest.approx([2 * slope])


@pytest.mark.parametrize("name", ["diversity", "sentiment"])
def test_the_quick_pseudo_values_are_the_jackknifes(small, name):
    assert small.measure(name).values() == pytest.approx(Measure.values(small.measure(name)))


def test_productivity_is_the_mean_over_all_samples_of_one_size():
    words, _ = vocabulary(RNG)
    used = {0: [0, 0, 0, 1, 1, 2, 0, 0], 1: [0, 1, 2, 3, 3, 4, 0, 0, 5, 1, 0, 3]}
    rows = [
        (period, f"{at % 4}", words.words[word]) for period in used for at, word in enumerate(used[period])
    ]
    expected = [np.mean([len(set(drawn)) for drawn in combinations(own, 4)]) for own in used.values()]
    assert evidence_of(rows, words).measure("productivity").observed.curve == pytest.approx(expected)


def test_fewer_hits_are_not_lower_productivity():
    own = (evidence(seed, blocks=(90, 60, 30, 15)).measure("productivity").movement() for seed in range(20))
    assert abs(np.mean(list(own))) < 0.06


def test_frequency_follows_growth_and_not_genre():
    grown, more_fiction = evidence(0, 3.0, blocks=(80,) * 4), evidence(0, 1.0, 0.9, blocks=(80,) * 4)
    assert against_chance(grown.measure("frequency"), 199).p_value == pytest.approx(0.01)
    assert against_chance(more_fiction.measure("frequency"), 199).p_value > 0.1
    assert more_fiction.for_posteriors("frequency").movement() > 0.5


def test_bin_and_genre_are_fitted_together_as_by_poisson_regression():
    measure = evidence(0, 3.0, 0.9, blocks=(80,) * 4).measure("frequency")
    blocks = measure.blocks
    (rows, genres), expected = blocks.found.coords, blocks.expected.data

    def fitted(times):
        terms, rates = np.column_stack([times, genres]), blocks.found.data / expected
        return PoissonRegressor(alpha=0, tol=1e-8).fit(terms, rates, expected).coef_[:-1]

    curve = measure.observed.curve
    assert np.log(curve[1:] / curve[0]) == pytest.approx(fitted(np.eye(4)[blocks.labels[rows], 1:]), abs=0.02)
    assert measure.movement() == pytest.approx(fitted(blocks.labels[rows] / 3)[0], abs=0.01)


def frequency_of(rates):
    """From hits in 10,000 words, for each bin and genre, with ten authors to each."""
    texts = pl.DataFrame(
        [(period, genre, hits) for (period, genre), hits in rates.items() for _ in range(10)],
        ["period", "genre", "hits"],
        orient="row",
    ).with_columns(doc_id=pl.int_range(pl.len()), author_id=pl.int_range(pl.len()), words=10_000)
    return Frequency(
        Writers(texts).rates(texts["doc_id"].gather(texts["doc_id"].to_numpy().repeat(texts["hits"])))
    )


def test_a_rise_in_every_genre_has_no_dip_where_the_genres_turn_over():
    rates = {(0, "sermon"): 1, (1, "sermon"): 4, (1, "novel"): 8, (2, "novel"): 12, (3, "novel"): 32}
    curve = frequency_of(rates).observed.curve
    assert curve / curve[0] == pytest.approx([1, 4, 6, 16], rel=0.05)


def test_bins_that_no_genre_links_show_no_change():
    measure = frequency_of({(0, "sermon"): 1, (1, "novel"): 9, (2, "letter"): 0})
    assert measure.observed.curve == pytest.approx([1000 / 3] * 3)
    assert measure.movement() == 0


@given(st.floats(-9, 9).filter(lambda effect: abs(effect) > 1e-3), st.floats(1e-3, 20), st.floats(0.001, 1))
def test_an_interval_holds_zero_just_when_p_is_above_the_level(effect, half, p_value):
    lower, upper = interval(effect, half, p_value)
    assert lower < effect < upper
    assert (lower <= 0 <= upper) == (p_value > 0.05)


def test_an_interval_that_agrees_with_p_is_the_usual_one():
    assert interval(3, 1.96, 2 * stats.norm.sf(3)) == pytest.approx((1.04, 4.96), abs=1e-3)
    assert interval(3, 0.5, 0.002) == pytest.approx((2.5, 3.5))


def test_the_number_of_clusters_follows_the_classes_in_use():
    words, classes = vocabulary(np.random.default_rng(0))
    tight = replace(words, vectors=np.eye(6)[classes] + 0.02 * words.vectors[:, :6])
    used = {0: range(36), 1: range(72)}
    rows = [
        (period, f"{author_id}", words.words[word])
        for period in used
        for word in used[period]
        for author_id in range(6)
    ]
    assert evidence_of(rows, tight).measure("optimal_k").observed.curve == pytest.approx([3, 5.8], abs=0.4)


def test_the_number_of_clusters_is_steady_under_a_few_corrections_and_has_no_direction():
    whole = evidence(2, blocks=(60,) * 4, planted=0.3)
    corrected = replace(whole, hits=whole.hits.sample(fraction=0.98, seed=1), seed=5)
    first, second = (change_tests(each, 19)[6] for each in (whole, corrected))
    assert abs(first["effect"] - second["effect"]) < (first["upper"] - first["lower"]) / 4
    assert (first["measure"], first["direction"]) == ("optimal_k", None)


def test_labels_move_only_within_classes_of_size(small):
    blocks = small.blocks
    size_class = np.floor(np.log2(blocks.counts.sum(axis=1)))
    shuffles = blocks.shuffles(20, RNG)
    assert len(set(map(tuple, shuffles))) > 15
    for labels in shuffles:
        assert sorted(zip(size_class, labels, strict=True)) == sorted(
            zip(size_class, blocks.labels, strict=True)
        )


def test_anonymous_texts_of_a_few_years_are_one_block():
    texts = pl.DataFrame({"year": [1800, 1809, 1810, 1849, 1800], "author": [None] * 4 + ["Ann"]})
    author_ids = with_periods(texts.with_columns(bin=pl.lit("1800-1849")), ["1800-1849"])["author_id"]
    assert author_ids.rle_id().to_list() == [0, 0, 1, 2, 3]


def test_the_p_value_is_scipys_where_blocks_are_of_one_size():
    words, _ = vocabulary(np.random.default_rng(0))
    drawn = np.random.default_rng(3).choice(words.words[:30], 14).tolist()
    measure = evidence_of([(at // 7, f"{at:02}", word) for at, word in enumerate(drawn)], words).measure(
        "diversity"
    )

    def statistic(_, later):
        return measure.read(np.isin(np.arange(14), later).astype(int), np.ones(14), RNG).statistic[0]

    exact = stats.permutation_test(
        (np.arange(7), np.arange(7, 14)), statistic, n_resamples=np.inf, vectorized=False
    )
    assert against_chance(measure, 4999, 4999).p_value == pytest.approx(exact.pvalue, abs=0.04)


def test_holm():
    # As R's p.adjust(c(0.04, 0.01, 0.03, 0.5), "holm") defines it.
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


def test_habits_and_uneven_bins_raise_no_alarm():
    null = [evidence(seed, late_fiction=0.8, blocks=(15, 50, 25, 35), uneven=True) for seed in range(40)]
    for name in ("diversity", "shift", "sentiment", "productivity", "word_class", "frequency"):
        p_values = np.array([against_chance(each.measure(name), 99).p_value for each in null])
        assert (p_values <= 0.05).sum() <= 5, name
        assert 0.35 < p_values.mean() < 0.65, name


def test_a_planted_class_is_found_dated_and_named():
    own = evidence(0, blocks=(50,) * 4, planted=0.35)
    tests = {row["measure"]: row for row in change_tests(own, 399)}
    assert (tests["shift"]["verdict"], tests["shift"]["period"]) == ("beyond_chance", 2)
    assert all(tests[name]["lower"] > 0 for name in ("shift", "word_class"))
    assert tests["frequency"]["verdict"] == "no_evidence"
    drivers = shift_drivers(own.blocks, 2)
    assert drivers["collocate"][0] == f"w{NEW_CLASS * WORDS_IN_A_CLASS}"
    assert drivers["contribution"].sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("design", "reason"), [((4, 4, 4), "from 5 authors"), ((5, 5), "fewer than 1,000 ways")]
)
def test_too_little_data_says_what_is_lacking(design, reason):
    tests = change_tests(Evidence(*simulate(0, blocks=design, hits_per_block=20)))
    meaning, frequency, *tests = tests
    assert {(test["verdict"], reason in test["reason"]) for test in tests} == {("too_little_data", True)}
    assert "how much each author wrote" in frequency["reason"]
    assert "the hits alone" in meaning["reason"]


def controls(own, **columns):
    """Those of a shift that do not hold."""
    mixed = dict.fromkeys(["genre", "source", "corpus"], pl.col("author_id").str.tail(1) < "5")
    test = {"measure": "shift", "effect": 1.0, "direction": "apart", "verdict": "beyond_chance"}
    rows = run_controls([test], replace(own, hits=own.hits.with_columns(**mixed | columns), writers=None))
    return {row["control"]: row.get("collocate", row["outcome"]) for row in rows if row["outcome"] != "holds"}


def test_controls_tell_a_widening_from_one_word_a_genre_or_a_source():
    widening, is_late = evidence(0, blocks=(60,) * 4, planted=0.4), pl.col("period") >= 2
    assert controls(widening) == {}
    assert controls(evidence(0, blocks=(60,) * 4, fading=True)) == {"without_top_collocate": "w00"}
    assert controls(widening, genre=is_late, source=is_late) == {
        "within_genre": "fails",
        "within_source": "fails",
    }
    assert controls(widening, genre=pl.lit(None, str), source=pl.lit("one"), corpus=pl.col("period")) == {
        "within_genre": "untestable",
        "within_source": "untestable",
        "within_corpus": "untestable",
    }


def test_consensus_clusters_recover_the_classes():
    words, classes = vocabulary(np.random.default_rng(0))
    found = consensus_clusters(1 / (1 + classes), words.vectors, RNG, replicates=100, draws=200)
    assert found["cluster"].to_list() == (classes + 1).tolist()
    assert found["stability"].min() > 0.8
