"""A study's verdicts in words. A finding says what happened, how sure that is, and how unusual."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import polars as pl

from semchange_assets.analyses.constructions.method.measures import (
    CHANGED_FROM,
    MEASURES,
    OVERALL,
    SCORED,
    measure_named,
)
from semchange_assets.analyses.constructions.method.periods import edges_of
from semchange_assets.analyses.constructions.method.verdict import is_sound, name_parts
from semchange_assets.inference.significance import ALPHA
from semchange_assets.inference.verdicts import (
    ADJUSTED_P,
    BEYOND_CHANCE,
    CHANGED,
    DRIFT,
    GENRE,
    NO_EVIDENCE,
    TOO_LITTLE_DATA,
    label,
)

Row = Mapping[str, Any]

FRAMES_NAMED = MEASURES_NAMED = 3
TERMS = {
    "collocate": "The word that fills the construction's open slot.",
    "own word": "The construction's last fixed content word, such as going in going to.",
    "energy distance": "How far apart two sets of collocates or uses lie in meaning; 0 if alike.",
    "cosine distance": "How unlike two words are in the contexts that they occur in, from 0 to about 1.",
    "ordinary frames": "Phrases of the same shape and frequency, drawn from the same texts as a yardstick.",
    "real drift": "A change that is beyond chance, but not shown to be larger than ordinary phrases undergo.",
    "score": (
        "How far the shift of its own word and its growth in frequency, together, exceed those of ordinary "
        f"frames, in standard deviations. It is called changed from {CHANGED_FROM:.2f}."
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
    """The overall verdict's figures, if it has any, and then each measure."""
    by_measure = {row["measure"]: row for row in tests}
    if (whole := by_measure.pop(OVERALL))["frames"]:
        yield Statement(OVERALL, whole["verdict"], _state_score(whole, by_measure, frames), [])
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
                *_how_sure(test, [c for c in controls if c["measure"] == measure]),
                *_how_unusual(test),
            ]
        yield Statement(measure, test["verdict"], f"{kind.words.title}: {sentence}", caveats)


def _state_score(whole: Row, tests: Mapping[str, Row], frames: pl.DataFrame) -> str:
    parts = ", ".join(f"{name} {tests[name]['score']:z.1f}" for name in SCORED if tests[name]["frames"])
    return (
        f"Overall: its score is {whole['score']:z.2f} ({parts}), where {CHANGED_FROM:.2f} is needed, among "
        f"{name_frames(frames)}."
    )


def lead(tests: Sequence[Row], controls: Sequence[Row], drivers: Sequence[Row]) -> tuple[str, str, list[str]]:
    """The overall verdict, the finding without its statistics, and the measures that this names."""
    whole = next(test for test in tests if test["measure"] == OVERALL)
    verdict = whole["verdict"]
    if verdict == TOO_LITTLE_DATA:
        return verdict, f"It cannot be tested, since {whole['reason']}.", []
    if verdict == NO_EVIDENCE:
        return (
            verdict,
            "It shows no more change than chance could explain, though a small one would be missed.",
            [],
        )
    named = _most_telling([test for test in tests if test is not whole], controls, verdict)
    happened = [measure_named(test["measure"]).briefly(test, drivers) for test in named]
    measures = [test["measure"] for test in named]
    by_genre = {row["measure"]: row["outcome"] for row in controls if row["control"] == "within_genre"}
    if "frequency" in measures and by_genre.get("frequency") in ("holds", "fails"):
        happened[measures.index("frequency")] += ", allowing for genre"  # the raw rates may differ much
    within = {by_genre.get(name) for name in measures}
    sure = f"{'All that' if len(named) > 1 else 'That'} is beyond chance"
    sure += ", and holds within genres" * (within == {"holds"})
    if verdict == GENRE:
        sure += ", but cannot be told from a change of genre"
    elif doubts := [f"for {_title(test)} {test['reason']}" for test in named if test["reason"]]:
        sure += f", though {', and '.join(doubts)}"
    unusual = {
        CHANGED: [f"in {name_parts(tests)} it stands out from ordinary frames"],
        DRIFT: [f"it is not called changed, since {whole['reason']}"],
        BEYOND_CHANCE: [f"most phrases differ over time, and {whole['reason']}"],
    }
    said = [*happened, sure, *unusual.get(verdict, [])]
    return verdict, " ".join(f"{each[0].upper()}{each[1:]}." for each in said), measures


def _title(test: Row) -> str:
    return measure_named(test["measure"]).words.title.lower()


def _most_telling(tests: Sequence[Row], controls: Sequence[Row], verdict: str) -> list[Row]:
    """Those that carry the verdict, then the most unusual. Those that fail a control, if no other is left."""
    found = [test for test in tests if test["verdict"] == (GENRE if verdict == GENRE else BEYOND_CHANCE)]
    found = [test for test in found if is_sound(test, controls)] or found
    # Without frames the collocates lead, since the own word's shift may be only the style of the time.
    found.sort(
        key=lambda test: (
            -(test["percentile"] or 0),
            test["measure"] != "shift",
            test["measure"] == "meaning",
        )
    )
    carrying = [
        test
        for test in found
        if verdict == CHANGED and test["measure"] in SCORED and (test["score"] or 0) > 0
    ]
    others = [
        test for test in found if test not in carrying and (not test["frames"] or test["percentile"] >= 50)
    ]
    return [*carrying, *others][:MEASURES_NAMED] or found[:1]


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
        yield f"{label(each.verdict).upper()}. {each.sentence}"
        yield from (f"    {caveat}" for caveat in each.caveats)


def _how_unusual(test: Row) -> Iterator[str]:
    if test["frames"]:
        way = " in this direction" * (test["direction"] != "apart")
        yield f"It moved further than {test['frames_behind']} of {test['frames']} ordinary frames did{way}."


def _how_sure(test: Row, controls: Sequence[Row]) -> Iterator[str]:
    but = f", but {test['reason']}" if test["reason"] else ""
    yield f"That is beyond chance (adjusted p = {test['p_adjusted']:.2g}){but}."
    if held := [_HELD[row["control"]].format_map(row) for row in controls if row["outcome"] == "holds"]:
        yield f"It holds {', '.join(held)}."
    untested = [
        f"{_HELD[row['control']].format_map(row)} ({row['reason']})"
        for row in controls
        if row["outcome"] == "untestable" and (row["collocate"] or row["control"].startswith("within"))
    ]
    if untested:
        yield f"It could not be tested {', '.join(untested)}."
