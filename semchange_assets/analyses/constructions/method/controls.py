"""Controls: could a change come from the genres, the corpora, one word, or the language at large?"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from scipy.stats import norm

from semchange_assets.analyses.constructions.method.blocks import Blocks, Vocabulary, make_blocks, usable_hits
from semchange_assets.analyses.constructions.method.change import (
    Procedure,
    lacking,
    observe,
    permutation_test,
    resample,
    shuffle,
)
from semchange_assets.analyses.constructions.method.measures import make_measure
from semchange_assets.inference.significance import ALPHA

CONTROLS = ("within_genre", "within_corpus", "without_top_collocate", "against_random_words")
CENTRING_SHUFFLES, PAIRED_RESAMPLES = 50, 100
SUSPECTS = 10  # the commonest collocates, among which the most influential is sought

Row = dict[str, Any]


@dataclass(frozen=True)
class Finding:
    """A measure's result on the whole sample."""

    measure: str
    effect: float | None  # None if it could not be tested
    period: int | None = None  # for the shift, the first bin after it

    @property
    def sign(self) -> float:
        return 1 if self.measure == "shift" or (self.effect or 0) > 0 else -1

    def cut_in(self, blocks: Blocks) -> int:
        later = int(np.searchsorted(blocks.periods, self.period or 0))
        return min(max(later - 1, 0), len(blocks.periods) - 2)


def run_controls(
    finding: Finding, hits: pl.DataFrame, vocabulary: Vocabulary, procedure: Procedure
) -> Iterator[Row]:
    """`hits` are as for `make_blocks`, with `genre`, `corpus` and `random_word` too."""
    if finding.effect is None:
        results = [_untestable("the measure itself could not be tested")] * len(CONTROLS)
    else:
        results = [
            _within("genre", finding, hits, vocabulary, procedure),
            _within("corpus", finding, hits, vocabulary, procedure),
            _without_top_collocate(finding, hits, vocabulary, procedure),
            _against_random_words(finding, hits, vocabulary, procedure),
        ]
    for control, result in zip(CONTROLS, results, strict=True):
        yield {"measure": finding.measure, "control": control} | result


def _untestable(reason: str) -> Row:
    return {"outcome": "untestable", "reason": reason}


def _judged(finding: Finding, effect: float, p_value: float) -> Row:
    holds = p_value <= ALPHA and effect * finding.sign > 0
    return {"outcome": "holds" if holds else "fails", "effect": effect, "p_value": p_value}


def _retest(finding: Finding, blocks: Blocks, procedure: Procedure) -> Row:
    if reason := lacking(finding.measure, blocks):
        return _untestable(reason)
    outcome = permutation_test(finding.measure, blocks, procedure, give_up_above=ALPHA)
    return _judged(finding, outcome.effect, outcome.p_value)


def _within(
    column: str, finding: Finding, hits: pl.DataFrame, vocabulary: Vocabulary, procedure: Procedure
) -> Row:
    if hits[column].is_null().all():
        return _untestable(f"the texts' {column} is not given")
    return _retest(finding, make_blocks(hits, vocabulary, within=column), procedure)


def _without_top_collocate(
    finding: Finding, hits: pl.DataFrame, vocabulary: Vocabulary, procedure: Procedure
) -> Row:
    counts = usable_hits(hits, vocabulary).group_by("collocate").len()
    suspects = counts.sort("len", "collocate", descending=[True, False])["collocate"][:SUSPECTS]
    rests = {word: make_blocks(hits.filter(pl.col("collocate") != word), vocabulary) for word in suspects}

    def remaining(word: str) -> float:
        if lacking(finding.measure, rests[word]):
            return -np.inf  # the test could not even be made without it
        reading = observe(
            make_measure(finding.measure, rests[word], procedure.draws, procedure.own_measures),
            rests[word],
            procedure,
        )
        return finding.sign * reading.effect[finding.cut_in(rests[word])]

    word = min(rests, key=remaining)
    return _retest(finding, rests[word], procedure) | {"collocate": word}


def _against_random_words(
    finding: Finding, hits: pl.DataFrame, vocabulary: Vocabulary, procedure: Procedure
) -> Row:
    """Does the construction change more than its random words do?

    Shuffling would test whether neither changes. Here both may, so the difference is judged by resampling.
    """
    if hits["random_word"].is_null().all():
        return _untestable("there are no whole texts to draw random words from")
    paired = hits.filter(
        pl.col("collocate").is_in(vocabulary.words), pl.col("random_word").is_in(vocabulary.words)
    )
    both = [
        make_blocks(paired.with_columns(collocate=column), vocabulary)
        for column in ("collocate", "random_word")
    ]
    if reason := lacking(finding.measure, both[0]) or lacking(finding.measure, both[1]):
        return _untestable(f"among the random words, {reason}")
    cut, effects, resampled = finding.cut_in(both[0]), [], []
    for blocks in both:
        measure = make_measure(finding.measure, blocks, procedure.draws, procedure.own_measures)
        by_chance = np.mean(
            [each.effect[cut] for each in shuffle(measure, blocks, procedure, range(CENTRING_SHUFFLES))]
        )
        effects.append(observe(measure, blocks, procedure).effect[cut] - by_chance)
        resampled.append(resample(measure, blocks, procedure, PAIRED_RESAMPLES)[:, cut])
    # Random words that move the other way are no help to the finding.
    difference = effects[0] - finding.sign * max(0, finding.sign * effects[1])
    error = float(np.nanstd(resampled[0] - resampled[1], ddof=1)) + 1e-9
    return _judged(finding, float(difference), float(2 * norm.sf(abs(difference) / error)))
