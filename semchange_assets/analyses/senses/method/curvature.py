"""Curvature clustering (Dorow et al. 2005) of the graph of each time slice.

A term's curvature is its clustering coefficient: the share of the pairs of its neighbours that are
themselves joined. An ambiguous word has a low one, so the graph falls apart into senses without it.
"""

import math

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from semchange_assets.project.errors import SettingsError

CLUSTERS_SCHEMA = pl.Schema(
    {"cluster_id": pl.String, "slice_start": pl.Int32, "term": pl.String, "core": pl.Boolean}
)

_ROUND_WIDTHS = (1, 2, 5, 10, 20, 25, 50)
# Much more text than this in one slice fuses the clusters into a few of hundreds of terms.
_WORDS_PER_SLICE = 2_200_000
# A small corpus still needs enough slices to have a history.
_FEWEST_SLICES = 8
# Bounds the memory of the sparse products that count triangles.
_ROWS_PER_PRODUCT = 4096


def default_slice_years(words: int, years: int) -> int:
    """The round width whose slices come nearest to 2.2 million words, leaving at least eight slices."""
    widths = [width for width in _ROUND_WIDTHS if width * _FEWEST_SLICES <= years]
    if not widths:
        return 1
    ideal = _WORDS_PER_SLICE * years / max(words, 1)
    return min(widths, key=lambda width: abs(math.log(width / ideal)))


def cluster_slices(
    edges: pl.DataFrame, *, start: int, slice_years: int, curvature: float = 0.3, min_edge_count: int = 1
) -> pl.DataFrame:
    """One row per term in a cluster, ordered by slice, cluster and term.

    The terms whose curvature is at least `curvature` are the core, less those that join two groups. Each
    connected part of the core, with its direct neighbours, is a cluster; they are numbered from 1 by their
    alphabetically first core term. `min_edge_count` applies to an edge's total in the slice.
    """
    if slice_years < 1:
        raise SettingsError(f"A slice must be at least 1 year wide, not {slice_years}.")
    if not 0 < curvature <= 1:
        raise SettingsError(f"The curvature must be above 0 and at most 1, not {curvature}.")
    if edges.is_empty():
        return pl.DataFrame(schema=CLUSTERS_SCHEMA)
    slices = edges.select(
        "first", "second", "count", slice_start=(pl.col("year") - start) // slice_years * slice_years + start
    ).partition_by("slice_start", as_dict=True)
    clusters = [pl.DataFrame(schema=CLUSTERS_SCHEMA)]
    for (slice_start,), rows in sorted(slices.items()):
        pairs = (
            rows.group_by("first", "second").agg(pl.sum("count")).filter(pl.col("count") >= min_edge_count)
        )
        if not pairs.is_empty():
            clusters.append(_cluster_slice(pairs, slice_start, curvature))
    return pl.concat(clusters)


def _cluster_slice(pairs: pl.DataFrame, slice_start: int, curvature: float) -> pl.DataFrame:
    ends = pl.concat([pairs["first"], pairs["second"]])
    terms = ends.unique().sort()
    nodes = ends.replace_strict(terms, np.arange(len(terms))).to_numpy()
    graph = sparse.csr_array(
        (np.ones(len(nodes), np.int32), (nodes, np.roll(nodes, len(pairs)))), shape=(len(terms), len(terms))
    )
    is_core = _clustering_coefficients(graph) >= curvature
    is_core[_joints(graph, np.flatnonzero(is_core))] = False
    core = np.flatnonzero(is_core)
    component = connected_components(graph[core][:, core], directed=False)[1]
    neighbours = graph[core].tocoo()
    members = pl.DataFrame(
        {
            "component": np.concatenate([component, component[neighbours.row]]),
            "node": np.concatenate([core, neighbours.col]),
        }
    )
    members = (
        members.unique()
        .with_columns(core=pl.lit(pl.Series(is_core)).gather("node"))
        .with_columns(number=pl.col("node").filter("core").min().over("component").rank("dense"))
        .sort("number", "node")
    )
    return members.select(
        cluster_id=pl.format(f"{slice_start}:{{}}", "number"),
        slice_start=pl.lit(slice_start, pl.Int32),
        term=terms.gather(members["node"]),
        core="core",
    )


def _joints(graph: sparse.csr_array, core: np.ndarray) -> np.ndarray:
    """Core terms that alone hold two groups together. Between two long lists, curvature is near 0.5."""
    import networkx as nx

    edges = sparse.triu(graph[core][:, core]).tocoo()
    blocks = nx.biconnected_components(nx.Graph(zip(edges.row.tolist(), edges.col.tolist(), strict=True)))
    groups = np.bincount([term for block in blocks if len(block) > 2 for term in block], minlength=len(core))
    return core[groups > 1]


def _clustering_coefficients(graph: sparse.csr_array) -> np.ndarray:
    degree = np.diff(graph.indptr).astype(np.int64)
    # With every edge pointing to its better connected end, the products never pair up a hub's neighbours.
    order = np.argsort(degree, kind="stable")
    upward = sparse.triu(graph[order][:, order], format="csr")
    downward = upward.T.tocsr()
    triangles = np.zeros(len(degree), np.int64)
    for first_row in range(0, len(degree), _ROWS_PER_PRODUCT):
        rows = slice(first_row, first_row + _ROWS_PER_PRODUCT)
        lowest_to_highest = (upward[rows] @ upward).multiply(upward[rows])
        middle_to_highest = (downward[rows] @ upward).multiply(upward[rows])
        triangles[order[rows]] += lowest_to_highest.sum(axis=1) + middle_to_highest.sum(axis=1)
        triangles[order] += lowest_to_highest.sum(axis=0)
    return 2 * triangles / np.maximum(degree * (degree - 1), 1)
