"""Collexemes, type curves and periods, against slow versions and outside references."""

import numpy as np
import polars as pl
import pytest
from scipy.sparse import eye
from scipy.stats import chi2_contingency, t
from sklearn.cluster import AgglomerativeClustering

from semchange_assets.analyses.constructions import distinctive_collexemes, suggest_periods, type_curves
from semchange_assets.analyses.constructions.method.accumulation import TypesByBlock
from semchange_assets.analyses.constructions.method.periods import merge_neighbours
from semchange_assets_tests.small_project import rows


def hits_of(seed, early="aaabbbccdde", late="aaabbbccdde", authors=60):
    rng = np.random.default_rng(seed)
    years = [1700 + number * 120 // authors for number in range(authors)]
    found = [
        (f"author {year}", year, "early" if year < 1760 else "late", str(word))
        for year in years
        for word in rng.choice(list(early if year < 1760 else late), rng.integers(3, 25))
    ]
    return pl.DataFrame(found, ["author", "year", "bin", "collocate"], orient="row")


def square(hits, word, bin):
    return np.array(
        [
            [
                len(hits.filter((pl.col("bin") == bin) == here, (pl.col("collocate") == word) == it))
                for it in (True, False)
            ]
            for here in (True, False)
        ]
    )


def log_odds(table):
    (a, b), (c, d) = table + 0.5
    return np.log(a * d / (b * c))


def test_strengths_equal_scipys_and_a_plain_jackknife():
    hits = hits_of(1, late="abbcfff", authors=12)
    found = distinctive_collexemes(hits).dropna().to_dict("records")
    assert len(found) >= 8
    for row in found:
        table = square(hits, row["collocate"], row["bin"])
        reference = chi2_contingency(table, correction=False, lambda_="log-likelihood")
        assert (abs(row["log_likelihood"]), row["expected"]) == pytest.approx(
            (reference.statistic, reference.expected_freq[0, 0])
        )
        without = [
            log_odds(square(hits.remove(author=each), row["collocate"], row["bin"]))
            for each in set(hits["author"])
        ]
        error = np.sqrt(max(11 * np.var(without), (1 / (table + 0.5)).sum()))
        assert (row["lower"], row["upper"]) == pytest.approx(
            t.interval(0.95, row["authors"] - 1, log_odds(table), error)
        )


def test_one_authors_habit_is_no_collexeme():
    habit = pl.DataFrame(
        {"author": ["author 1700"] * 200 + ["author 1702"], "year": 1700, "bin": "early", "collocate": "z"}
    )
    found = distinctive_collexemes(
        pl.concat([hits_of(2, late="abcdeff"), habit], how="vertical_relaxed")
    ).set_index("collocate")
    assert found["log_likelihood"]["z"] > found["log_likelihood"]["f"] / 2
    assert found["p_adjusted"]["z"] > 0.05 > found["p_adjusted"]["f"]


def test_a_studys_collexemes_equal_counts_from_the_tokens(built):
    verbs = dict(rows(built, "select lemma, count(*) from tagged_tokens where pos = 'VERB' group by all"))
    found = rows(built, "select collocate, hits, log_odds_ratio from collexemes where collocate_pos = 'VERB'")
    total = sum(hits for _, hits, _ in found)
    assert len(found) > 10
    for word, hits, ours in found:
        table = np.array(
            [[hits, total - hits], [verbs[word] - hits, sum(verbs.values()) - verbs[word] - total + hits]]
        )
        assert ours == pytest.approx(log_odds(table), abs=0.05)


def test_types_accumulate_as_in_a_plain_loop():
    rng = np.random.default_rng(3)
    hits = pl.DataFrame({"block": rng.integers(8, size=60), "collocate": rng.integers(30, size=60)})
    sizes, order = np.append(np.bincount(hits["block"]), 4), rng.permutation(9)  # the last block has no hit
    fewest, most = TypesByBlock(hits, sizes).types_within(order, np.arange(65))
    steps = [
        (
            sizes[order[:count]].sum(),
            hits.filter(pl.col("block").is_in(order[:count].tolist()))["collocate"].n_unique(),
        )
        for count in range(10)
    ]
    assert fewest.tolist() == [max(types for size, types in steps if size <= at) for at in range(65)]
    assert most.tolist() == [min(types for size, types in steps if size >= at) for at in range(65)]


def test_a_period_with_few_types_lies_below_the_band():
    letters = [chr(0x400 + number) for number in range(200)]
    assert type_curves(hits_of(4, "abcdefgh", letters))[1]["direction"].tolist() == ["fewer", "more"]
    assert type_curves(hits_of(4, letters, letters))[1]["direction"].isna().all()


def test_the_clustering_equals_wards_on_a_chain():
    values = np.random.default_rng(5).normal(size=(14, 3)).cumsum(axis=0)
    chain = eye(14, k=1) + eye(14, k=-1)
    reference = AgglomerativeClustering(None, connectivity=chain, distance_threshold=0).fit(values)
    assert [each.cost for each in merge_neighbours(values, np.ones(14))] == pytest.approx(
        reference.distances_**2 / 2
    )


def test_periods_are_suggested_at_a_break_and_seldom_without_one():
    assert suggest_periods(hits_of(6, late="abccddeeeff", authors=120)) == [1700, 1760, 1820]
    assert sum(len(suggest_periods(hits_of(seed), seed=seed)) > 2 for seed in range(40)) <= 5


def test_suggested_periods_cut_no_range_of_dates():
    hits = pl.DataFrame(hits_of(6, late="abccddeeeff", authors=120))
    ranged = hits.with_columns(year=pl.col("year") // 20 * 20, last_year=pl.col("year") // 20 * 20 + 19)
    assert suggest_periods(ranged) == [1700, 1760, 1820]
