"""Ordinary words as a yardstick. Over centuries, style alone sets the uses of almost any word apart."""

from collections.abc import Collection, Sequence

import numpy as np
import polars as pl

from semchange_assets.analyses.usages.method.change import shift
from semchange_assets.inference.lots import lots

COMMONEST = 1000  # from which the controls are drawn
FEWEST_USES = 5  # from a bin
QUANTILE = 0.75


def control_quota(per_bin: int) -> int:
    """Less than a chosen word's, since embedding is slow and the controls' errors average out."""
    return max(FEWEST_USES, per_bin // 4)


def choose_controls(counts: pl.LazyFrame, words: Collection[str], count: int, seed: int) -> list[str]:
    """Common nouns, verbs and adjectives at random. Another chosen word displaces at most itself."""
    return (
        counts.filter(pl.col("pos").is_in(["NOUN", "VERB", "ADJ"]))
        .group_by("lemma", "pos")
        .agg(uses=pl.sum("uses"), bins=pl.col("bin").n_unique())
        .filter(pl.col("lemma").str.contains(r"^\p{L}[\p{L}\p{M}]+$"))
        .sort("bins", "uses", "lemma", "pos", descending=True)
        .head(COMMONEST)
        .filter(~pl.col("lemma").is_in([word.partition("/")[0] for word in words]))
        .select(word=pl.format("{}/{}", "lemma", "pos"))
        .sort(lots(seed, "word"))
        .head(count)
        .collect(engine="streaming")["word"]
        .to_list()
    )


def compare(
    usages: pl.DataFrame, controls: Sequence[pl.DataFrame], change_bin: str
) -> dict[str, float | None]:
    """The word's shift, and the controls' at the same cut and over the same bins."""
    in_its_bins = pl.col("bin").is_in(usages["bin"].unique().implode())
    shifts = [each for own in controls if (each := shift(own.filter(in_its_bins), change_bin)) is not None]
    return {
        "shift": shift(usages, change_bin),
        "ordinary_shift": float(np.quantile(shifts, QUANTILE)) if shifts else None,
    }


def with_drift(words: pl.DataFrame) -> pl.DataFrame:
    is_ordinary = pl.col("verdict").is_in(["changed", "genre"]) & (
        pl.col("shift") <= pl.col("ordinary_shift")
    )
    return words.with_columns(verdict=pl.when(is_ordinary).then(pl.lit("drift")).otherwise("verdict"))
