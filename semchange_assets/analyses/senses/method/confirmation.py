"""Testing a word's events on the authors who list it, outside the years that suggested them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from semchange_assets.analyses.senses.method.events import FALLS, Event
from semchange_assets.analyses.senses.method.listings import Listings
from semchange_assets.analyses.senses.method.term_vectors import TermVectors
from semchange_assets.inference.exact_tests import SAME_DATE, Tally, fisher, step_fit, tests_that_count
from semchange_assets.inference.significance import ALPHA

FEWEST_AUTHORS = 5  # on each side
LEAST_ODDS_RATIO, LEAST_SHARE_RATIO = 4, 3  # below either, a sense has only grown or shrunk
GOOD_DATE = 2


@dataclass(slots=True)
class Finding:
    event: Event
    evidence: list[int]  # the lists with the event's terms, on its side of the date or in its own years
    tally: Tally
    p_value: float | None = None
    least_p: float = 1  # that the tally's margins allow
    p_adjusted: float | None = None
    controls: dict[str, str] = field(default_factory=dict)
    misfit: float = 0  # how much better another date fits
    reason: str | None = None  # why it is not confirmed


def judge_events(
    events: Sequence[Event], listings: Listings, slice_years: int, vectors: TermVectors | None = None
) -> list[Finding]:
    """A cluster names few of a sense's terms. With `vectors`, a sense is also tested with those like them."""
    test = _Tester(listings)
    tries = [[test(event)] for event in events]
    if vectors and (
        whole := [own for own in tries if own[0].event.is_whole_sense and own[0].p_value is not None]
    ):
        for own, terms in zip(
            whole, vectors.widen([own[0].event.terms for own in whole], listings.by_term), strict=True
        ):
            if terms != own[0].event.terms:
                own.append(test(replace(own[0].event, terms=terms)))
    tested = [finding for own in tries for finding in own if finding.p_value is not None]
    factor = tests_that_count([finding.least_p for finding in tested], ALPHA)
    for finding in tested:
        finding.p_adjusted = min(1.0, (finding.p_value or 0) * factor)
        finding.reason = _objection(finding, listings, slice_years)
    findings = [next((each for each in own if not each.reason), own[0]) for own in tries]
    _keep_one_of_each(each for each in findings if each.event.rises)
    _keep_one_of_each(each for each in findings[::-1] if not each.event.rises)
    return findings


class _Tester:
    def __init__(self, listings: Listings) -> None:
        self.listings, self.years, self.author_ids = (
            listings,
            listings.years.tolist(),
            listings.author_ids.tolist(),
        )
        self.last_years = sorted(dict(zip(self.author_ids, self.years, strict=True)).values())
        self.first_years = sorted(dict(zip(self.author_ids[::-1], self.years[::-1], strict=True)).values())

    def __call__(self, event: Event) -> Finding:
        (start, end), places = event.seen_in, _places(event, self.listings)
        first = bisect_left(places, start, key=self.years.__getitem__)
        last = bisect_right(places, end, key=self.years.__getitem__)
        before = len({self.author_ids[at] for at in places[:first]}), bisect_left(self.first_years, start)
        after = (
            len({self.author_ids[at] for at in places[last:]}),
            len(self.last_years) - bisect_right(self.last_years, end),
        )
        if event.kind in FALLS:
            finding = Finding(event, places[:last], Tally(*before, *after))
        else:
            finding = Finding(event, places[first:], Tally(*after, *before))
        if event.kind == "existing":
            finding.reason = "it claims no change"
        elif min(before[1], after[1]) < FEWEST_AUTHORS:
            finding.reason = f"fewer than {FEWEST_AUTHORS} authors list the word before it, or after it"
        else:
            finding.p_value, finding.least_p = _fisher(finding.tally)
        return finding


@lru_cache(maxsize=1 << 16)  # most tallies are small, and recur
def _fisher(tally: Tally) -> tuple[float, float]:
    return fisher([tally])


