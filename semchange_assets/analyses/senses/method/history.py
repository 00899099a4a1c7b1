"""From clusters, paths and lists to each word's tested events and its uses by sense."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import polars as pl

from semchange_assets.analyses.senses.method.confirmation import Finding, judge_events
from semchange_assets.analyses.senses.method.events import propose_events
from semchange_assets.analyses.senses.method.listings import Listings, by_word
from semchange_assets.analyses.senses.method.term_vectors import TermVectors
from semchange_assets.analyses.senses.method.units import clusters_by_word, track
from semchange_assets.analyses.senses.method.uses import assign_lists

_TEXT, _NUMBER, _TERMS = pl.String(), pl.Int32(), pl.List(pl.String)
EVENTS_SCHEMA = pl.Schema(
    {
        **dict.fromkeys(["event_id", "word", "kind", "path_id", "unit_id"], _TEXT),
        **dict.fromkeys(
            [
                "year",
                "before_until",
                "after_from",
                "authors_before",
                "with_terms_before",
                "authors_after",
                "with_terms_after",
            ],
            _NUMBER,
        ),
        **dict.fromkeys(["terms", "partners"], _TERMS),
        **dict.fromkeys(["p_value", "p_adjusted"], pl.Float64()),
        **dict.fromkeys(["within_genre", "within_corpus", "reason"], _TEXT),
        "company": pl.Boolean(),
    }
)


class Histories(NamedTuple):
    events: pl.DataFrame
    evidence: pl.DataFrame  # the lists counted for each change of company
    uses: pl.DataFrame  # the lists of each unit


def trace_histories(
    clusters: pl.DataFrame,
    paths: pl.DataFrame,
    listings: pl.DataFrame,
    *,
    slice_years: int,
    similarity: float = 0.5,
    vectors: TermVectors | None = None,
) -> Histories:
    """For the words of `paths`, which must come from these clusters at this `similarity` of units."""
    path_of = dict(paths.select("unit_id", "path_id").iter_rows())
    clustered = clusters_by_word(clusters, paths["word"].unique().to_list())
    last_slice = clusters.select(pl.max("slice_start")).item()
    events, evidence, uses = [], [], []
    for word, its_lists in by_word(listings):
        if word not in clustered:
            continue
        units = track(word, clustered[word], similarity)
        proposed = propose_events(word, units, path_of, slice_years=slice_years, last_slice=last_slice)
        for number, finding in enumerate(judge_events(proposed, its_lists, slice_years, vectors), start=1):
            event_id = f"{word}:e{number}"
            events.append({"event_id": event_id, "word": word} | _describe(finding, its_lists))
            if not finding.reason:
                first, last = finding.event.seen_in
                counted = (place for place in finding.evidence if not first <= its_lists.years[place] <= last)
                evidence += [(its_lists.first_row + place, event_id) for place in counted]
        assigned = assign_lists(word, units, its_lists, slice_years)
        uses += [
            (its_lists.first_row + place, f"{word}:{unit + 1}", is_own) for place, unit, is_own in assigned
        ]

    def located(rows: Sequence[tuple[Any, ...]], **columns: Any) -> pl.DataFrame:
        named = pl.DataFrame(rows, {"row": pl.Int64, **columns}, orient="row")
        lists = listings.select("word", "doc_id", "year", "bin", "position", "companions")
        return lists[named["row"]].hstack(named.drop("row"))

    return Histories(
        pl.DataFrame(events, EVENTS_SCHEMA),
        located(evidence, event_id=_TEXT),
        located(uses, unit_id=_TEXT, clustered=pl.Boolean),
    )


def _describe(finding: Finding, listings: Listings) -> dict[str, Any]:
    event, tally = finding.event, finding.tally
    sides = ("after", "before") if event.rises or event.kind == "existing" else ("before", "after")
    evidence = set(finding.evidence)

    def commonest_first(terms: frozenset[str]) -> list[str]:
        listed = terms.intersection(listings.by_term)
        return sorted(listed, key=lambda term: (-len(evidence.intersection(listings.by_term[term])), term))

    return {
        "kind": event.kind,
        "path_id": event.path_id,
        "unit_id": event.unit_id,
        "year": event.year,
        "before_until": event.seen_in[0] - 1,
        "after_from": event.seen_in[1] + 1,
        "terms": commonest_first(event.terms),
        "partners": commonest_first(event.partners),
        **dict(
            zip(
                (f"{name}_{side}" for side in sides for name in ("with_terms", "authors")), tally, strict=True
            )
        ),
        "p_value": finding.p_value,
        "p_adjusted": finding.p_adjusted,
        **finding.controls,
        "company": not finding.reason,
        "reason": finding.reason,
    }
