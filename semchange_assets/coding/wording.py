"""What the researcher's coded columns show, in words."""

from collections.abc import Mapping
from typing import Any

from semchange_assets.inference.verdicts import NO_EVIDENCE, TOO_LITTLE_DATA


def state_code(test: Mapping[str, Any]) -> str:
    """Of a row of `code_tests`."""
    waiting = f" This leaves out {test['waiting']:,} hit(s) that came later, until their sample is coded."
    return _verdict(test) + waiting * bool(test["waiting"])


def _verdict(test: Mapping[str, Any]) -> str:
    name, sample = f"Your column {test['code']}", f"{test['hits']:,} coded hits in the random sample"
    if test["verdict"] == TOO_LITTLE_DATA:
        return (
            f"{name} cannot be tested, with {sample}: it needs two values, and five authors in each of "
            "two bins."
        )
    evidence = f"({sample}; adjusted p = {test['p_adjusted']:.2g})"
    if test["verdict"] == NO_EVIDENCE:
        return f"{name} differs no more than chance could explain {evidence}."
    genre = {
        "holds": " That holds within genres.",
        "fails": " That cannot be told from a change of genre.",
        "untestable": " It could not be tested within genres.",
    }
    return (
        f"{name} differs over time, most at {test['change_bin']} "
        f"{evidence}.{genre.get(test['within_genre'], '')}"
    )
