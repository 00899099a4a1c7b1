import math
from itertools import combinations

import networkx as nx
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from semchange_assets.analyses.senses.method.curvature import CLUSTERS_SCHEMA
from semchange_assets.analyses.senses.method.paths import PATHS_SCHEMA, build_paths
from semchange_assets.analyses.senses.method.units import MEMBERS_SCHEMA, UNITS_SCHEMA, build_units
from semchange_assets.project.errors import SettingsError

# The worked example of Tahmasebi & Risse (2017), section 3.
TAPE = [
    (1960, {"stereo", "cassette", "tape", "record", "radio"}),
    (1970, {"pin", "thread", "tape", "silk", "chair", "cotton"}),
    (1970, {"video", "cassette", "tape", "record"}),
    (1980, {"tape", "sparkplug cable", "wire", "clip"}),
    (1980, {"television", "record", "tape", "video", "book", "film", "magazine", "video industry"}),
]
CLUSTERS = st.lists(
    st.tuples(st.sampled_from(range(1700, 1760, 10)), st.sets(st.sampled_from("abcdefghi"), min_size=3)),
    min_size=5,
    max_size=16,
)


def frame_of(clusters):
    rows = [
        (f"u{n}", year, term, True) for n, (year, terms) in enumerate(clusters, 1) for term in sorted(terms)
    ]
    return pl.DataFrame(rows, schema=CLUSTERS_SCHEMA, orient="row")


def test_tape_has_the_units_of_the_paper():
    units, members = build_units(frame_of(TAPE), words=["tape"], slice_years=10)
    assert members.select("unit_id", "cluster_id").rows() == [
        ("tape:1", "u1"),
        ("tape:1", "u3"),
        ("tape:1", "u5"),
        ("tape:2", "u2"),
        ("tape:3", "u4"),
    ]
    assert units.row(0) == ("tape", "tape:1", 1960, 1989, ["cassette", "record", "tape", "video"], 3)


def test_tape_has_the_representative_of_the_paper_after_two_slices():
    units, _ = build_units(frame_of(TAPE[:3]), words=["tape"], slice_years=10)
    assert units["representative"][0].to_list() == ["cassette", "record", "tape"]


def test_tape_has_three_paths():
    units, _ = build_units(frame_of(TAPE), words=["tape"], slice_years=10)
    assert build_paths(units).rows() == [("tape", f"tape:p{n}", f"tape:{n}") for n in (1, 2, 3)]


def test_a_sprawling_unit_does_not_chain_two_senses_into_one_path():
    stone, music = {"rock", "sand", "clay"}, {"rock", "jazz", "pop"}
    sprawl = stone | music | {f"t{n}" for n in range(60)}
    clusters = [(1900, terms) for terms in (stone, music, sprawl, {"rock", "sand", "gravel"})]
    units, _ = build_units(frame_of(clusters), words=["rock"], slice_years=10)
    assert dict(build_paths(units).select("unit_id", "path_id").rows()) == {
        "rock:1": "rock:p1",
        "rock:4": "rock:p1",
        "rock:2": "rock:p2",
        "rock:3": "rock:p3",
    }


def slow_units(word, clusters, similarity):
    def representative(unit):
        sets = [clusters[c][1] for c in unit]
        return {term for term in set().union(*sets) if sum(term in s for s in sets) > len(sets) / 2}

    units = []
    for year in sorted({year for year, _ in clusters}):
        arrivals = [c for c, (when, terms) in enumerate(clusters) if when == year and word in terms]
        pairs = []
        for u, unit in enumerate(units):
            for c in arrivals:
                old, new = representative(unit) - {word}, clusters[c][1] - {word}
                shared = len(old & new)
                pairs.append((-shared / min(len(old), len(new)), -shared, len(old) + len(new), u, c))
        while pairs and -min(pairs)[0] >= similarity:
            *_, u, c = min(pairs)
            units[u].append(c)
            arrivals.remove(c)
            pairs = [pair for pair in pairs if pair[3] != u and pair[4] != c]
        units += [[c] for c in arrivals]
    return [(f"{word}:{n}", unit, sorted(representative(unit))) for n, unit in enumerate(units, 1)]


@given(CLUSTERS, st.sampled_from([0.2, 0.5, 1.0]))
def test_units_equal_the_rule_applied_directly(clusters, similarity):
    units, members = build_units(
        frame_of(clusters).reverse(), words=None, slice_years=10, similarity=similarity
    )
    expected = [(word, *unit) for word in "abcdefghi" for unit in slow_units(word, clusters, similarity)]
    assert units.rows() == [
        (word, unit_id, clusters[unit[0]][0], clusters[unit[-1]][0] + 9, terms, len(unit))
        for word, unit_id, unit, terms in expected
    ]
    assert members.rows() == [
        (word, unit_id, f"u{c + 1}") for word, unit_id, unit, _ in expected for c in unit
    ]


@given(CLUSTERS, st.sampled_from([0.3, 0.5, 0.8]))
def test_paths_equal_the_components_of_related_units(clusters, similarity):
    units, _ = build_units(frame_of(clusters), words=None, slice_years=10)
    graph = nx.empty_graph(units["unit_id"].to_list())
    for one, other in combinations(units.rows(named=True), 2):
        a, b = (set(unit["representative"]) - {unit["word"]} for unit in (one, other))
        if one["word"] == other["word"] and len(a & b) / math.sqrt(len(a) * len(b)) >= similarity:
            graph.add_edge(one["unit_id"], other["unit_id"])
    paths = build_paths(units, similarity=similarity)
    found = paths.group_by("path_id").agg("unit_id")["unit_id"].to_list()
    assert sorted(map(sorted, found)) == sorted(map(sorted, nx.connected_components(graph)))
    assert build_paths(units.reverse(), similarity=similarity).equals(paths)


@pytest.mark.parametrize(("clusters", "words"), [([], None), (TAPE, []), (TAPE, ["rock"])])
def test_words_without_clusters_give_typed_empty_frames(clusters, words):
    units, members = build_units(frame_of(clusters), words=words, slice_years=10)
    frames = [units, members, build_paths(units)]
    assert all(frame.is_empty() for frame in frames)
    assert [frame.schema for frame in frames] == [UNITS_SCHEMA, MEMBERS_SCHEMA, PATHS_SCHEMA]


def test_a_word_with_one_unit_has_one_path():
    units, _ = build_units(frame_of(TAPE), words=["silk", "silk"], slice_years=10)
    assert build_paths(units).rows() == [("silk", "silk:p1", "silk:1")]


@pytest.mark.parametrize("similarity", [0, 1.5])
def test_impossible_similarities_are_refused(similarity):
    with pytest.raises(SettingsError):
        build_units(frame_of(TAPE), words=None, slice_years=10, similarity=similarity)
    with pytest.raises(SettingsError):
        build_paths(pl.DataFrame(schema=UNITS_SCHEMA), similarity=similarity)
