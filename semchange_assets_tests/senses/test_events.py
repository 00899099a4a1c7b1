from itertools import product

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import fisher_exact, hypergeom

from semchange_assets.analyses.senses.method.curvature import cluster_slices
from semchange_assets.analyses.senses.method.events import propose_events
from semchange_assets.analyses.senses.method.graph import count_edges
from semchange_assets.analyses.senses.method.history import trace_histories
from semchange_assets.analyses.senses.method.listings import find_listings
from semchange_assets.analyses.senses.method.paths import build_paths
from semchange_assets.analyses.senses.method.term_vectors import TermVectors
from semchange_assets.analyses.senses.method.units import build_units, clusters_by_word, track
from semchange_assets.inference.exact_tests import Tally, fisher
from semchange_assets.inference.exact_tests import tests_that_count as factor
from semchange_assets_tests.senses.test_units_and_paths import TAPE, frame_of

STONE, MUSIC = ["sand", "rock", "clay"], ["jazz", "rock", "pop"]
TALLIES = st.tuples(*[st.integers(0, 7)] * 4).map(lambda n: Tally(n[0], n[0] + n[1], n[2], n[2] + n[3]))


def proposed(clusters, word):
    frame = frame_of(clusters)
    paths = build_paths(build_units(frame, words=[word], slice_years=10)[0])
    units = track(word, clusters_by_word(frame, [word])[word], 0.5)
    named = dict(paths.select("unit_id", "path_id").rows())
    events = propose_events(word, units, named, slice_years=10, last_slice=clusters[-1][0])
    return [
        (each.year, each.kind, "".join(sorted(each.terms)), "".join(sorted(each.partners))) for each in events
    ]


def test_tape_has_the_broadening_of_the_paper_and_two_more_concepts():
    assert [event[:2] for event in proposed(TAPE, "tape")] == [
        (1960, "existing"), (1970, "novel_unrelated"), (1980, "broadening"), (1980, "novel_unrelated"),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("clusters", "event"),
    [
        (["wab", "wabcd"], (1710, "broadening", "cd", "")),
        (["wabcd", "wab"], (1710, "narrowing", "cd", "")),
        (["wabcd", "wab wcd"], (1710, "split", "cd", "ab")),
        (["wab wcd", "wabcd"], (1710, "merge", "ab", "cd")),
        (["wabc", "wade"], (1710, "novel_related", "ade", "")),
        (["wab", "wab", "wcd"], (1720, "lost", "ab", "")),
    ],
)
def test_each_kind_of_event(clusters, event):
    dated = [(1700 + 10 * at, set(terms)) for at, own in enumerate(clusters) for terms in own.split()]
    assert event in proposed(dated, "w")


def test_vectors_relate_senses_with_no_term_in_common():
    units, _ = build_units(
        frame_of([(1700, set("wab")), (1710, set("wcd")), (1720, set("wef"))]), words=["w"], slice_years=10
    )
    vectors = [[1, 0, 0], [1, 0.1, 0], [0, 1, 0], [0, 1, 0.1], [1, 0, 0.1], [1, 0.1, 0.1]]
    space = TermVectors.from_table(pl.DataFrame({"word": list("abcdef"), "vector": vectors}, strict=False))
    assert build_paths(units)["path_id"].n_unique() == 3
    assert dict(build_paths(units, vectors=space).select("unit_id", "path_id").rows()) == {
        "w:1": "w:p1", "w:3": "w:p1", "w:2": "w:p2",
    }  # fmt: skip


@given(TALLIES)
def test_one_stratum_is_fishers_test(tally):
    table = [[tally.many, tally.out_of - tally.many], [tally.few, tally.few_out_of - tally.few]]
    assert fisher([tally])[0] == pytest.approx(fisher_exact(table, alternative="greater").pvalue)


@given(st.lists(TALLIES.filter(lambda each: each.out_of), min_size=2, max_size=3))
def test_strata_equal_the_sum_over_all_tables(tallies):
    laws = [
        hypergeom.pmf(
            range(each.out_of + 1), each.out_of + each.few_out_of, each.many + each.few, each.out_of
        )
        for each in tallies
    ]
    expected = sum(
        np.prod([law[count] for law, count in zip(laws, counts, strict=True)])
        for counts in product(*(range(len(law)) for law in laws))
        if sum(counts) >= sum(each.many for each in tallies)
    )
    assert fisher(tallies)[0] == pytest.approx(expected)


