"""Testing a word's events on the authors who list it, outside the years that suggested them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from semchange_assets.senses.events import Event
from semchange_assets.senses.exact_tests import Tally, fisher, step_fit
from semchange_assets.senses.listings import Listings

ALPHA = 0.05
FEWEST_AUTHORS = 5  # on each side
LEAST_ODDS_RATIO = 4  # below it, a sense has only grown or shrunk
SAME_DATE = 7.35  # the 95% point of the likelihood ratio for a change point's place (Siegmund 1988)


@dataclass(slots=True)
class Finding:
    event: Event
    evidence: list[int]  # the lists with the event's terms, on its side of the date or in its own years
    tally: Tally | None = None
    p_value: float | None = None
    p_adjusted: float | None = None
    controls: dict[str, str] = field(default_factory=dict)
    reason: str | None = None  # why it is not confirmed


def judge_events(events: Sequence[Event], listings: Listings, slice_years: int) -> list[Finding]:
    years, voices = listings.years.tolist(), listings.voices.tolist()
    last_years = np.sort(list(dict(zip(voices, years, strict=True)).values()))
    first_years = np.sort(list(dict(zip(voices[::-1], years[::-1], strict=True)).values()))
    findings = []
    for event in events:
        (start, end), places = event.seen_in, _places(event, listings)
        is_early = event.kind != "existing" and not event.rises
        finding = Finding(
            event, [at for at in places if (years[at] <= end if is_early else years[at] >= start)]
        )
        before = len({voices[at] for at in places if years[at] < start}), int(first_years.searchsorted(start))
        after = (
            len({voices[at] for at in places if years[at] > end}),
            len(last_years) - int(last_years.searchsorted(end, "right")),
        )
        finding.tally = Tally(*before, *after) if is_early else Tally(*after, *before)
        if event.kind == "existing":
            finding.reason = "it claims no change"
        elif min(before[1], after[1]) < FEWEST_AUTHORS:
            finding.reason = f"fewer than {FEWEST_AUTHORS} authors list the word before it, or after it"
        else:
            finding.p_value = fisher([finding.tally])[0] if finding.tally.many else 1.0
        findings.append(finding)

    tested = sum(finding.p_value is not None for finding in findings)
    # A rise belongs to the first event that shows it, and a fall to the last.
    for side in (
        [each for each in findings if each.event.rises],
        [each for each in findings[::-1] if not each.event.rises],
    ):
        confirmed: set[int] = set()
        for finding in side:
            if finding.p_value is not None:
                finding.p_adjusted = min(1.0, finding.p_value * tested)
                finding.reason = _objection(finding, listings, slice_years, confirmed)
                confirmed.update([] if finding.reason else finding.evidence)
    return findings


def _places(event: Event, listings: Listings) -> list[int]:
    places = listings.holding(event.terms)
    return sorted(places & listings.holding(event.partners) if event.partners else places)


def _objection(finding: Finding, listings: Listings, slice_years: int, confirmed: set[int]) -> str | None:
    assert finding.tally and finding.p_adjusted is not None
    if finding.p_adjusted > ALPHA:
        return "the difference could be chance"
    event, (many, out_of, few, few_out_of) = finding.event, finding.tally
    has_terms = np.zeros(len(listings.years), dtype=bool)
    has_terms[_places(event, listings)] = True
    sides = (listings.years > event.seen_in[1]).astype(int) - (listings.years < event.seen_in[0])
    sides *= 1 if event.rises else -1
    for name, groups in (("genre", listings.genres), ("corpus", listings.corpora)):
        finding.controls[f"within_{name}"] = _control(listings.voices, groups, sides, has_terms)
    for name, outcome in finding.controls.items():
        if outcome == "fails":
            return f"it does not hold {name.replace('_', ' ')}"
    if _control(listings.voices, _size_classes(listings.voices, sides), sides, has_terms) == "fails":
        return "it does not hold among authors who list the word equally often"
    if many * (few_out_of - few) < LEAST_ODDS_RATIO * few * (out_of - many):
        return f"the terms are common {'before' if event.rises else 'after'} it too"
    if _is_misdated(event, listings, has_terms, slice_years):
        return "the rise comes later" if event.rises else "the fall comes earlier"
    if 2 * len(confirmed.intersection(finding.evidence)) > len(finding.evidence):
        return "it rests on the same lists as a confirmed event"
    return None


def _size_classes(voices: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """An author who lists a word often lists it with more terms. Classes: 1, 2-3, 4-7 lists and so on."""
    _, block, sizes = np.unique(voices * 3 + sides, return_inverse=True, return_counts=True)
    return np.log2(sizes).astype(int)[block] + 1


def _control(voices: np.ndarray, groups: np.ndarray, sides: np.ndarray, has_terms: np.ndarray) -> str:
    def tallies() -> Iterator[Tally]:
        for group in np.unique(groups[groups > 0]):
            here, there = ((groups == group) & (sides == side) for side in (1, -1))
            yield Tally(
                *(len(set(voices[rows])) for rows in (here & has_terms, here, there & has_terms, there))
            )

    p_value, least = fisher(tallies())
    return "untestable" if least > ALPHA else "holds" if p_value <= ALPHA else "fails"


def _is_misdated(event: Event, listings: Listings, has_terms: np.ndarray, slice_years: int) -> bool:
    """Whether the event is a stray cluster, well before the terms caught on or well after they died out."""
    start, end = event.seen_in
    slices = (listings.years - start) // slice_years if event.rises else (end - listings.years) // slice_years
    outside = (listings.years < start) | (listings.years > end)

    def authors(rows: np.ndarray) -> np.ndarray:
        return np.unique(np.column_stack([slices[rows], listings.voices[rows]]), axis=0)[:, 0]

    periods, everyone = np.unique(authors(outside), return_counts=True)
    doers = np.bincount(periods.searchsorted(authors(outside & has_terms)), minlength=len(periods))
    fits, own = step_fit(doers, everyone), periods.searchsorted(0) - 1
    return bool(fits[own:].max() - fits[own] > SAME_DATE)
