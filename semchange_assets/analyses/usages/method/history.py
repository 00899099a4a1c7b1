"""Words' senses, shares, events and verdicts, from their embedded usages."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from semchange_assets.analyses.usages.method.change import measure_change
from semchange_assets.analyses.usages.method.events import Halves, find_events
from semchange_assets.analyses.usages.method.induction import (
    find_families,
    find_groups,
    join_groups,
    on_main_axes,
    refit,
    silhouette,
    without_forms,
)
from semchange_assets.analyses.usages.method.naming import Name, match_names, merged
from semchange_assets.analyses.usages.method.ordinary import Ordinary, vectors_of
from semchange_assets.vectors.geometry import unit
from semchange_assets.vectors.ordinary import centres_of, numbered

COMPANY_WEIGHT, ROOM = 0.5, 0.4


class History(NamedTuple):
    change: dict[str, Any]  # columns of `usage_change`
    uses: pl.DataFrame  # the usages, with `sense`, `name` and `typicality`
    events: list[dict[str, Any]]


class Induced(NamedTuple):
    labels: np.ndarray  # from 0
    groups: np.ndarray  # found without the dates
    families: np.ndarray  # by group
    vectors: np.ndarray  # without style and form
    variety: float


def induce_senses(
    usages: pl.DataFrame, ordinary: Ordinary, most: int, company: np.ndarray | None = None
) -> Induced:
    """`company` is a second view of each use, by the corpus's own vectors, which know no later English."""
    styleless = ordinary.without_style(usages)
    vectors, periods = without_forms(styleless, usages), numbered(usages["bin"])
    both = (
        vectors if company is None else np.hstack([vectors, COMPANY_WEIGHT * without_forms(company, usages)])
    )
    family_distance, variety = ordinary.scales(styleless)
    points = on_main_axes(both)
    # Some room is left, or rare families would crowd out a new sense within the main one.
    families = refit(points, find_families(unit(vectors), family_distance, most - int(most * ROOM)))
    groups = families * len(usages)
    for family in range(families.max() + 1):
        groups[families == family] += find_groups(both[families == family])
    groups = numbered(groups)
    family_of = families[np.unique(groups, return_index=True)[1]]
    joined = join_groups(vectors, groups, family_of, periods, variety, most)[groups]
    return Induced(refit(points, joined, periods), groups, family_of, vectors, variety)


def trace_word(
    usages: pl.DataFrame,
    ordinary: Ordinary,
    company: np.ndarray | None = None,
    named: Sequence[tuple[Name, np.ndarray]] = (),
    *,
    change_bin: str | None = None,
    max_senses: int = 8,
    permutations: int = 999,
    seed: int = 1,
) -> History:
    """`usages` has `bin`, `year`, `last_year`, `author_id`, `genre`, `target`, `pos` and `vector`."""
    with threadpool_limits(1):
        labels, groups, families, vectors, variety = induce_senses(usages, ordinary, max_senses, company)
        numbers, names = merged(labels, match_names(vectors_of(usages), labels, named))
        uses = usages.drop("vector").with_columns(
            group=labels + 1,
            typicality=_typicality(vectors_of(usages), labels),
            sense=numbers[labels] + 1,
            name=pl.Series([names.get(each) for each in numbers[labels]], dtype=pl.String),
        )
        styleless = ordinary.without_style(usages)
        change = {"silhouette": silhouette(styleless, numbers[labels])}
        if change_bin:
            change |= measure_change(usages, styleless, change_bin)
            change["ordinary_shift"] = ordinary.shift(change_bin)
        halves = Halves.of(uses, vectors, groups, families, variety, seed)
        return History(change, uses, list(find_events(uses, vectors, halves, ordinary, permutations, seed)))


def _typicality(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    cosines, rows = vectors @ unit(centres_of(vectors, labels)).T, np.arange(len(labels))
    own, cosines[rows, labels] = cosines[rows, labels], 0
    return own - cosines.max(axis=1)