def _keep_one_of_each(findings: Iterable[Finding]) -> None:
    """Of events on the same lists, a whole sense wins, then a well dated one, then the first given."""
    claimed: set[int] = set()
    passed = (finding for finding in findings if not finding.reason)
    for finding in sorted(passed, key=lambda each: (not each.event.is_whole_sense, each.misfit > GOOD_DATE)):
        if 2 * len(claimed.intersection(finding.evidence)) > len(finding.evidence):
            finding.reason = "it rests on the same lists as a confirmed event"
        else:
            claimed.update(finding.evidence)


def _places(event: Event, listings: Listings) -> list[int]:
    places = listings.holding(event.terms)
    return sorted(places & listings.holding(event.partners) if event.partners else places)


def _objection(finding: Finding, listings: Listings, slice_years: int) -> str | None:
    assert finding.p_adjusted is not None
    if finding.p_adjusted > ALPHA:
        return "the difference could be chance"
    event, (many, out_of, few, few_out_of) = finding.event, finding.tally
    has_terms = np.zeros(len(listings.years), dtype=bool)
    has_terms[_places(event, listings)] = True
    sides = (listings.years > event.seen_in[1]).astype(int) - (listings.years < event.seen_in[0])
    sides *= 1 if event.rises else -1
    for name, groups in (("genre", listings.genres), ("corpus", listings.corpora)):
        finding.controls[f"within_{name}"] = _control(listings.author_ids, groups, sides, has_terms)
    for name, outcome in finding.controls.items():
        if outcome == "fails":
            return f"it does not hold {name.replace('_', ' ')}"
    if _control(listings.author_ids, _size_classes(listings.author_ids, sides), sides, has_terms) == "fails":
        return "it does not hold among authors who list the word equally often"
    is_modest = many * (few_out_of - few) < LEAST_ODDS_RATIO * few * (out_of - many)
    if is_modest or many * few_out_of < LEAST_SHARE_RATIO * few * out_of:
        return f"the terms are common {'before' if event.rises else 'after'} it too"
    finding.misfit = _misfit(event, listings, has_terms, slice_years)
    if finding.misfit > SAME_DATE:
        return "the rise comes later" if event.rises else "the fall comes earlier"
    return None


def _size_classes(author_ids: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """An author who lists a word often lists it with more terms. Classes: 1, 2-3, 4-7 lists and so on."""
    _, block, sizes = np.unique(author_ids * 3 + sides, return_inverse=True, return_counts=True)
    return np.log2(sizes).astype(int)[block] + 1


def _control(author_ids: np.ndarray, groups: np.ndarray, sides: np.ndarray, has_terms: np.ndarray) -> str:
    def tallies() -> Iterator[Tally]:
        for group in np.unique(groups[groups > 0]):
            here, there = ((groups == group) & (sides == side) for side in (1, -1))
            yield Tally(
                *(len(set(author_ids[rows])) for rows in (here & has_terms, here, there & has_terms, there))
            )

    p_value, least = fisher(tallies(), mid=True)
    return "untestable" if least > ALPHA else "holds" if p_value <= ALPHA else "fails"


def _misfit(event: Event, listings: Listings, has_terms: np.ndarray, slice_years: int) -> float:
    """Large for a stray cluster, well before the terms caught on or well after they died out."""
    start, end = event.seen_in
    slices = (listings.years - start) // slice_years if event.rises else (end - listings.years) // slice_years
    outside = (listings.years < start) | (listings.years > end)

    def authors(rows: np.ndarray) -> np.ndarray:
        return np.unique(np.column_stack([slices[rows], listings.author_ids[rows]]), axis=0)[:, 0]

    periods, everyone = np.unique(authors(outside), return_counts=True)
    doers = np.bincount(periods.searchsorted(authors(outside & has_terms)), minlength=len(periods))
    fits, own = step_fit(doers, everyone), periods.searchsorted(0) - 1
    return float(fits[own:].max() - fits[own])
