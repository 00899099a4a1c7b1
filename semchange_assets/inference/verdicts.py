"""The one way to say that something changed."""

from collections.abc import Mapping
from typing import Any

CHANGED, DRIFT, GENRE, BEYOND_CHANCE = "changed", "drift", "genre", "beyond_chance"
NO_EVIDENCE, TOO_LITTLE_DATA = "no_evidence", "too_little_data"
QUALIFIED = (DRIFT, GENRE, BEYOND_CHANCE)  # beyond chance, and yet not shown to have changed

ADJUSTED_P = "How often shuffled dates give as much, allowing for the number of things tested."
_SENTENCES = {
    CHANGED: "That is beyond chance ({p}), and more than the language's usual drift.",
    DRIFT: "That is beyond chance, though not shown to be more than the language's usual drift.",
    GENRE: "That is beyond chance, but cannot be told from a change of genre (within genres, {p}).",
    BEYOND_CHANCE: "That is beyond chance ({p}). There is nothing ordinary to compare its size with.",
    NO_EVIDENCE: "That is within chance ({p}).",
    TOO_LITTLE_DATA: "There are too few authors for a test.",
}
VERDICTS = list(_SENTENCES)
_LABELS = {DRIFT: "real drift", GENRE: "perhaps genre"}


def judge(
    is_beyond_chance: bool | None, is_unusual: bool | None = None, fails_within_genre: bool = False
) -> str:
    """None stands for a question that could not be asked: there was no test, or no yardstick."""
    if not is_beyond_chance:
        return TOO_LITTLE_DATA if is_beyond_chance is None else NO_EVIDENCE
    if fails_within_genre:
        return GENRE
    return BEYOND_CHANCE if is_unusual is None else CHANGED if is_unusual else DRIFT


def label(verdict: str) -> str:
    """As a finding shows it."""
    return _LABELS.get(verdict, verdict.replace("_", " "))


def state_verdict(row: Mapping[str, Any]) -> str:
    """Of a row with `verdict` and `p_adjusted`."""
    return _SENTENCES[row["verdict"]].format(p=f"adjusted p = {row['p_adjusted'] or 0:.2g}")
