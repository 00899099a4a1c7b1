"""A study's one verdict. The measures describe a change; only this row says that it is more than drift."""

from collections.abc import Mapping, Sequence
from math import sqrt
from typing import Any

import polars as pl

from semchange_assets.analyses.constructions.method.change import Row
from semchange_assets.analyses.constructions.method.measures import CHANGED_FROM, OVERALL, SCORED
from semchange_assets.analyses.constructions.method.standing import FEWEST_FRAMES, place
from semchange_assets.inference.verdicts import BEYOND_CHANCE, GENRE, judge

_PARTS = {"meaning": "meaning", "frequency": "growth"}
_FAILURES = {
    "within_genre": "it does not hold within genres",
    "within_source": "it does not hold within sources",
    "within_corpus": "it does not hold within corpora",
    "without_top_collocate": "it does not hold without '{collocate}'",
}


def name_parts(tests: Sequence[Mapping[str, Any]]) -> str:
    """Those of the score that could be taken."""
    taken = {test["measure"] for test in tests if test.get("score") is not None}
    return " and ".join(_PARTS[name] for name in SCORED if name in taken) + " together" * (taken >= {*SCORED})


def under_controls(test: Row, controls: Sequence[Row]) -> Row:
    """A measure's row of `change_tests`, with the controls that it fails."""
    failed = [row for row in controls if row["measure"] == test["measure"] and row["outcome"] == "fails"]
    if not failed:
        return test
    return test | {
        "verdict": judge(True, fails_within_genre=any(row["control"] == "within_genre" for row in failed)),
        "reason": "; ".join(_FAILURES[row["control"]].format_map(row) for row in failed),
    }


def is_sound(test: Mapping[str, Any], controls: Sequence[Mapping[str, Any]]) -> bool:
    """Whether a measure may carry the verdict.

    Sources mostly follow the periods, so little can be shuffled within them, and true changes often fail
    there. The finding states such a failure.
    """
    return test["verdict"] == BEYOND_CHANCE and not any(
        row["measure"] == test["measure"] and row["outcome"] == "fails" and row["control"] != "within_source"
        for row in controls
    )


def overall(tests: Sequence[Row], controls: Sequence[Row], standings: pl.DataFrame) -> Row:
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
    parts = [test for test in tests if test["measure"] in SCORED and test.get("score") is not None]
    if row["score"] < CHANGED_FROM:
        return row | {"verdict": judge(True, False), "reason": _why_ordinary(parts)}
    doubtful = [test for test in parts if test["score"] > 0 and not is_sound(test, controls)]
    if row["score"] - sum(test["score"] for test in doubtful) / sqrt(len(SCORED)) >= CHANGED_FROM:
        return row | {"verdict": judge(True, True)}
    doubts = (f"its {test['measure']} ({test['reason'] or 'that is within chance'})" for test in doubtful)
    return row | {"verdict": judge(True, False), "reason": f"its score rests on {' and '.join(doubts)}"}


def _why_ordinary(parts: Sequence[Row]) -> str:
    """It names what was compared, since another measure, or a decline, may be far from ordinary."""
    reason = f"it does not stand out from ordinary frames in {name_parts(parts)}"
    has_declined = any(test["direction"] == "down" and test["verdict"] == BEYOND_CHANCE for test in parts)
    return reason + " (a decline lowers that score)" * has_declined
