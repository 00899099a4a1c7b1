"""Group a word's related units into paths, each of which stands for one concept."""

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from semchange_assets.project.errors import SettingsError

PATHS_SCHEMA = pl.Schema({"word": pl.String, "path_id": pl.String, "unit_id": pl.String})

# Bounds the memory of the join that finds shared terms.
_WORDS_PER_BATCH = 2000


def build_paths(units: pl.DataFrame, *, similarity: float = 0.3) -> pl.DataFrame:
    """One row per unit, with its path: `rock:p1` is the path of rock that begins first.

    Two units are related when the cosine of their representatives (shared terms over the geometric mean of
    their sizes, the word itself not counted) is at least `similarity`. A path is a chain of related units.
    The measure that merges units would not do here: one large unit contains most small ones, and would
    chain all the senses of a word together.
    """
    if not 0 < similarity <= 1:
        raise SettingsError(f"The similarity of paths must be above 0 and at most 1, not {similarity}.")
    if units.is_empty():
        return pl.DataFrame(schema=PATHS_SCHEMA)
    units = units.sort("word", "first_year", pl.col("unit_id").str.len_bytes(), "unit_id").with_row_index(
        "unit"
    )
    batches = units.with_columns(batch=pl.col("word").rle_id() // _WORDS_PER_BATCH).partition_by("batch")
    related = pl.concat(_related_pairs(batch, similarity) for batch in batches)
    graph = sparse.csr_array(
        (np.ones(len(related), bool), (related["unit"].to_numpy(), related["unit_right"].to_numpy())),
        shape=(len(units), len(units)),
    )
    return (
        units.with_columns(component=connected_components(graph, directed=False)[1])
        .with_columns(first_unit=pl.col("unit").min().over("component"))
        .with_columns(path_id=pl.format("{}:p{}", "word", pl.col("first_unit").rank("dense").over("word")))
        .sort("first_unit", "unit")
        .select(PATHS_SCHEMA.names())
    )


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
