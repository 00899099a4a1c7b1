"""A study's verdicts in words. A finding is never stated without the controls that it did not pass."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

Row = Mapping[str, Any]

DRIVERS_NAMED = 4
MEASURE_NAMES = {
    "shift": "Shift",
    "diversity": "Diversity",
    "optimal_k": "Number of clusters",
    "sentiment": "Sentiment",
}
_CHANGES = {
    "shift": "the collocates from {change_bin} on differ from the earlier ones, by an energy distance of",
    "diversity": "the mean cosine distance between collocates goes {direction}, by",
    "optimal_k": "the best number of clusters goes {direction}, by",
    "sentiment": "beyond what shuffled dates give, new collocates' sentiment (in SD) goes {direction}, by",
}
_FAILURES = {
    "within_genre": "It does not hold within genres, so it may be a change of genre.",
    "within_corpus": "It does not hold within corpora, so it may be a change of source.",
    "without_top_collocate": "It rests on the word '{collocate}': without that, it does not hold.",
    "against_random_words": "It is not shown to exceed the change in random words of the same texts.",
}


class Statement(NamedTuple):
    measure: str
    verdict: str
    sentence: str
    caveats: list[str]
    is_qualified: bool = False  # a change that failed a control


def statements(
    tests: Sequence[Row], controls: Sequence[Row], drivers: Sequence[Row] = ()
) -> Iterator[Statement]:
    own_measures = {row["measure"]: row["measure"] for row in tests if row["measure"] not in MEASURE_NAMES}
    for measure, name in (MEASURE_NAMES | own_measures).items():
        test = next(row for row in tests if row["measure"] == measure)
        stated = partial(Statement, measure, test["verdict"])
        if test["verdict"] == "too_little_data":
            yield stated(
                f"{name}: no test is possible.",
                [
                    f"{test['reason'][0].upper()}{test['reason'][1:]}."
                    if name not in own_measures
                    else f"{test['reason']}."
                ],
            )
        elif test["verdict"] == "no_evidence":
            caveat = (
                f"With {test['hits']:,} hits from {test['blocks']:,} authors or texts, a small change would "
                f"be missed."
            )
            yield stated(
                f"{name}: no more change than chance could explain (adjusted p = {test['p_adjusted']:.2g}).",
                [caveat],
            )
        else:
            size = "{effect:.3g} (95% interval {lower:.3g} to {upper:.3g}; adjusted p = {p_adjusted:.2g})"
            own = [row for row in controls if row["measure"] == measure and row["outcome"] != "holds"]
            caveats = [_caveat(row) for row in sorted(own, key=lambda row: row["outcome"])]
            yield stated(
                f"{name}: "
                + f"{_CHANGES.get(measure, 'it goes {direction}, by')} {size}.".format_map(test)
                + (_moves(drivers) if measure == "shift" else ""),
                caveats or ["It holds under all four controls."],
                any(row["outcome"] == "fails" for row in own),
            )


def state_verdicts(
    tests: Sequence[Row], controls: Sequence[Row], drivers: Sequence[Row] = ()
) -> Iterator[str]:
    for each in statements(tests, controls, drivers):
        yield f"{each.verdict.replace('_', ' ').upper()}. {each.sentence}"
        yield from (f"    {caveat}" for caveat in each.caveats)


def _moves(drivers: Sequence[Row]) -> str:
    moves = ["{collocate} ({share_before:.0%} to {share_after:.0%})".format_map(row) for row in drivers]
    return f" It comes most from {', '.join(moves)}." if moves else ""


def _caveat(control: Row) -> str:
    if control["outcome"] == "fails":
        return _FAILURES[control["control"]].format_map(control)
    label = (
        f"without '{control['collocate']}'" if control["collocate"] else control["control"].replace("_", " ")
    )
    return f"It could not be tested {label}: {control['reason']}."
