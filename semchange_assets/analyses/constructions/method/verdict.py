"""A study's one verdict. The measures describe a change; only this row says that it is more than drift."""

from collections.abc import Sequence
from math import sqrt

import polars as pl

from semchange_assets.analyses.constructions.method.change import Row
from semchange_assets.analyses.constructions.method.measures import CHANGED_FROM, OVERALL, SCORED
from semchange_assets.analyses.constructions.method.standing import FEWEST_FRAMES, place
from semchange_assets.inference.verdicts import BEYOND_CHANCE, GENRE, judge

_FAILURES = {
    "within_genre": "it does not hold within genres",
    "within_source": "it does not hold within sources",
    "within_corpus": "it does not hold within corpora",
    "without_top_collocate": "it does not hold without '{collocate}'",
}


def under_controls(test: Row, controls: Sequence[Row]) -> Row:
    """A measure's row of `change_tests`, with the controls that it fails."""
    failed = [row for row in controls if row["measure"] == test["measure"] and row["outcome"] == "fails"]
    if not failed:
        return test
    return test | {
        "verdict": judge(True, fails_within_genre=any(row["control"] == "within_genre" for row in failed)),
        "reason": "; ".join(_FAILURES[row["control"]].format_map(row) for row in failed),
    }


def overall(tests: Sequence[Row], standings: pl.DataFrame) -> Row:
    """From the measures' rows, under their controls and with their places among the frames.

    Its p is the least of theirs: adjusted by Holm, that tests whether anything at all differs over time.
    """
    if not (tested := [test for test in tests if "p_value" in test]):
        lacking = next(test for test in tests if test["measure"] == "shift")
        return lacking | {"measure": OVERALL}
    surest = min(tested, key=lambda test: test["p_value"])
    row = {name: surest[name] for name in ("p_value", "p_adjusted", "hits", "blocks")}
    row |= {"measure": OVERALL, "reason": None} | place(OVERALL, standings)
    verdicts = {test["verdict"] for test in tested}
    if BEYOND_CHANCE not in verdicts:
        reason = "no measure holds within genres" if GENRE in verdicts else None
        return row | {"verdict": judge(GENRE in verdicts, fails_within_genre=True), "reason": reason}
    if not row.get("frames"):
        reason = f"there are not {FEWEST_FRAMES} ordinary frames to compare it with"
        return row | {"verdict": judge(True), "reason": reason}
    if row["score"] < CHANGED_FROM:
        return row | {"verdict": judge(True, False), "reason": "ordinary frames often move as far"}
    # A part that may be chance, or that fails a control, cannot carry the verdict.
    doubtful = [
        test
        for test in tests
        if test["measure"] in SCORED and test.get("score", 0) > 0 and not _is_sound(test)
    ]
    if row["score"] - sum(test["score"] for test in doubtful) / sqrt(len(SCORED)) >= CHANGED_FROM:
        return row | {"verdict": judge(True, True)}
    doubts = (f"its {test['measure']}, and {test['reason'] or 'that is within chance'}" for test in doubtful)
    return row | {"verdict": judge(True, False), "reason": f"it stands out by {'; and by '.join(doubts)}"}


def _is_sound(test: Row) -> bool:
    return test["verdict"] == BEYOND_CHANCE and not test["reason"]
