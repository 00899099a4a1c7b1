"""The compiled kernels against slow, obvious versions."""

import math
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from semchange_assets.tagging import features
from semchange_assets.tagging.perceptron import MIXERS, Perceptron
from semchange_assets.tagging.rewriting import DEAREST_REWRITING, READINGS, Rewriter, Rule

words = st.text("abe", min_size=1, max_size=4)
rules = st.builds(Rule, st.text("abe", min_size=1, max_size=2), st.text("abe", max_size=2), st.integers(1, 6))


def rewriting_cost(printed, modern, rules):
    @cache
    def cost(printed, modern):
        if not printed:
            return math.inf if modern else 0
        return min(
            (
                price + cost(printed.removeprefix(old), modern.removeprefix(new))
                for old, new, price in [(printed[0], printed[0], 0), *rules]
                if printed.startswith(old) and modern.startswith(new)
            ),
            default=math.inf,
        )

    return cost(f"^{printed}$", f"^{modern}$")


@given(st.dictionaries(words, st.integers(1, 5), min_size=1, max_size=8), st.lists(rules, max_size=6), words)
def test_the_search_finds_the_cheapest_readings(word_costs, some_rules, spelling):
    all_rules = [Rule("e$", "$", 1), *some_rules]
    listed = list(word_costs)
    rewriter = Rewriter(listed, np.array(list(word_costs.values())), all_rules, beam=math.inf)
    found = rewriter.search([spelling], np.array([math.inf]))

    rewritings = {word: rewriting_cost(spelling, word, all_rules) for word in listed}
    totals = {word: cost + word_costs[word] for word, cost in rewritings.items() if cost <= DEAREST_REWRITING}
    expected = sorted(total for total in totals.values() if total < found.cost_as_unknown[0] + 3)[:READINGS]
    assert found.costs[0, : len(expected)].tolist() == pytest.approx(expected)
    assert [totals[listed[place]] for place in found.words[0] if place >= 0] == expected


def slow_labels(weights, is_verb, is_comparative, sentence):
    rows = [list(map(int, row)) for row in sentence]
    numbered = [*enumerate(features.TYPE_TEMPLATES, 1), *enumerate(features.CONTEXT_TEMPLATES, 101)]
    labels, last_verb, comparison = [], 0, 0
    for at, row in enumerate(rows):
        scores = np.zeros(weights.shape[1], dtype=int)
        for number, parts in numbered:
            values = [
                rows[at + offset][column] if 0 <= at + offset < len(rows) else 0 for offset, column in parts
            ]
            first, second, third = [*values, values[-1], values[-1]][:3]
            hashed = ((first + (number << 56)) * MIXERS[0] + second * MIXERS[1] + third * MIXERS[2]) % 2**64
            hashed = (hashed ^ (hashed >> 32)) * MIXERS[0] % 2**64
            scores += weights[(hashed >> 40) % len(weights)]
        labels.append(int(scores.argmax()))
        last_verb = labels[-1] + 1 if is_verb[labels[-1]] else last_verb
        comparison = features.COMPARISON_REACH if is_comparative[labels[-1]] else max(comparison - 1, 0)
        row += [labels[-1] + 1, last_verb, comparison]
    return labels


@given(
    st.lists(st.lists(st.integers(0, 4), min_size=1, max_size=7), min_size=1, max_size=3), st.integers(0, 99)
)
def test_prediction_is_the_best_sum_of_weights(sentences, seed):
    random = np.random.default_rng(seed)
    weights = random.integers(-127, 128, (256, 3), dtype=np.int8)
    types = random.integers(0, 2**64, (5, features.COLUMNS), dtype=np.uint64)
    opens = np.array([at == 0 for sentence in sentences for at in range(len(sentence))])
    perceptron = Perceptron(weights, [("NN", "NOUN"), ("VB", "VERB"), ("JJR", "ADJ")])
    expected = [
        label for ids in sentences for label in slow_labels(weights, [0, 1, 0], [0, 0, 1], types[ids])
    ]
    assert perceptron.predict(types, np.concatenate(sentences), opens).tolist() == expected
