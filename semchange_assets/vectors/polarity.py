"""Sentiment from vectors: equation 4 of Fonteyn & Manjavacas (2021)."""

from collections.abc import Sequence

import numpy as np
from gensim.models import KeyedVectors
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from semchange_assets.vectors.space import find_vector

POLES = {"positive": "good", "negative": "bad"}
ANCHORS_PER_POLE = 20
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


def score_sentiment(
    vectors: KeyedVectors, words: Sequence[str], positive: Sequence[str], negative: Sequence[str]
) -> list[float | None]:
    """Mean cosine with the positive anchors less that with the negative; None for a word with no vector."""
    axis = vectors.get_mean_vector(list(positive)) - vectors.get_mean_vector(list(negative))
    found = (find_vector(vectors, word) for word in words)
    return [None if vector is None else float(vector @ axis / np.linalg.norm(vector)) for vector in found]
