"""A study's verdicts in words. A finding is never stated without the controls that it did not pass."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

Row = Mapping[str, Any]

_NAMES = {
    "shift": "Shift",
    "diversity": "Diversity",
    "optimal_k": "Number of clusters",
    "sentiment": "Sentiment",
}
_CHANGES = {
    "shift": "the collocates from {change_bin} on differ from the earlier ones, by an energy distance of",
    "diversity": "the mean cosine distance between collocates goes {direction}, by",
    "optimal_k": "the best number of clusters goes {direction}, by",
    "sentiment": "the sentiment of new collocates goes {direction}, in standard deviations by",
}
_FAILURES = {
    "within_genre": "It does not hold within genres, so it may be a change of genre.",
    "within_corpus": "It does not hold within corpora, so it may be a change of source.",
    "without_top_collocate": "It rests on the word '{collocate}': without that, it does not hold.",
    "against_random_words": "It is not shown to exceed the change in random words of the same texts.",
}


def state_verdicts(tests: Sequence[Row], controls: Sequence[Row]) -> Iterator[str]:
    for measure, name in _NAMES.items():
        test = next(row for row in tests if row["measure"] == measure)
        if test["verdict"] == "too_little_data":
            yield f"{name}: too little data; {test['reason']}."
        elif test["verdict"] == "no_evidence":
            yield f"{name}: no evidence of change (adjusted p = {test['p_adjusted']:.2g})."
        else:
            size = "{effect:.3g} (95% interval {lower:.3g} to {upper:.3g}; adjusted p = {p_adjusted:.2g})"
            yield f"{name}: CHANGED; {_CHANGES[measure]} {size}.".format_map(test)
            caveats = [
                _caveat(row) for row in controls if row["measure"] == measure and row["outcome"] != "holds"
            ]
            yield from (f"    {line}" for line in caveats or ["It holds under all four controls."])


def _caveat(control: Row) -> str:
    if control["outcome"] == "fails":
        return _FAILURES[control["control"]].format_map(control)
    label = (
        f"without '{control['collocate']}'" if control["collocate"] else control["control"].replace("_", " ")
    )
    return f"It could not be tested {label}: {control['reason']}."
