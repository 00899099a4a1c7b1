"""Simulated corpora of hits, with the things that fool a naive test, and a change if one is planted."""

import numpy as np
import polars as pl

from semchange_assets.analyses.constructions.method.blocks import Vocabulary
from semchange_assets.analyses.constructions.method.sampling import sample_hits

CLASSES, WORDS_IN_A_CLASS, DIMENSIONS = 6, 12, 50
NEW_CLASS = CLASSES - 1


def vocabulary(rng):
    """Words of one class have a cosine of about 0.55, and others about 0.25, as trained verbs do."""
    classes = np.arange(CLASSES).repeat(WORDS_IN_A_CLASS)
    common, centres = rng.normal(size=DIMENSIONS), rng.normal(size=(CLASSES, DIMENSIONS))
    vectors = 0.5 * common + 0.55 * centres[classes] + 0.67 * rng.normal(size=(len(classes), DIMENSIONS))
    # Rare words are the more positive, which biases a naive trend in sentiment.
    sentiment = rng.normal(size=len(classes)) + np.tile(np.linspace(-1, 1, WORDS_IN_A_CLASS), CLASSES)
    return Vocabulary([f"w{word:02}" for word in range(len(classes))], vectors, sentiment), classes


def simulate(seed, blocks=(30, 30, 30, 30), hits_per_block=3.4, planted=0.0, fading=False, uneven=False):
    """Sampled hits and their vocabulary.

    Each author has habits of their own, and the prolific favour the commonest word. With `uneven`, the early
    bins also have the more prolific authors. `planted` is the later hits' share from a class never seen
    before. With `fading`, one word goes from 60% of the hits to 5%, and nothing else changes.
    """
    rng = np.random.default_rng(seed)
    words, classes = vocabulary(rng)
    usual = 1 / (1 + np.tile(np.arange(WORDS_IN_A_CLASS), CLASSES)) / (1 + classes) * (classes != NEW_CLASS)
    new = 1 / (1 + np.arange(len(classes)) % WORDS_IN_A_CLASS) * (classes == NEW_CLASS)
    rows = []
    for period, count in enumerate(blocks):
        lateness = period / (len(blocks) - 1)
        skew = rng.lognormal(sigma=1.2, size=count)
        extra = count * (hits_per_block * (3 - 2 * lateness if uneven else 1) - 1)
        for block, size in enumerate(1 + rng.multinomial(round(extra), skew / skew.sum())):
            habit = rng.gamma(10 * usual / usual.sum() + 1e-12) + 1e-9 * usual
            favourite = 0.6 - 0.55 * lateness if fading else min(0.6, 0.12 * np.log2(size))
            shares = (1 - favourite) * habit / habit.sum() + favourite * (np.arange(len(classes)) == 0)
            novelty = planted * (lateness > 0.5)
            drawn = rng.choice(words.words, size, p=(1 - novelty) * shares + novelty * new / new.sum())
            rows += [(period, f"{period}-{block}", str(word)) for word in drawn]
    hits = pl.DataFrame(rows, ["period", "voice", "collocate"], orient="row").with_columns(
        attestation_id=pl.int_range(pl.len()).cast(str), doc_id="voice", author="voice"
    )
    samples = [sample_hits(each, seed=seed).hits for each in hits.partition_by("period")]
    return pl.concat(samples), words
