"""The usages' part of `semchange evaluate senses`."""

from collections.abc import Iterator, Sequence
from statistics import mean

import polars as pl
from rich.console import RenderableType

from semchange_assets.analyses.usages.method.events import RISES
from semchange_assets.analyses.usages.reading import entries_of
from semchange_assets.analyses.usages.tables import UsageChange, UsageEvents, UsageSamples, UsageSenseUses
from semchange_assets.corpus.gold_senses import UNCHANGING, Expected
from semchange_assets.engine.scan import Scan
from semchange_assets.report.terminal import grid, heading

FEWEST_SIGNS = 2  # uses with an identifying word


def score(scan: Scan, expected: Sequence[Expected], bin_years: int) -> Iterator[RenderableType]:
    entries, rows = scan(UsageChange).collect()["word"].to_list(), []
    for each in expected:
        found = (
            _look_for(scan, each, entry, bin_years) for entry in entries_of(each.term, entries) or [each.term]
        )
        rows.append((each.term, each.kind, each.year, *min(found, key=lambda own: own.count(None))))
    yield heading("Events, in the senses from all uses")
    yield grid(["term", "class", "expected", "sense", "found", "confirmed"], rows)
    yield ""
    classes = {
        kind: [row for row in rows if kind in (row[1], "all")]
        for kind in (*dict.fromkeys(row[1] for row in rows), "all")
    }
    yield grid(
        ["class", "events", "with a sense", "recall", "confirmed"],
        [
            (
                kind,
                len(own),
                *(round(mean(bool(row[at]) for row in own), 2) for at in (3, 4)),
                _confirmed(own),
            )
            for kind, own in classes.items()
            if own
        ],
    )


def _confirmed(rows: Sequence[tuple]) -> float | None:
    changes = [bool(row[5]) for row in rows if row[1] not in UNCHANGING]
    return round(mean(changes), 2) if changes else None


def _look_for(
    scan: Scan, expected: Expected, entry: str, bin_years: int
) -> tuple[int | None, int | None, int | None]:
    """The sense with most of the uses that have an identifying word, and the years of its event."""
    uses = (
        scan(UsageSenseUses)
        .filter(word=entry)
        .join(scan(UsageSamples), on=["word", "doc_id", "position"])
        .collect()
    )
    if expected.words:
        signs = uses.filter(pl.col("company").list.set_intersection(list(expected.words)).list.len() > 0)
        uses = signs.filter(pl.len().over("sense") >= max(FEWEST_SIGNS, len(signs) // 2 + 1))
    if uses.is_empty():
        return None, None, None
    sense = int(uses["sense"].to_numpy().min())
    if expected.kind in UNCHANGING:
        return sense, expected.year, None
    kinds = ["lost", "narrowing"] if expected.kind == "lost" else RISES
    fitting = scan(UsageEvents).filter(
        pl.col("sense").is_in(uses["sense"].implode()),
        pl.col("kind").is_in(kinds),
        pl.col("year") > expected.year - bin_years,
        word=entry,
    )
    if (events := fitting.sort(~pl.col("confirmed"), "year", "sense").collect()).is_empty():
        return sense, None, None
    event = events.row(0, named=True)
    return event["sense"], event["year"], event["year"] if event["confirmed"] else None
