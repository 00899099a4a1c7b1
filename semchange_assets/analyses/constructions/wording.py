"""A study's verdicts in words. A finding is never stated without what speaks against it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import polars as pl

from semchange_assets.analyses.constructions.method.measures import MEASURES, measure_named
from semchange_assets.analyses.constructions.method.periods import edges_of
from semchange_assets.inference.significance import ALPHA
from semchange_assets.inference.verdicts import (
    ADJUSTED_P,
    BEYOND_CHANCE,
    CHANGED,
    DRIFT,
    NO_EVIDENCE,
    TOO_LITTLE_DATA,
)

Row = Mapping[str, Any]

FRAMES_NAMED = 3
_LEADS = {
    CHANGED: "It changes more than ordinary phrases do: {}.",
    BEYOND_CHANCE: (
        "It differs over time: {}. There are no ordinary phrases to compare it with, and most of those "
        "differ too."
    ),
    DRIFT: (
        "Over time {}. That cannot be told from the drift that ordinary phrases show, or from a change "
        "in the texts."
    ),
}
TERMS = {
    "collocate": "The word that fills the construction's open slot.",
    "energy distance": "How far apart two sets of collocates lie in meaning; 0 if they are alike.",
    "cosine distance": "How unlike two words are in the contexts that they occur in, from 0 to about 1.",
    "ordinary frames": "Phrases of the same shape and frequency, drawn from the same texts as a yardstick.",
    "drift": (
        "Beyond chance, but over a tenth of the ordinary frames stand out as much in some measure, or it may "
        "be due to one genre, source or collocate."
    ),
    "adjusted p": ADJUSTED_P,
}
_HELD = {
    "within_genre": "within genres",
    "within_source": "within sources",
    "within_corpus": "within corpora",
    "without_top_collocate": "without '{collocate}'",
}


class Statement(NamedTuple):
    measure: str
    verdict: str
    sentence: str
    caveats: list[str]


def name_frames(frames: pl.DataFrame) -> str:
    """From rows of `ordinary_frames`."""
    names = frames.sort("hits", "phrase", descending=[True, False])["phrase"].unique(maintain_order=True)
    return f"{len(names)} ordinary frames such as {', '.join(map(repr, names[:FRAMES_NAMED]))}"


def statements(
    tests: Sequence[Row], controls: Sequence[Row], frames: pl.DataFrame, drivers: Sequence[Row] = ()
) -> Iterator[Statement]:
    by_measure = {row["measure"]: row for row in tests}
    for measure in dict.fromkeys([*MEASURES, *by_measure]):
        test, kind = by_measure[measure], measure_named(measure)
        if test["verdict"] == TOO_LITTLE_DATA:
            sentence, caveats = f"no test is possible, since {test['reason']}.", []
        elif test["verdict"] == NO_EVIDENCE:
            sentence = f"no more change than chance could explain (adjusted p = {test['p_adjusted']:.2g})."
            caveats = [
                f"With {test['hits']:,} hits and {test['blocks']:,} authors (counted in each of their bins), "
                "a small change would be missed."
            ]
        else:
            sentence = kind.state(test, drivers)
            caveats = [
                *_judgement(test, frames),
                *_controls([c for c in controls if c["measure"] == measure]),
            ]
        yield Statement(measure, test["verdict"], f"{kind.words.title}: {sentence}", caveats)


def lead(tests: Sequence[Row], drivers: Sequence[Row]) -> tuple[str, str, list[str]]:
    """The strongest verdict, one sentence on it, and the measures that have it."""
    for verdict, sentence in _LEADS.items():
        if own := [test for test in tests if test["verdict"] == verdict]:
            *first, last = (measure_named(test["measure"]).plainly(test, drivers) for test in own[:3])
            return (
                verdict,
                sentence.format(", and ".join(filter(None, [", ".join(first), last]))),
                [test["measure"] for test in own],
            )
    if any(test["verdict"] == NO_EVIDENCE for test in tests):
        return (
            NO_EVIDENCE,
            "It shows no more change than chance could explain, though a small one would be missed.",
            [],
        )
    return TOO_LITTLE_DATA, f"It cannot be tested, since {tests[0]['reason']}.", []


def state_edges(mergers: pl.DataFrame) -> str:
    if not mergers["suggested"].any():
        return "No division into periods is beyond chance."
    return (
        f"For [bins], that suggests edges = {edges_of(mergers)}. Use them to describe a change, and not "
        "to test it."
    )


def state_profile(
    collexemes: pl.DataFrame, distinctive: pl.DataFrame, standings: pl.DataFrame, mergers: pl.DataFrame
) -> Iterator[str]:
    """From rows of `collexemes`, `period_collexemes`, `type_standings` and `period_mergers`."""
    is_drawn = (pl.col("p_adjusted") <= ALPHA) & (pl.col("lower") > 0)
    if strongest := collexemes.filter(is_drawn)["collocate"].unique(maintain_order=True).head(6).to_list():
        yield f"Its strongest collexemes are {', '.join(strongest)}."
    by_bin = (
        distinctive.filter(is_drawn)
        .group_by("bin", maintain_order=True)
        .agg(pl.col("collocate").head(3).str.join(", "))
    )
    if len(by_bin):
        yield f"Distinctive of a period: {'; '.join(f'{words} ({bin})' for bin, words in by_bin.rows())}."
    for direction in ("fewer", "more"):
        if bins := standings.filter(against="hits", direction=direction)["bin"].to_list():
            yield (
                f"For their number of hits, {', '.join(bins)} have {direction} types than random sets of "
                "authors."
            )
    for own in mergers.partition_by("basis"):
        yield f"Years were clustered by {own['basis'][0]}. {state_edges(own)}"


def state_verdicts(stated: Iterator[Statement]) -> Iterator[str]:
    for each in stated:
        yield f"{each.verdict.replace('_', ' ').upper()}. {each.sentence}"
        yield from (f"    {caveat}" for caveat in each.caveats)


def _judgement(test: Row, frames: pl.DataFrame) -> Iterator[str]:
    if test["reason"]:
        yield f"It is beyond chance, but {test['reason']}."
    if test["percentile"] is not None:
        own, share = frames.filter(measure=test["measure"]), 100 * test["frames_behind"] // test["frames"]
        way = " in this direction" * (test["direction"] != "apart")
        yield f"It moved further than {share}% of {name_frames(own)} did{way}."


def _controls(controls: Sequence[Row]) -> Iterator[str]:
    if held := [_HELD[row["control"]].format_map(row) for row in controls if row["outcome"] == "holds"]:
        yield f"It holds {', '.join(held)}."
    untested = [
        f"{_HELD[row['control']].format_map(row)} ({row['reason']})"
        for row in controls
        if row["outcome"] == "untestable" and (row["collocate"] or row["control"].startswith("within"))
    ]
    if untested:
        yield f"It could not be tested {', '.join(untested)}."
