from itertools import product

import numpy as np
import polars as pl
import pytest
from scipy import stats
from scipy.spatial.distance import cdist

from semchange_assets.analyses.constructions.method.blocks import make_blocks
from semchange_assets.analyses.constructions.method.change import Procedure, change_tests, permutation_test
from semchange_assets.analyses.constructions.method.consensus import consensus_clusters, shift_drivers
from semchange_assets.analyses.constructions.method.controls import Finding, run_controls
from semchange_assets.analyses.constructions.method.measures import make_measure
from semchange_assets.analyses.constructions.tables.change import ChangeTests, Robustness
from semchange_assets.analyses.constructions.wording import state_verdicts
from semchange_assets.inference.significance import holm
from semchange_assets_tests.constructions.simulation import NEW_CLASS, WORDS_IN_A_CLASS, simulate, vocabulary

RNG = np.random.default_rng(0)
QUICK = Procedure(permutations=199, draws=40)


@pytest.fixture(scope="module")
def small():
    hits, words = simulate(1, blocks=(6, 8, 7), hits_per_block=4)
    return hits, words, make_blocks(hits, words)


def effect(name, blocks, weights=None):
    weights = np.ones(len(blocks.labels)) if weights is None else weights
    return make_measure(name, blocks, 40)(blocks.labels, weights, RNG).effect


def mean_distance(hits, words, first, second, weights=None):
    """Over pairs of different blocks, each pair weighing the same however many hits it has."""
    units = dict(
        zip(words.words, words.vectors / np.linalg.norm(words.vectors, axis=1, keepdims=True), strict=True)
    )
    blocks = hits.group_by("period", "voice").agg("collocate").sort("period", "voice").rows()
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


@pytest.mark.parametrize("resampled", [False, True])
def test_diversity_and_shift_equal_their_definitions(small, resampled):
    hits, words, blocks = small
    weights = blocks.resampled(np.random.default_rng(1)) if resampled else None
    entropy = [mean_distance(hits, words, [period], [period], weights) for period in range(3)]
    slope = np.polyfit(range(3), entropy, 1, w=np.sqrt(np.bincount(blocks.labels)))[0]
    assert effect("diversity", blocks, weights) == pytest.approx([2 * slope])

    def energy(earlier, later):
        across, early, late = (
            mean_distance(hits, words, *pair, weights)
            for pair in ((earlier, later), (earlier, earlier), (later, later))
        )
        return 2 * across - early - late

    assert effect("shift", blocks, weights) == pytest.approx([energy([0], [1, 2]), energy([0, 1], [2])])


def test_sentiment_counts_each_collocate_in_its_first_bin(small):
    hits, words, blocks = small
    first = hits.group_by("collocate").agg(pl.min("period"))
    scores = [words.sentiment[words.words.index(word)] for word in first["collocate"]]
    assert effect("sentiment", blocks) == pytest.approx([2 * stats.linregress(first["period"], scores).slope])


def test_the_number_of_clusters_follows_the_classes_in_use():
    words, classes = vocabulary(np.random.default_rng(0))
    tight = type(words)(words.words, np.eye(6)[classes] + 0.02 * words.vectors[:, :6], words.sentiment)
    used = {0: [*range(8), *range(12, 20)], 1: [*range(4), *range(12, 16), *range(24, 28), *range(36, 40)]}
    rows = [
        (period, f"{period}{at % 8}", words.words[word])
        for period in used
        for at, word in enumerate(used[period])
    ]
    hits = pl.DataFrame(rows, ["period", "voice", "collocate"], orient="row")
    assert effect("optimal_k", make_blocks(hits, tight)) == pytest.approx([2], abs=0.2)


def test_labels_move_only_within_classes_of_size(small):
    blocks = small[2]
    size_class = np.floor(np.log2(blocks.counts.sum(axis=1)))
    shuffles = [blocks.shuffled(RNG) for _ in range(20)]
    assert len(set(map(tuple, shuffles))) > 15
    for labels in shuffles:
        assert sorted(zip(size_class, labels, strict=True)) == sorted(
            zip(size_class, blocks.labels, strict=True)
        )


