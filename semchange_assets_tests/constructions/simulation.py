"""Simulated corpora of hits, with the things that fool a naive test, and a change if one is planted."""

import numpy as np
import polars as pl

from semchange_assets.analyses.constructions.method.blocks import Vocabulary
from semchange_assets.analyses.constructions.method.evidence import Evidence
from semchange_assets.analyses.constructions.method.rates import Writers
from semchange_assets.analyses.constructions.method.sampling import sample_hits

CLASSES, WORDS_IN_A_CLASS, DIMENSIONS = 6, 12, 50
NEW_CLASS = CLASSES - 1


def vocabulary(rng):
    """Words of one class have a cosine of about 0.55, and others about 0.25, as trained verbs do."""
    classes = np.arange(CLASSES).repeat(WORDS_IN_A_CLASS)
    common, centres = rng.normal(size=DIMENSIONS), rng.normal(size=(CLASSES, DIMENSIONS))
    vectors = 0.5 * common + 0.55 * centres[classes] + 0.67 * rng.normal(size=(len(classes), DIMENSIONS))
    sentiment = rng.normal(size=len(classes)) + 1.5 * (classes == NEW_CLASS)
    return Vocabulary([f"w{word:02}" for word in range(len(classes))], vectors, sentiment), classes


def simulate(
    seed,
    blocks=(30, 30, 30, 30),
    hits_per_block=3.4,
    planted=0.0,
    fading=False,
    uneven=False,
    words_seed=None,
):
    """Sampled hits and their vocabulary.

    Each author has habits of their own, and the prolific favour the commonest word. With `uneven`, the early
    bins also have the more prolific authors. `planted` is the later hits' share from a class of pleasant
    adjectives never seen before. With `fading`, one word goes from 60% of the hits to 5%, and nothing else changes.
    """
    rng = np.random.default_rng(seed)
    words, classes = vocabulary(rng if words_seed is None else np.random.default_rng(words_seed))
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
    hits = pl.DataFrame(rows, ["period", "author_id", "collocate"], orient="row").with_columns(
        attestation_id=pl.int_range(pl.len()).cast(str),
        doc_id="author_id",
        author="author_id",
        collocate_pos=pl.when(pl.col("collocate") >= f"w{4 * WORDS_IN_A_CLASS}")
        .then(pl.lit("ADJ"))
        .otherwise(pl.lit("VERB")),
        **dict.fromkeys(["genre", "source", "corpus"], pl.lit("one")),
    )
    dated = hits.with_columns(
        year=1700, bin=pl.lit("1700-1749")
    )  # for anonymous hits, of which there are none
    samples = [sample_hits(each, seed=seed).hits for each in dated.partition_by("period")]
    return pl.concat(samples).with_columns(bin="period"), words


def simulate_rates(seed, blocks=(30, 30, 30, 30), growth=1.0, late_fiction=0.5):
    """Texts of very unequal length, and each hit's text. Fiction has three times the rate of the rest."""
    rng, period = np.random.default_rng(seed), np.arange(len(blocks)).repeat(blocks)
    lateness = period / (len(blocks) - 1)
    is_fiction = rng.random(len(period)) < (1 - late_fiction) + (2 * late_fiction - 1) * lateness
    words = np.ceil(rng.lognormal(9.5, 1.2, len(period))).astype(int)
    rates = 5e-5 * growth ** (lateness > 0.5) * 3**is_fiction * rng.gamma(2, 1 / 2, len(period))
    texts = pl.DataFrame(
        {"period": period, "words": words, "genre": np.where(is_fiction, "fiction", "letter")}
    ).with_columns(
        **dict.fromkeys(["doc_id", "author_id"], pl.int_range(pl.len()).cast(str)),
        **dict.fromkeys(["source", "corpus"], pl.lit("one")),
        bin="period",
    )
    return Writers(texts), texts["doc_id"].gather(np.arange(len(period)).repeat(rng.poisson(rates * words)))


def evidence(seed, growth=1.0, late_fiction=0.5, **design):
    rates = simulate_rates(seed, design.get("blocks", (30,) * 4), growth, late_fiction)
    return Evidence(*simulate(seed, **design), *rates, seed=seed)
