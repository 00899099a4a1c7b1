"""From labelled sentences to a model."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from semchange_assets.project.errors import SemchangeError
from semchange_assets.tagging.lexicon import Lexicon
from semchange_assets.tagging.model import MOST_LABELS, Model, lemma_key
from semchange_assets.tagging.perceptron import fit
from semchange_assets.tagging.tagsets import PLAIN_PENN_TAG
from semchange_assets.tagging.training.sentences import Sentence, as_tokens
from semchange_assets.tagging.vocabulary import Vocabulary

_MOST_ROWS = 1 << 18


def _label_set(counts: Counter[tuple[str, str]]) -> list[tuple[str, str]]:
    """The commonest pairs of fine and Universal tag, with room for one of each Universal tag."""
    ranked = sorted(counts, key=lambda label: (-counts[label], label))
    commonest = {pos: (tag, pos) for tag, pos in reversed(ranked)}
    others = [label for label in ranked if label not in commonest.values()]
    return sorted([*commonest.values(), *others[: MOST_LABELS - len(commonest)]])


def fit_model(
    sentences: Sequence[Sentence], language: str, lexicon: Lexicon | None, epochs: int, seed: int
) -> Model:
    words = [word for sentence in sentences for word in sentence]
    counts = Counter((word.tag, word.pos) for word in words if word.pos)
    if not counts:
        raise SemchangeError("The gold has no tagged words to learn from.")
    if lexicon is None and len(counts) > MOST_LABELS:  # a rich morphological tagset
        words = [word._replace(tag=PLAIN_PENN_TAG.get(word.pos, "")) for word in words]
        counts = Counter((word.tag, word.pos) for word in words if word.pos)
    labels = _label_set(counts)
    number = {label: place for place, label in enumerate(labels)}
    tokens = as_tokens(sentences)
    typed = Vocabulary(lexicon).types_of(tokens)
    right = np.array([number.get((word.tag, word.pos), -1) for word in words])
    rows = min(_MOST_ROWS, 1 << (16 * len(words)).bit_length())
    chance = np.random.default_rng(seed)
    order = np.concatenate([chance.permutation(len(sentences)) for _ in range(epochs)])
    weights = fit(typed.rows, typed.type_id, tokens.opens_sentence, right, labels, rows, order, seed)

    lemmas: dict[str, str] = {}
    if lexicon is None:
        seen = Counter((lemma_key(w.form.lower(), w.pos), w.lemma.lower()) for w in words if w.lemma)
        lemmas = dict(pair for pair, _ in reversed(seen.most_common()))
    return Model(language, labels, weights, lemmas)
