"""The events that a word's units and paths suggest. `confirmation` says which of them to believe."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from semchange_assets.analyses.senses.method.units import Unit

RISES = ("novel_unrelated", "novel_related", "broadening", "merge")
FALLS = ("lost", "narrowing", "split")
# A cluster this many times larger or smaller than the representative broadens or narrows its unit.
GROWTH = 1.5


@dataclass(frozen=True, slots=True)
class Event:
    """A claim that a word is listed with `terms` more, or less, after some years than before them."""

    unit_id: str
    path_id: str
    kind: str
    year: int
    terms: frozenset[str]
    seen_in: tuple[int, int]  # the years whose clusters chose the terms, and so cannot test them
    partners: frozenset[str] = frozenset()  # for a split or merge: a list must hold one of these too

    @property
    def is_whole_sense(self) -> bool:
        return self.kind in ("novel_unrelated", "novel_related", "lost")

    @property
    def rises(self) -> bool:
        return self.kind in RISES


def propose_events(
    word: str, units: Sequence[Unit], paths: Mapping[str, str], *, slice_years: int, last_slice: int
) -> list[Event]:
    """In order of time. `paths` gives each unit's path, and `last_slice` is the corpus's."""
    events: list[Event] = []
    begun: set[str] = set()
    for number, unit in enumerate(units, start=1):
        unit_id = f"{word}:{number}"
        path_id = paths[unit_id]
        if unit.clusters[0].slice_start == units[0].clusters[0].slice_start:
            origin = "existing"
        else:
            origin = "novel_related" if path_id in begun else "novel_unrelated"
        begun.add(path_id)
        event = partial(Event, unit_id, path_id)
        events += _unit_events(event, frozenset([word]), unit, origin, slice_years)
        last = unit.clusters[-1]
        # One cluster is too little to have been a sense, and so to be lost.
        if len(unit.clusters) > 1 and last.slice_start < last_slice:
            after = last.slice_start + slice_years
            events.append(event("lost", after, last.terms - {word}, (last.slice_start, after - 1)))
    return sorted(events, key=lambda event: event.year)


def _unit_events(
    event: "partial[Event]", word: frozenset[str], unit: Unit, origin: str, slice_years: int
) -> Iterator[Event]:
    known = set(word)
    for number, (cluster, (met, rival)) in enumerate(zip(unit.clusters, unit.arrivals, strict=True)):
        year, end = cluster.slice_start, cluster.slice_start + slice_years - 1
        terms = cluster.terms - word
        if number == 0:
            own, other = frozenset[str](), frozenset[str]()
            if rival and rival.taken_by:
                own = rival.representative & (terms - rival.taken_by.terms)
                other = rival.representative & (rival.taken_by.terms - cluster.terms)
            if rival and own and other:
                yield event("split", year, own, (rival.last_slice, end), other)
            else:
                yield event(origin, year, terms, (year, end))
        else:
            if rival and not rival.taken_by:
                own, other = terms & (met - rival.representative), terms & (rival.representative - met)
                if own and other:
                    yield event("merge", year, own, (year, end), other)
            if len(terms) >= GROWTH * len(met - word) and terms - known:
                yield event("broadening", year, terms - known, (year, end))
            elif len(met - word) >= GROWTH * len(terms):
                yield event(
                    "narrowing", year, met - cluster.terms, (unit.clusters[number - 1].slice_start, end)
                )
        known |= terms
