"""The lists' part of `semchange evaluate senses`."""

from collections.abc import Iterator, Sequence
from statistics import mean

import polars as pl
from rich.console import RenderableType

from semchange_assets.analyses.senses.method.evaluation import EXPECTED_FORMS, Expected, Outcome, look_for
from semchange_assets.analyses.senses.tables import SenseClusters, SenseEvents, SensePaths, slice_years
from semchange_assets.engine.scan import Scan
from semchange_assets.report.terminal import grid, heading


def score(scan: Scan, expected: Sequence[Expected]) -> Iterator[RenderableType]:
    clusters, events = scan(SenseClusters).collect(), scan(SenseEvents).collect()
    width = slice_years(clusters.lazy()) or 1
    outcomes = [(each, look_for(each, clusters, events, width)) for each in expected]
    yield heading("Events, in the senses from lists")
    rows = [(each.term, each.kind, each.year, *outcome) for each, outcome in outcomes]
    yield grid(["term", "class", "expected", "first clustered", "found", "confirmed"], rows)
    yield heading("Recall, and mean delay in years")
    classes = {kind: [pair for pair in outcomes if pair[0].kind == kind] for kind in EXPECTED_FORMS}
    classes["all"] = list(outcomes)
    yield grid(
        [
            "class",
            "events",
            "upper bound",
            "recall",
            "confirmed",
            "delay from first cluster",
            "delay from expected",
        ],
        [(kind, *_scores(pairs)) for kind, pairs in classes.items() if pairs],
    )
    stable = {each.term for each, _ in classes["stable"]}
    yield heading("Size of the result")
    groups = {"stable": stable, "other": {each.term for each, _ in outcomes} - stable}
    yield grid(
        ["words", "number", "paths a word", "units a path", "events a word", "confirmed a word"],
        [(name, len(words), *_sizes(scan, words)) for name, words in groups.items() if words],
    )


def _scores(pairs: Sequence[tuple[Expected, Outcome]]) -> list[object]:
    found = [(each.year, outcome.clustered or 0, outcome.found) for each, outcome in pairs if outcome.found]
    changes = [outcome for each, outcome in pairs if EXPECTED_FORMS[each.kind]]
    return [
        len(pairs),
        round(mean(outcome.clustered is not None for _, outcome in pairs), 2),
        round(len(found) / len(pairs), 2),
        round(mean(outcome.confirmed is not None for outcome in changes), 2) if changes else None,
        round(mean(max(0, year - clustered) for _, clustered, year in found), 1) if found else None,
        round(mean(max(0, year - expected) for expected, _, year in found), 1) if found else None,
    ]


def _sizes(scan: Scan, words: set[str]) -> list[float | None]:
    paths, events = (
        scan(table).filter(pl.col("word").is_in(words)).collect() for table in (SensePaths, SenseEvents)
    )
    count = paths["path_id"].n_unique()
    return [
        round(count / len(words), 1),
        round(len(paths) / count, 1) if count else None,
        round(len(events.filter(pl.col("kind") != "existing")) / len(words), 1),
        round(len(events.filter("confirmed")) / len(words), 2),
    ]
