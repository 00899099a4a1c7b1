"""Controls: could a change come from the genres, the sources, the corpora, or one word?"""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
import polars as pl

from semchange_assets.analyses.constructions.method.blocks import usable_hits
from semchange_assets.analyses.constructions.method.change import Row, against_chance
from semchange_assets.analyses.constructions.method.evidence import Evidence
from semchange_assets.inference.significance import ALPHA
from semchange_assets.inference.verdicts import BEYOND_CHANCE

STRATA = {"within_genre": "genre", "within_source": "source", "within_corpus": "corpus"}
CONTROLS = (*STRATA, "without_top_collocate")
SHUFFLES, CHUNK = 199, 50
SUSPECTS = 10  # the commonest collocates, among which the most influential is sought


def run_controls(tests: Sequence[Row], evidence: Evidence) -> Iterator[Row]:
    """For the rows of `change_tests`. The hits need `genre`, `source` and `corpus`."""
    within, without = cache(evidence.within), cache(evidence.without)
    counts = usable_hits(evidence.hits, evidence.vocabulary).group_by("collocate").len()
    suspects = counts.sort("len", "collocate", descending=[True, False])["collocate"][:SUSPECTS]

    def control(test: Row, name: str) -> Row:
        measure = test["measure"]
        if test["verdict"] != BEYOND_CHANCE:
            return _untestable("there is no change to explain")
        if column := STRATA.get(name):
            if (count := evidence.rows(measure).select(pl.col(column).drop_nulls().n_unique()).item()) < 2:
                return _untestable(f"the texts have one {column}" if count else f"no {column} is given")
            return _retest(test, within(column))
        if evidence.is_of_rates(measure):
            return _untestable(f"it does not bear on {measure}")
        word = min(suspects, key=lambda word: _remaining(test, without(word)))
        return _retest(test, without(word)) | {"collocate": word}

    for test in tests:
        yield from ({"measure": test["measure"], "control": name} | control(test, name) for name in CONTROLS)


def _untestable(reason: str) -> Row:
    return {"outcome": "untestable", "reason": reason}


def _sign(test: Row) -> float:
    return 1 if test["direction"] == "apart" or test["effect"] > 0 else -1


def _retest(test: Row, evidence: Evidence) -> Row:
    if reason := evidence.lacking(test["measure"]):
        return _untestable(reason)
    outcome = against_chance(evidence.measure(test["measure"]), SHUFFLES, CHUNK)
    holds = outcome.p_value <= ALPHA and outcome.effect * _sign(test) > 0
    return {"outcome": "holds" if holds else "fails", "effect": outcome.effect, "p_value": outcome.p_value}


def _remaining(test: Row, evidence: Evidence) -> float:
    if evidence.lacking(test["measure"]):
        return -np.inf  # the test could not even be made
    return _sign(test) * evidence.measure(test["measure"]).movement()
