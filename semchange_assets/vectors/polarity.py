"""Choosing the words that anchor the sentiment scale (section 4.2 of Fonteyn & Manjavacas 2021)."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from semchange_assets.project.errors import SettingsError
from semchange_assets.vectors.lookup import POLES
from semchange_assets.vectors.text import prepare_word

FEW_ANCHORS = 20
CLEAR_VALENCE = 1.0  # on VADER's scale of -4 to 4; weaker words are as good as neutral


def anchor_candidates(vectors: KeyedVectors, polarity: str) -> list[tuple[str, float]]:
    """Words of that polarity in the VADER lexicon, by falling cosine with *good* or *bad*."""
    pole, sign = POLES[polarity], 1 if polarity == "positive" else -1
    if pole not in vectors:
        return []
    lexicon = SentimentIntensityAnalyzer().lexicon
    words = [
        word
        for word, valence in lexicon.items()
        if sign * valence >= CLEAR_VALENCE and word != pole and word.isalpha() and word in vectors
    ]
    cosines = np.clip(1 - vectors.distances(pole, words), -1, 1).tolist() if words else []
    return sorted(zip(words, cosines, strict=True), key=lambda pair: (-pair[1], pair[0]))


def choose_anchors(
    vectors: KeyedVectors, own: Mapping[str, Sequence[str]], steady: Callable[[list[str]], set[str]] = set
) -> tuple[list[dict[str, Any]], list[str]]:
    """Rows of `polarity_anchors`, and notes.

    `own` are the researcher's; `steady` picks those of all periods. All the lexicon's clear words are taken:
    the nearest neighbours of *good* (*well*, *sure*, *profitable*) measure frequency as much as valence.
    """
    if both := set(own["positive"]) & set(own["negative"]):
        raise SettingsError(f"[sentiment] lists {', '.join(sorted(both))} as both positive and negative.")
    candidates = {polarity: anchor_candidates(vectors, polarity) for polarity in POLES if not own[polarity]}
    stable = steady([word for ranked in candidates.values() for word, _ in ranked])
    stable -= {*own["positive"], *own["negative"]}
    rows, notes = [], []
    for polarity in POLES:
        keys = {prepare_word(word) or word: None for word in own[polarity]}
        if missing := [word for word in keys if word not in vectors]:
            notes.append(f"These {polarity} words have no vector and are left out: {', '.join(missing)}.")
        ranked = [pair for pair in candidates.get(polarity, []) if pair[0] in stable]
        chosen: Sequence[tuple[str, float | None]] = ranked or [
            (word, None) for word in keys if word in vectors
        ]
        if polarity in candidates and len(chosen) < FEW_ANCHORS:
            notes.append(
                f"Only {len(chosen)} words that the VADER lexicon rates as {polarity} have a vector and are "
                f"used in every bin. You can give a list of your own as `{polarity}` under [sentiment]."
            )
        rows += [{"polarity": polarity, "word": word, "similarity": cosine} for word, cosine in chosen]
    return rows, notes
