"""From lists of nouns to senses and their history."""

from typing import Annotated

import pandera.polars as pa
import polars as pl

from semchange_assets.warehouse.table import Table, column
from semchange_assets.warehouse.tables.common import NOT_EMPTY, bin_column, doc_column


class Coordinations(Table):
    """A term in a list, such as *sand* in *rock, sand and gravel*."""

    doc_id: str = doc_column()
    bin: str = bin_column()
    sentence: pl.Int32 = column("The sentence, as in `tagged_tokens`.", ge=0)
    list_start: pl.Int32 = column("The position of the list's first term, which identifies the list.", ge=0)
    position: pl.Int32 = column("The position of the term's head.", ge=0)
    term: str = column("A noun's lemma, or a noun phrase of two words.", **NOT_EMPTY)


class SenseClusters(Table):
    """A term in a cluster: one sense, as one time slice shows it."""

    cluster_id: str = column("The slice's first year and the cluster's number.")
    slice_start: pl.Int32 = column("The slice's first year.")
    slice_end: pl.Int32 = column("The slice's last year, or the latest text's if that is earlier.")
    term: str = column("The term.", **NOT_EMPTY)
    core: bool = column("False for a neighbour of the cluster, which may belong to several.")

    class Config:
        unique = ["cluster_id", "term"]  # noqa: RUF012


class SenseUnits(Table):
    """A unit: one sense of a word, followed across time slices."""

    word: str = column("The word.")
    unit_id: str = column("The word and the unit's number.", unique=True)
    first_year: pl.Int32 = column("The first year of its first slice.")
    last_year: pl.Int32 = column("The last year of its last slice.")
    representative: Annotated[pl.List, pl.String()] = column("The terms in more than half of its clusters.")
    n_clusters: pl.Int32 = column("Its clusters.", ge=1)

    @pa.dataframe_check
    @classmethod
    def years_are_in_order(cls, data: pa.PolarsData) -> pl.LazyFrame:
        return data.lazyframe.select(pl.col("first_year") <= pl.col("last_year"))


class SenseUnitClusters(Table):
    """A cluster in a unit."""

    word: str = column("The word.")
    unit_id: str = column("The unit, as in `sense_units`.")
    cluster_id: str = column("The cluster, as in `sense_clusters`.")

    class Config:
        unique = ["word", "cluster_id"]  # noqa: RUF012


class SensePaths(Table):
    """A unit in a path. A path groups a word's related senses."""

    word: str = column("The word.")
    path_id: str = column("The word and the path's number.")
    unit_id: str = column("The unit, as in `sense_units`.", unique=True)
