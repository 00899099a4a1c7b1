from collections import Counter
from itertools import combinations

import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from semchange_assets.analyses.senses.method.coordination import LISTS_SCHEMA
from semchange_assets.analyses.senses.method.graph import EDGES_SCHEMA, REACH, count_edges


def frame_of(lists):
    rows = [
        (str(year), number, 100 * number, 100 * number + place, term, year)
        for number, (year, terms) in enumerate(lists)
        for place, term in enumerate(terms)
    ]
    return pl.DataFrame(rows, schema={**LISTS_SCHEMA, "year": pl.Int32}, orient="row")


@given(st.lists(st.tuples(st.integers(1700, 1702), st.text("abcdefghijklmnoé", max_size=40)), max_size=6))
def test_edges_equal_a_count_of_pairs(lists):
    expected = Counter(
        (year, str(year), *sorted([one, other]))
        for year, terms in lists
        for (i, one), (j, other) in combinations(enumerate(dict.fromkeys(terms)), 2)
        if j - i <= REACH
    )
    edges = count_edges(frame_of(lists).reverse())
    assert edges.rows() == sorted((*edge, count) for edge, count in expected.items())
    assert edges.schema == EDGES_SCHEMA


def test_an_inventory_gives_edges_in_proportion_to_its_length():
    assert len(count_edges(frame_of([(1700, [f"t{n}" for n in range(2000)])]))) < 2000 * REACH
