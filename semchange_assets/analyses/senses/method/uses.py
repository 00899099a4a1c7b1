"""Which unit each of a word's lists belongs to."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from semchange_assets.analyses.senses.method.listings import Listings
from semchange_assets.analyses.senses.method.units import Unit

LEAST_FIT = 0.2  # one term of a cluster of 25


def assign_lists(
    word: str, units: Sequence[Unit], listings: Listings, slice_years: int
) -> Iterator[tuple[int, int, bool]]:
    """A list, its unit's number from 0, and whether by a cluster of its own slice. Some lists fit no unit.

    A list goes to a cluster of its own slice if it shares terms with one. Otherwise it goes to the unit of
    any period that it fits best, so a sense has uses before it is first clustered.
    """
    origin = units[0].clusters[0].slice_start
    own_slice: dict[tuple[int, str], list[tuple[int, float]]] = defaultdict(list)
    any_slice: dict[str, list[tuple[int, float]]] = defaultdict(list)
    for number, unit in enumerate(units):
        counts: Counter[str] = Counter()
        for cluster in unit.clusters:
            counts.update(cluster.terms)
            for term in cluster.terms.intersection(listings.by_term):
                period = (cluster.slice_start - origin) // slice_years
                own_slice[period, term].append((number, 1 / math.sqrt(len(cluster.terms) - 1)))
        del counts[word]
        length = math.hypot(*counts.values())
        for term in counts.keys() & listings.by_term.keys():
            any_slice[term].append((number, counts[term] / length))

    def best(offers: list[Sequence[tuple[int, float]]], least: float) -> int | None:
        fits: dict[int, float] = defaultdict(float)
        for offer in offers:
            for number, weight in offer:
                fits[number] += weight
        fittest = max(fits, key=lambda each: (fits[each], -each), default=None)
        return fittest if fittest is not None and fits[fittest] >= least else None

    for place, (year, terms) in enumerate(zip(listings.years.tolist(), listings.companions, strict=True)):
        if (
            found := best([own_slice.get(((year - origin) // slice_years, term), ()) for term in terms], 0)
        ) is not None:
            yield place, found, True
        elif (found := best([any_slice.get(term, ()) for term in terms], LEAST_FIT)) is not None:
            yield place, found, False
