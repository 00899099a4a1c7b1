"""A word's verdict, in words."""

from collections.abc import Mapping
from typing import Any

from semchange_assets.report.parts import Headline

ADJUSTED_P = "How often shuffled dates give as much, allowing for the number of things tested."
_VERDICTS = {
    "changed": "That is beyond chance",
    "genre": "That is beyond chance, but cannot be told from a change of genre",
    "no_evidence": "That is within chance",
    "too_little_data": "There are too few authors for a test",
}


def state_verdict(row: Mapping[str, Any]) -> str:
    if row["verdict"] == "drift":
        return "That is beyond chance, but cannot be told from the drift of the language as a whole."
    within = "within genres, " if row["verdict"] == "genre" else ""
    p = "" if row["p_adjusted"] is None else f" ({within}adjusted p = {row['p_adjusted']:.2g})"
    return f"{_VERDICTS[row['verdict']]}{p}."


def word_headline(row: Mapping[str, Any], sentence: str, has_lines: bool) -> Headline:
    is_qualified = row["verdict"] in ("genre", "drift")
    return Headline(
        sentence,
        "perhaps genre" if row["verdict"] == "genre" else row["verdict"],
        "qualified" if is_qualified else "",
        word=row["word"],
        opens={"key": row["word"]} if has_lines else None,
    )
