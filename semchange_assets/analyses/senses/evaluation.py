"""`semchange evaluate senses`."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean

import polars as pl
from rich.console import RenderableType

from semchange_assets.analyses.senses.lookup import look_up_senses
from semchange_assets.analyses.senses.method.evaluation import EXPECTED_FORMS, Expected, Outcome, look_for
from semchange_assets.analyses.senses.tables import SenseClusters, SenseEvents, SensePaths, slice_years
from semchange_assets.corpus.dates import parse_date
from semchange_assets.corpus.spreadsheets import Layout, read_rows
from semchange_assets.corpus.texts import Unreadable
from semchange_assets.engine.lineage import Lineage
from semchange_assets.engine.scan import Scan
from semchange_assets.foundation.tables.corpus import Documents
from semchange_assets.project.errors import SettingsError
from semchange_assets.project.folder import Project
from semchange_assets.project.text import choices
from semchange_assets.report.terminal import console, grid, heading

_LAYOUT = Layout(
    [["term"], ["kind"], ["year"]],
    headings={
        "term": ("term", "word", "lemma"),
        "kind": ("kind", "changetype", "type", "class", "event"),
        "year": ("year", "tdi", "date"),
        "words": ("words", "terms", "keywords"),
    },
)
# Our own kinds of event, and the names in the test set of Tahmasebi & Risse.
_CLASSES = {
    **{name: name for name in EXPECTED_FORMS},
    **dict.fromkeys([*EXPECTED_FORMS["evolved"], "broadened", "narrowed"], "evolved"),
    **dict.fromkeys(["new_related", "related"], "novel_related"),
    **dict.fromkeys(["new", "new_unrelated", "homonym"], "novel_unrelated"),
    "existing_no_evo_word": "stable",
}


def read_expected(path: Path) -> tuple[list[Expected], list[tuple[str, str]]]:
    """The events, and the rows that cannot be looked for, each with why."""
    events, apart = [], []
    for number, row in read_rows(path, _LAYOUT, "The table"):
        kind = "_".join(part for part in re.findall("[a-z]+", row["kind"].lower()) if part != "sense")
        if kind not in _CLASSES:
            raise SettingsError(
                f"Row {number} of {path} has the kind {row['kind']!r}. {choices(kind, EXPECTED_FORMS)}"
            )
        term = " ".join(row["term"].lower().split())
        if not (term and row["year"]):
            apart.append(("no year" if term else "no term", term or f"row {number}"))
            continue
        try:
            year = parse_date(row["year"]).earliest
        except Unreadable as reason:
            raise SettingsError(f"Row {number} of {path} cannot be used, because {reason}.") from None
        words = set(re.findall(r"\w[\w'-]*", row.get("words", "").lower())) - {term}
        events.append(Expected(term, _CLASSES[kind], year, sorted(words)))
    return events, apart


def print_sense_evaluation(project: Project, file: Path) -> None:
    expected, apart = read_expected(file)
    scan, out = look_up_senses(Lineage(project), {each.term for each in expected}), console()
    years = scan(Documents).filter(status="kept", studied=True).collect()["year"].to_list()
    first, last = min(years, default=0), max(years, default=0)
    clusters, events = scan(SenseClusters).collect(), scan(SenseEvents).collect()
    width = slice_years(clusters.lazy()) or 1
    outcomes = []
    for each in expected:
        # A sense that existed before the corpus began should be there when it begins.
        if each.year <= last and (first <= each.year or not EXPECTED_FORMS[each.kind]):
            outcomes.append((each, look_for(each, clusters, events, width)))
        else:
            apart.append((f"outside the corpus, {first} to {last}", f"{each.term} {each.year}"))
    for part in _describe(outcomes, apart, scan):
        out.print(part)


def _describe(
    outcomes: Sequence[tuple[Expected, Outcome]], apart: list[tuple[str, str]], scan: Scan
) -> Iterator[RenderableType]:
    yield heading("Events")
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
    if vague := sum(not each.words for each, _ in outcomes):
        yield (
            f"\n{vague} event(s) name no `words`, so any sense of the term counts. That flatters their "
            f"recall."
        )
    stable = {each.term for each, _ in classes["stable"]}
    yield heading("Size of the result")
    groups = {"stable": stable, "other": {each.term for each, _ in outcomes} - stable}
    yield grid(
        ["words", "number", "paths a word", "units a path", "events a word", "confirmed a word"],
        [(name, len(words), *_sizes(scan, words)) for name, words in groups.items() if words],
    )
    if apart:
        yield heading("Counted apart")
    for reason in dict.fromkeys(reason for reason, _ in apart):
        names = [name for own, name in apart if own == reason]
        yield f"{len(names)} {'with ' if reason.startswith('no') else ''}{reason}: {', '.join(names)}"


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
