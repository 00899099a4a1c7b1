"""Merge a word's clusters, slice by slice, into units: senses that stay coherent over time."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby
from operator import attrgetter
from typing import NamedTuple

import polars as pl

from semchange_assets.project.errors import SettingsError

UNITS_SCHEMA = pl.Schema(
    {
        "word": pl.String(),
        "unit_id": pl.String(),
        "first_year": pl.Int32(),
        "last_year": pl.Int32(),
        "representative": pl.List(pl.String),
        "n_clusters": pl.Int32(),
    }
)
MEMBERS_SCHEMA = pl.Schema({"word": pl.String, "unit_id": pl.String, "cluster_id": pl.String})


@dataclass(frozen=True, slots=True)
class Cluster:
    cluster_id: str
    slice_start: int
    terms: frozenset[str]


class Rival(NamedTuple):
    """The most similar unit that a cluster could have joined, and did not."""

    representative: frozenset[str]
    last_slice: int
    taken_by: Cluster | None


class Arrival(NamedTuple):
    """How a cluster came to its unit."""

    met: frozenset[str]  # the representative until then; empty if the cluster founded the unit
    rival: Rival | None


@dataclass(slots=True)
class Unit:
    clusters: list[Cluster]
    representative: frozenset[str]
    arrivals: list[Arrival]
    term_counts: Counter[str] = field(default_factory=Counter)

    def absorb(self, cluster: Cluster) -> None:
        if not self.term_counts:  # Most units never grow, so counting waits until one does.
            self.term_counts.update(self.representative)
        self.term_counts.update(cluster.terms)
        self.clusters.append(cluster)
        counts, half = self.term_counts, len(self.clusters) // 2
        # A term that had no majority cannot gain one from a cluster that lacks it.
        self.representative = frozenset([t for t in self.representative | cluster.terms if counts[t] > half])


def build_units(
    clusters: pl.DataFrame, *, words: Sequence[str] | None, slice_years: int, similarity: float = 0.5
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The units of each word (of every term, if `words` is None), and the clusters that make them up.

    A cluster joins an earlier unit when the terms that it shares with the representative are at least
    `similarity` of the smaller of the two, the word itself not counted. The most similar pairs merge first,
    and a unit takes at most one cluster from a slice. The representative holds, alphabetically, the terms
    in more than half of the unit's clusters, and so the word too. Units are numbered as they appear.
    """
    if not 0 < similarity <= 1:
        raise SettingsError(f"The similarity of units must be above 0 and at most 1, not {similarity}.")
    unit_rows = []
    member_rows: list[tuple[str, str, str]] = []
    # A large cluster represents a unit of each of its terms, so each distinct set is converted only once.
    representatives: dict[frozenset[str], int] = {}
    for word, its_clusters in sorted(clusters_by_word(clusters, words).items()):
        for number, unit in enumerate(track(word, its_clusters, similarity), start=1):
            unit_id = f"{word}:{number}"
            first_year = unit.clusters[0].slice_start
            last_year = unit.clusters[-1].slice_start + slice_years - 1
            representative = representatives.setdefault(unit.representative, len(representatives))
            unit_rows.append((word, unit_id, first_year, last_year, representative, len(unit.clusters)))
            member_rows.extend((word, unit_id, cluster.cluster_id) for cluster in unit.clusters)
    units = pl.DataFrame(unit_rows, schema={**UNITS_SCHEMA, "representative": pl.UInt32}, orient="row")
    term_lists = pl.Series([sorted(terms) for terms in representatives], dtype=pl.List(pl.String))
    return (
        units.with_columns(representative=term_lists.gather(units["representative"])),
        pl.DataFrame(member_rows, schema=MEMBERS_SCHEMA, orient="row"),
    )


def clusters_by_word(clusters: pl.DataFrame, words: Sequence[str] | None) -> dict[str, list[Cluster]]:
    by_word: dict[str, list[Cluster]] = defaultdict(list)
    if clusters.is_empty():
        return by_word
    wanted = None if words is None else frozenset(words)
    in_order = (
        clusters.group_by("cluster_id", "slice_start")
        .agg("term")
        .sort("slice_start", pl.col("cluster_id").str.len_bytes(), "cluster_id")
    )
    for cluster_id, slice_start, terms in in_order.iter_rows():
        cluster = Cluster(cluster_id, slice_start, frozenset(terms))
        for word in cluster.terms if wanted is None else cluster.terms & wanted:
            by_word[word].append(cluster)
    return by_word


def track(word: str, clusters: list[Cluster], similarity: float) -> list[Unit]:
    """One word's units, from its clusters in order of time."""
    units: list[Unit] = []
    # Comparing a cluster only with units that share a term keeps the commonest words from being quadratic.
    units_with: dict[str, list[int]] = defaultdict(list)
    for slice_start, group in groupby(clusters, attrgetter("slice_start")):
        arrivals = list(group)
        matches, rivals = _match(units, arrivals, units_with, similarity) if units else ({}, {})
        for arrival, cluster in enumerate(arrivals):
            number = matches.get(arrival, len(units))
            before: frozenset[str] = frozenset([word])
            if arrival in matches:
                before = units[number].representative
                units[number].absorb(cluster)
                units[number].arrivals.append(Arrival(before, rivals.get(arrival)))
            else:
                units.append(Unit([cluster], cluster.terms, [Arrival(frozenset(), rivals.get(arrival))]))
            if slice_start != clusters[-1].slice_start:
                for term in before - units[number].representative:
                    units_with[term].remove(number)
                for term in units[number].representative - before:
                    units_with[term].append(number)
    return units


def _match(
    units: list[Unit], arrivals: list[Cluster], units_with: dict[str, list[int]], similarity: float
) -> tuple[dict[int, int], dict[int, Rival]]:
    """The unit that each arrival joins. Ties go to more shared terms, then fewer others, then age."""
    candidates = []
    for arrival, cluster in enumerate(arrivals):
        sharing = Counter(chain.from_iterable(filter(None, map(units_with.get, cluster.terms))))
        for number, shared in sharing.items():
            sizes = (len(cluster.terms) - 1, len(units[number].representative) - 1)
            overlap = shared / min(sizes)
            if overlap >= similarity:
                candidates.append((-overlap, -shared, sum(sizes), number, arrival))
    matches: dict[int, int] = {}
    taken: dict[int, Cluster] = {}
    passed_over: dict[int, int] = {}
    for *_, number, arrival in sorted(candidates):
        if arrival not in matches and number not in taken:
            matches[arrival], taken[number] = number, arrivals[arrival]
        else:
            passed_over.setdefault(arrival, number)
    return matches, {
        arrival: Rival(
            units[number].representative, units[number].clusters[-1].slice_start, taken.get(number)
        )
        for arrival, number in passed_over.items()
    }
