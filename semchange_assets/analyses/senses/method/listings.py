"""A word's uses in lists: who listed it, when, and with what."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from semchange_assets.analyses.senses.method.graph import REACH
from semchange_assets.inference.authors import AUTHOR_ID

_LIST = ["doc_id", "list_start"]
YEARS_OF_A_DATE = pl.col("last_year") - pl.col("year") + 1


def datable(texts: pl.DataFrame, slice_years: int) -> pl.DataFrame:
    """A text whose date spans more than a slice would date its senses to the first."""
    return texts.filter(YEARS_OF_A_DATE.le(slice_years))


def find_listings(lists: pl.LazyFrame, texts: pl.DataFrame, words: Collection[str]) -> pl.DataFrame:
    """A row for each list of each word, by word and year, with the `companions` that the graph joins it to.

    `texts` has the `doc_id`, `year`, `bin`, `author`, `genre` and `corpus` of the texts that count.
    """
    is_wanted = pl.col("term").is_in(list(words))
    terms = (
        lists.select(*_LIST, "position", "term")
        .join(lists.filter(is_wanted).select(_LIST), on=_LIST, how="semi")
        .collect(engine="streaming")
        .sort(*_LIST, "position")
        .unique([*_LIST, "term"], keep="first", maintain_order=True)
        .with_columns(list=pl.struct(_LIST).rle_id())
    )
    nearby = (
        pl.when(pl.col("list").shift(distance) == pl.col("list")).then(pl.col("term").shift(distance))
        for distance in range(-REACH, REACH + 1)
        if distance
    )
    described = texts.select(
        "doc_id",
        "year",
        "bin",
        author_id=AUTHOR_ID.rank("dense"),
        genre=pl.col("genre").rank("dense").fill_null(0),
        corpus=pl.col("corpus").rank("dense"),
    )
    return (
        terms.with_columns(**{f"near{place}": term for place, term in enumerate(nearby)})
        .filter(is_wanted)
        .select("doc_id", "position", word="term", companions=pl.concat_list("^near.*$").list.drop_nulls())
        .join(described, on="doc_id")
        .sort("word", "year", "doc_id", "position")
    )


@dataclass(frozen=True)
class Listings:
    """One word's rows of `find_listings`. A list is named by its place here."""

    first_row: int
    companions: Sequence[Sequence[str]]
    years: np.ndarray
    author_ids: np.ndarray  # an author, or the anonymous texts of a few years
    genres: np.ndarray  # 0 if unknown
    corpora: np.ndarray

    @cached_property
    def by_term(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for place, terms in enumerate(self.companions):
            for term in terms:
                places[term].append(place)
        return dict(places)

    def holding(self, terms: frozenset[str]) -> set[int]:
        return {place for term in terms.intersection(self.by_term) for place in self.by_term[term]}


def by_word(listings: pl.DataFrame) -> Iterator[tuple[str, Listings]]:
    columns = [listings[name].cast(pl.Int64).to_numpy() for name in ("year", "author_id", "genre", "corpus")]
    start = 0
    for word, count in listings.group_by("word", maintain_order=True).len().iter_rows():
        rows = slice(start, start + count)
        yield word, Listings(start, listings["companions"][rows].to_list(), *(each[rows] for each in columns))
        start += count
