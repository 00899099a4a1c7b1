"""Group a word's related units into paths, each of which stands for one concept."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from semchange_assets.analyses.senses.method.term_vectors import TermVectors
from semchange_assets.project.errors import SettingsError
from semchange_assets.vectors.geometry import unit

PATHS_SCHEMA = pl.Schema({"word": pl.String, "path_id": pl.String, "unit_id": pl.String})

# Bounds the memory of the join that finds shared terms.
_WORDS_PER_BATCH = 2000


def build_paths(
    units: pl.DataFrame,
    *,
    similarity: float = 0.3,
    vectors: TermVectors | None = None,
    vector_similarity: float = 0.6,
) -> pl.DataFrame:
    """One row per unit, with its path: `rock:p1` is the path of rock that begins first.

    Two units are related when the cosine of their representatives (shared terms over the geometric mean of
    their sizes, the word itself not counted) is at least `similarity`. A path is a chain of related units.
    The measure that merges units would not do here: one large unit contains most small ones, and would
    chain all the senses of a word together.

    With `vectors`, a path then joins the earlier one whose terms' centre is nearest to its own, if their
    cosine is at least `vector_similarity`. A path that has joined another draws in no more, so nothing
    chains.
    """
    if not 0 < similarity <= 1:
        raise SettingsError(f"The similarity of paths must be above 0 and at most 1, not {similarity}.")
    if units.is_empty():
        return pl.DataFrame(schema=PATHS_SCHEMA)
    units = units.sort("word", "first_year", pl.col("unit_id").str.len_bytes(), "unit_id").with_row_index(
        "unit"
    )
    related = pl.concat(_related_pairs(batch, similarity) for batch in _batches(units))
    graph = sparse.csr_array(
        (np.ones(len(related), bool), (related["unit"].to_numpy(), related["unit_right"].to_numpy())),
        shape=(len(units), len(units)),
    )
    units = units.with_columns(component=connected_components(graph, directed=False)[1]).with_columns(
        first_unit=pl.col("unit").min().over("component")
    )
    if vectors:
        joined = dict(pair for batch in _batches(units) for pair in _joins(batch, vectors, vector_similarity))
        units = units.with_columns(pl.col("first_unit").replace(joined))
    return (
        units.with_columns(
            path_id=pl.format("{}:p{}", "word", pl.col("first_unit").rank("dense").over("word"))
        )
        .sort("first_unit", "unit")
        .select(PATHS_SCHEMA.names())
    )


def _batches(units: pl.DataFrame) -> list[pl.DataFrame]:
    return units.with_columns(batch=pl.col("word").rle_id() // _WORDS_PER_BATCH).partition_by("batch")


def _joins(units: pl.DataFrame, vectors: TermVectors, similarity: float) -> Iterator[tuple[int, int]]:
    """Pairs of a path and the earlier one that it joins, each named by its first unit."""
    terms = (
        units.select("word", "first_unit", term="representative")
        .explode("term")
        .filter(pl.col("term") != pl.col("word"))
        .with_columns(head=pl.col("term").str.extract(r"(\S+)$"))
        .join(vectors.words.to_frame("head").with_row_index("row"), on="head")
        .filter(pl.col("first_unit").n_unique().over("word") > 1)
    )
    paths = terms.select("word", "first_unit").unique().sort("first_unit")
    names = paths["first_unit"].to_numpy()
    members = sparse.csr_array(
        (
            np.ones(len(terms), np.float32),
            (names.searchsorted(terms["first_unit"].to_numpy()), terms["row"].to_numpy()),
        ),
        shape=(len(names), len(vectors.words)),
    )
    centres, start = unit(members @ vectors.matrix), 0
    for count in paths.group_by("word", maintain_order=True).len()["len"]:
        own = centres[start : start + count]
        cosines, leaders = own @ own.T, [0]
        for path in range(1, count):
            nearest = leaders[cosines[path, leaders].argmax()]
            if cosines[path, nearest] >= similarity:
                yield int(names[start + path]), int(names[start + nearest])
            else:
                leaders.append(path)
        start += count


def _related_pairs(units: pl.DataFrame, similarity: float) -> pl.DataFrame:
    terms = (
        units.filter(pl.col("word").is_duplicated())
        .select("word", "unit", term="representative")
        .explode("term")
        .filter(pl.col("term") != pl.col("word"))
        .with_columns(size=pl.len().over("unit").cast(pl.Float64))
    )
    return (
        terms.join(terms, on=["word", "term"])
        .filter(pl.col("unit") < pl.col("unit_right"))
        .group_by("unit", "unit_right", "size", "size_right")
        .len("shared")
        .filter(pl.col("shared") / (pl.col("size") * pl.col("size_right")).sqrt() >= similarity)
        .select("unit", "unit_right")
    )
