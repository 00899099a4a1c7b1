"""A word's verdict in the report."""

from collections.abc import Mapping
from typing import Any

from semchange_assets.inference.verdicts import (
    BEYOND_CHANCE,
    CHANGED,
    DRIFT,
    GENRE,
    NO_EVIDENCE,
    TOO_LITTLE_DATA,
)
from semchange_assets.report.parts import Headline

_MOVED = "Its use moved beyond chance, most in {change_bin}, but "
_OF_A_WORD = {
    CHANGED: "Its use changed, most in {change_bin}.",
    DRIFT: _MOVED + "no further than that of stable words often does.",
    GENRE: _MOVED + "that cannot be told from a change of genre.",
    BEYOND_CHANCE: _MOVED + "there are too few words to compare it with.",
    NO_EVIDENCE: "As a whole, its use moved no further than chance allows.",
    TOO_LITTLE_DATA: "It has no verdict: it is not ranked, or there are too few authors for a test.",
}


def word_headline(row: Mapping[str, Any], sentence: str, has_lines: bool) -> Headline:
    return Headline(
        sentence,
        row["verdict"],
        word=row["word"],
        opens={"key": row["word"]} if has_lines else None,
    )


def state_word_verdict(row: Mapping[str, Any]) -> str:
    """Of a row with `verdict` and `change_bin`. Every view of a word opens with this."""
    return _OF_A_WORD[row["verdict"]].format_map(row)
