from collections import Counter
from itertools import combinations
from unittest.mock import patch

import networkx as nx
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from semchange_assets.analyses.senses.method.curvature import (
    CLUSTERS_SCHEMA,
    cluster_slices,
    default_slice_years,
)
from semchange_assets.analyses.senses.method.graph import EDGES_SCHEMA
from semchange_assets.project.errors import SettingsError


def frame_of(edges):
    rows = [(year, "d", *sorted(pair), count) for year, pair, count in edges]
    return pl.DataFrame(rows, schema=EDGES_SCHEMA, orient="row")


def networkx_clusters(edges, slice_start, curvature, min_edge_count):
    counts = Counter()
    for year, pair, count in edges:
        if slice_start <= year < slice_start + 10:
            counts[pair] += count
    graph = nx.Graph(pair for pair, count in counts.items() if count >= min_edge_count)
    core = {term for term, coefficient in nx.clustering(graph).items() if coefficient >= curvature}
    blocks = [block for block in nx.biconnected_components(graph.subgraph(core)) if len(block) > 2]
    core -= {term for one, other in combinations(blocks, 2) for term in one & other}
    return [
        (f"{slice_start}:{number}", slice_start, term, term in component)
        for number, component in enumerate(sorted(nx.connected_components(graph.subgraph(core)), key=min), 1)
        for term in sorted(component | nx.node_boundary(graph, component))
    ]


LISTS = st.lists(
    st.tuples(
        st.integers(1703, 1722),
        st.sets(st.sampled_from("abcdefghijklmnopqrst"), min_size=2, max_size=4),
        st.integers(1, 2),
    ),
    min_size=8,
    max_size=30,
)


@given(LISTS, st.sampled_from([0.1, 0.3, 1 / 3, 0.5, 1.0]), st.integers(1, 3))
def test_clusters_equal_those_of_networkx(lists, curvature, min_edge_count):
    edges = [(year, pair, count) for year, terms, count in lists for pair in combinations(sorted(terms), 2)]
    with patch("semchange_assets.analyses.senses.method.curvature._ROWS_PER_PRODUCT", 7):
        clusters = cluster_slices(
            frame_of(edges), start=1703, slice_years=10, curvature=curvature, min_edge_count=min_edge_count
        )
    assert clusters.rows() == [
        row for start in (1703, 1713) for row in networkx_clusters(edges, start, curvature, min_edge_count)
    ]
    assert clusters.schema == CLUSTERS_SCHEMA


def test_an_ambiguous_word_is_given_back_to_each_sense():
    lists = [("rock", "jazz", "pop"), ("rock", "sand", "clay"), ("rock", "paper", "scissors")]
    edges = frame_of((1990, pair, 1) for terms in lists for pair in combinations(terms, 2))
    rock = cluster_slices(edges, start=1900, slice_years=25).filter(term="rock")
    assert rock.rows() == [(f"1975:{number}", 1975, "rock", False) for number in (1, 2, 3)]


def test_a_word_that_joins_two_long_lists_has_two_senses():
    lists = [("crane", *"abcde"), ("crane", *"vwxyz")]
    edges = frame_of((1990, pair, 1) for terms in lists for pair in combinations(terms, 2))
    clusters = cluster_slices(edges, start=1900, slice_years=25).group_by("cluster_id").agg("term")
    assert sorted(map(set, clusters["term"]), key=min) == list(map(set, lists))


@pytest.mark.parametrize("edges", [[], [(1700, "ab", 1)]])
def test_no_triangles_give_a_typed_empty_frame(edges):
    clusters = cluster_slices(frame_of(edges), start=1700, slice_years=10)
    assert clusters.is_empty()
    assert clusters.schema == CLUSTERS_SCHEMA


@pytest.mark.parametrize("wrong", [{"slice_years": 0}, {"curvature": 0}, {"curvature": 1.5}])
def test_impossible_settings_are_refused(wrong):
    with pytest.raises(SettingsError):
        cluster_slices(frame_of([]), **{"start": 1700, "slice_years": 10, **wrong})


@pytest.mark.parametrize(
    ("words", "years", "width"),
    [(88_000_000, 400, 10), (7_000_000_000, 200, 1), (2_000_000, 236, 25), (1000, 5, 1), (0, 0, 1)],
)
def test_the_default_slice_follows_the_amount_of_text(words, years, width):
    assert default_slice_years(words, years) == width
