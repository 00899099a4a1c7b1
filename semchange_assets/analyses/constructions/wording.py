"""A study's verdicts in words. A finding is never stated without what speaks against it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import polars as pl

Row = Mapping[str, Any]

DRIVERS_NAMED, FRAMES_NAMED = 4, 3
MEASURE_NAMES = {
    "shift": "Shift",
    "diversity": "Diversity",
    "frequency": "Frequency",
    "productivity": "Productivity",
    "word_class": "Word class",
    "optimal_k": "Number of clusters",
    "sentiment": "Sentiment",
}
_CHANGES = {
    "shift": "the collocates from {change_bin} on differ from the earlier ones, by an energy distance of",
    "diversity": "the mean cosine distance between collocates goes {direction}, by",
    "frequency": "within genres, the hits in a million words go {direction}, by",
    "productivity": "the different collocates in an equal number of hits go {direction}, by",
    "word_class": "the share of collocates outside their commonest class goes {direction}, by",
    "sentiment": "the collocates' mean sentiment (in SD) goes {direction}, by",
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
    for measure in dict.fromkeys([*MEASURE_NAMES, *by_measure]):
        test, name = by_measure[measure], MEASURE_NAMES.get(measure, measure)
        if test["verdict"] == "too_little_data":
            sentence, caveats = f"no test is possible, since {test['reason']}.", []
        elif test["verdict"] == "no_evidence":
            sentence = f"no more change than chance could explain (adjusted p = {test['p_adjusted']:.2g})."
            caveats = [
                f"With {test['hits']:,} hits and {test['blocks']:,} authors, a small change would be missed."
            ]
        else:
            sentence = _change(test) + (_moves(drivers) if measure == "shift" else "")
            caveats = [
                *_judgement(test, frames),
                *_controls([c for c in controls if c["measure"] == measure]),
            ]
        yield Statement(measure, test["verdict"], f"{name}: {sentence}", caveats)


def state_verdicts(stated: Iterator[Statement]) -> Iterator[str]:
    for each in stated:
        yield f"{each.verdict.replace('_', ' ').upper()}. {each.sentence}"
        yield from (f"    {caveat}" for caveat in each.caveats)


def _change(test: Row) -> str:
    if test["direction"] is None:
        return (
            f"it differs over time (adjusted p = {test['p_adjusted']:.2g}). Whether it rises or falls does "
            "not show whether the collocates widen."
        )
    size = "{effect:.3g} (95% interval {lower:.3g} to {upper:.3g}; adjusted p = {p_adjusted:.2g})"
    return f"{_CHANGES.get(test['measure'], 'it goes {direction}, by')} {size}.".format_map(test)


def _moves(drivers: Sequence[Row]) -> str:
    moves = ["{collocate} ({share_before:.0%} to {share_after:.0%})".format_map(row) for row in drivers]
    return f" It comes most from {', '.join(moves)}." if moves else ""


def _judgement(test: Row, frames: pl.DataFrame) -> Iterator[str]:
    if test["reason"]:
        yield f"It is beyond chance, but {test['reason']}."
    if test["percentile"] is not None:
        yield f"It moved further than {int(test['percentile'])}% of {name_frames(frames)}."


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