def test_the_p_value_is_scipys_where_blocks_are_of_one_size():
    words, _ = vocabulary(np.random.default_rng(0))
    drawn = np.random.default_rng(3).choice(words.words[:30], 14)
    hits = pl.DataFrame(
        {"period": [0] * 7 + [1] * 7, "voice": [f"{at:02}" for at in range(14)], "collocate": drawn}
    )
    blocks = make_blocks(hits, words)
    measure = make_measure("diversity", blocks, 40)

    def statistic(_, later):
        return measure(np.isin(np.arange(14), later).astype(int), np.ones(14), RNG).statistic[0]

    exact = stats.permutation_test(
        (np.arange(7), np.arange(7, 14)), statistic, n_resamples=np.inf, vectorized=False
    )
    assert permutation_test("diversity", blocks, Procedure(permutations=4999)).p_value == pytest.approx(
        exact.pvalue, abs=0.04
    )


def test_holm():
    # As R's p.adjust(c(0.04, 0.01, 0.03, 0.5), "holm") defines it.
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


@pytest.mark.parametrize("name", ["diversity", "shift", "sentiment"])
def test_habits_and_uneven_bins_raise_no_alarm(name):
    null = (make_blocks(*simulate(seed, blocks=(15, 50, 25, 35), uneven=True)) for seed in range(40))
    p_values = np.array(
        [permutation_test(name, blocks, Procedure(permutations=99)).p_value for blocks in null]
    )
    assert (p_values <= 0.05).sum() <= 5
    assert 0.35 < p_values.mean() < 0.65


def test_a_planted_class_is_found_dated_and_named_whatever_the_threads():
    blocks = make_blocks(*simulate(0, planted=0.35))
    tests = list(change_tests(blocks, QUICK))
    assert tests == list(change_tests(blocks, Procedure(permutations=199, draws=40, threads=2)))
    shift = tests[-1]
    assert (shift["measure"], shift["verdict"], shift["period"]) == ("shift", "changed", 2)
    assert shift["lower"] > 0
    drivers = shift_drivers(blocks, 2)
    assert drivers["collocate"][0] == f"w{NEW_CLASS * WORDS_IN_A_CLASS}"
    assert drivers["contribution"].sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("design", "reason"), [((4, 4, 4), "from 5 authors"), ((5, 5), "fewer than 1,000 ways")]
)
def test_too_little_data_says_what_is_lacking(design, reason):
    tests = list(change_tests(make_blocks(*simulate(0, blocks=design, hits_per_block=20)), QUICK))
    assert {(test["verdict"], reason in test["reason"]) for test in tests} == {("too_little_data", True)}


def controls(hits, words, **columns):
    defaults = {
        "genre": pl.lit("prose"),
        "corpus": pl.lit("one"),
        "random_word": pl.col("collocate").shuffle(1),
    }
    rows = run_controls(Finding("shift", 1.0, 2), hits.with_columns(**defaults | columns), words, QUICK)
    return {row["control"]: row for row in rows}


def outcomes(rows):
    return {name: row["outcome"] for name, row in rows.items() if row["outcome"] != "holds"}


def test_a_real_widening_holds_under_every_control():
    assert outcomes(controls(*simulate(0, blocks=(60,) * 4, planted=0.4))) == {}


def test_a_dominant_collocate_that_fades_is_reported_as_resting_on_that_word():
    hits, words = simulate(0, blocks=(60,) * 4, fading=True)
    rows = controls(hits, words)
    assert outcomes(rows) == {"without_top_collocate": "fails"}
    tests = ChangeTests.frame(list(change_tests(make_blocks(hits, words), QUICK))).to_dicts()
    stated = "\n".join(
        state_verdicts(
            [test | {"hits": 1, "blocks": 1} for test in tests],
            Robustness.frame(list(rows.values())).to_dicts(),
        )
    )
    assert "CHANGED. Shift" in stated
    assert "It rests on the word 'w00'" in stated


def test_a_change_of_genre_or_of_the_whole_language_is_not_the_constructions():
    hits, words = simulate(0, blocks=(60,) * 4, planted=0.4)
    is_late = pl.col("period") >= 2
    same_drift = pl.col("collocate").shuffle(1).over("period")
    assert outcomes(controls(hits, words, genre=is_late.cast(str), random_word=same_drift)) == {
        "within_genre": "fails",
        "against_random_words": "fails",
    }
    assert outcomes(controls(hits, words, genre=pl.lit(None, str), corpus=pl.col("period"))) == {
        "within_genre": "untestable",
        "within_corpus": "untestable",
    }


def test_consensus_clusters_recover_the_classes():
    words, classes = vocabulary(np.random.default_rng(0))
    found = consensus_clusters(1 / (1 + classes), words.vectors, RNG, replicates=100, draws=200)
    assert found["cluster"].to_list() == (classes + 1).tolist()
    assert found["stability"].min() > 0.8