def history(
    lists_of,
    genre_of=lambda year, number: "prose",
    author_of=lambda year, number: f"{year}-{number}",
    vectors=None,
):
    """Twelve texts a decade, from 1700 to 1799."""
    texts, terms = [], []
    for year, number in product(range(1700, 1800, 10), range(12)):
        name = f"{year}-{number}"
        texts.append((name, year, "1700-1799", author_of(year, number), genre_of(year, number), "tales"))
        terms += [
            (name, year, 100 * start, 100 * start + at, term)
            for start, own in enumerate(lists_of(year, number))
            for at, term in enumerate(own)
        ]
    texts = pl.DataFrame(texts, ["doc_id", "year", "bin", "author", "genre", "corpus"], orient="row").cast(
        {"genre": pl.String}
    )
    lists = pl.DataFrame(terms, ["doc_id", "year", "list_start", "position", "term"], orient="row")
    # The companions have other company too, as real nouns do, and rock stays out of the core.
    clusters = cluster_slices(count_edges(lists), start=1700, slice_years=10, curvature=0.9)
    paths = build_paths(build_units(clusters, words=["rock"], slice_years=10)[0])
    return trace_histories(
        clusters, paths, find_listings(lists.lazy(), texts, ["rock"]), slice_years=10, vectors=vectors
    )


def music_from_1750(year, number):
    return [MUSIC if year >= 1750 and number % 2 else STONE]


def test_a_new_sense_is_confirmed_on_the_authors_outside_its_slice():
    events, evidence, uses = history(music_from_1750)
    (event,) = events.filter("company").to_dicts()
    assert (event["kind"], event["year"], event["terms"]) == ("novel_unrelated", 1750, ["jazz", "pop"])
    counts = [event[f"{name}_{side}"] for side in ("before", "after") for name in ("with_terms", "authors")]
    assert counts == [0, 60, 24, 48]
    assert event["p_adjusted"] == pytest.approx(
        fisher_exact([[24, 24], [0, 60]], alternative="greater").pvalue
    )
    assert (event["within_genre"], event["within_corpus"]) == ("holds", "holds")
    assert evidence["companions"].to_list() == [["pop", "jazz"]] * 24
    assert (event["before_until"], event["after_from"], evidence["year"].min()) == (1749, 1760, 1760)
    assert uses["clustered"].all()
    assert dict(uses["unit_id"].value_counts().rows()) == {"rock:1": 90, "rock:2": 30}


def test_a_lost_sense_is_confirmed():
    events = history(lambda year, number: [MUSIC if year < 1750 and number % 2 else STONE]).events
    assert events.filter("company").select("kind", "year", "terms").rows() == [
        ("lost", 1750, ["jazz", "pop"])
    ]


def test_a_sense_that_comes_with_a_genre_is_not_confirmed():
    def genre(year, number):
        return "song" if year >= 1750 or number < 2 else "prose"

    def lists(year, number):  # half of all songs have jazz
        if genre(year, number) == "song" and number % 2:
            return [MUSIC if year >= 1750 else ["rock", "jazz"]]
        return [STONE]

    (event,) = history(lists, genre).events.filter(pl.col("p_adjusted") <= 0.05).to_dicts()
    assert (event["within_genre"], event["company"]) == ("fails", False)
    assert history(lists).events["company"].any()


@pytest.mark.parametrize("genre", [lambda year, _: None, lambda year, _: "new" if year >= 1750 else "old"])
def test_a_control_that_cannot_be_run_says_so(genre):
    assert history(music_from_1750, genre).events.filter("company")["within_genre"].to_list() == [
        "untestable"
    ]


def test_one_author_cannot_confirm_a_sense():
    def author(year, number):
        return "the one" if year >= 1750 and number % 2 else f"{year}-{number}"

    assert not history(music_from_1750, author_of=author).events["company"].any()


def test_a_stray_early_cluster_does_not_date_the_sense():
    def lists(year, number):
        return [MUSIC] if (year, number) == (1730, 0) or (year >= 1770 and number % 4) else [STONE]

    events = history(lists).events
    assert events.filter(year=1730)["reason"].to_list() == ["the rise comes later"]


def test_tests_that_could_never_pass_are_not_counted():
    assert factor([0.001] * 10, 0.05) == 10
    assert factor([0.001] * 3 + [0.02] * 20, 0.05) == 3
    assert factor([], 0.05) == 1


def test_a_sense_is_also_tested_with_terms_like_its_own():
    def lists(year, number):
        late = [MUSIC] if (year, number) == (1750, 1) else [["rock", "opera"]]
        return late if year >= 1750 and number % 2 else [STONE]

    words = {"jazz": [1, 0.0], "pop": [1, 0.1], "opera": [1, 0.2], "sand": [0.0, 1], "clay": [0.1, 1]}
    vectors = TermVectors.from_table(
        pl.DataFrame({"word": list(words), "vector": np.array(list(words.values())).tolist()})
    )
    assert not history(lists).events["company"].any()
    assert history(lists, vectors=vectors).events.filter("company")["terms"].to_list() == [
        ["opera", "jazz", "pop"]
    ]


def test_a_sense_that_was_common_before_is_not_new():
    def lists(year, number):
        return [MUSIC] if year >= 1750 else [["rock", "jazz"]] if number < 5 else [STONE]

    assert history(lists).events.filter(kind="novel_unrelated")["reason"].to_list() == [
        "the terms are common before it too"
    ]
