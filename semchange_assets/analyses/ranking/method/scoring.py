"""One score from both views, the kind of a change, and the verdict."""

import numpy as np
import polars as pl
from scipy.special import ndtr

from semchange_assets.inference.significance import ALPHA, benjamini_hochberg
from semchange_assets.inference.verdicts import judge
from semchange_assets.inference.yardstick import AMONG_WORDS, above_the_still

# In medians. The encoder's sample is small: below its floor it would make a verdict turn on the seed.
COMPANY_FLOOR, MEANING_FLOOR = 0.3, 6
FEWEST_FOR_A_NULL = 200
PHRASE, GRAMMAR = 0.3, 0.4  # the change in one neighbour's share of the uses


def in_medians(excess: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Both are by view first. A word that the encoder has not read counts there as the median word."""
    is_read = np.isfinite(sizes).all(axis=0)
    common = sizes[:, is_read if is_read.any() else np.isfinite(sizes[0])]
    medians = np.median(np.abs(np.nan_to_num(common, nan=1)), axis=1) + 1e-12
    company, meanings = (own / median for own, median in zip(excess, medians, strict=True))
    return np.array([company, np.nan_to_num(meanings, nan=1)]).clip(0)


def scores(excess: np.ndarray, sizes: np.ndarray, phrase_gaps: np.ndarray) -> np.ndarray:
    """Σ log(excess · (1 - gap)²) over the views, each above its floor, against the words that stood still.

    A neighbour whose share of the uses changes by `gap` explains that much of the distance. The words
    that the encoder has not read have a null of their own, since a topic or two can move a rare word far.
    """

    def joined(values: np.ndarray) -> np.ndarray:
        company, meanings = in_medians(values, sizes) * (1 - phrase_gaps) ** 2
        return np.log(company + COMPANY_FLOOR) + np.log(np.hypot(meanings, MEANING_FLOOR))

    own, reference, is_read = joined(excess), joined(sizes), np.isfinite(sizes[1])
    for group in (is_read, ~is_read):
        like = reference[group & np.isfinite(reference)]
        own[..., group] = above_the_still(
            own[..., group], like if len(like) >= FEWEST_FOR_A_NULL else reference[np.isfinite(reference)]
        )
    return own


def with_verdicts(words: pl.DataFrame) -> pl.DataFrame:
    """From `score`, `p_value` and `p_within_genre`. The last two are empty where there was no test.

    Between centuries every common word moves beyond chance, so a change must also outdo stable words.
    """
    words = words.with_columns(
        p_adjusted=benjamini_hochberg(words["p_value"]), percentile=100 * ndtr(words["score"].to_numpy())
    )
    is_unusual = pl.col("percentile") >= AMONG_WORDS
    # What is only drift needs no genre to explain it.
    by_genre = (pl.col("p_within_genre") > ALPHA) & is_unusual
    answers = words.select(pl.col("p_adjusted") <= ALPHA, is_unusual, by_genre)
    return words.with_columns(verdict=pl.Series([judge(*row) for row in answers.rows()], dtype=pl.String))


def with_kinds(words: pl.DataFrame, neighbours: pl.DataFrame) -> pl.DataFrame:
    """From `row`, `is_content`, and `meaning`, the encoder's excess in medians; and `leading_neighbours`."""
    gap, is_fixed = pl.col("gap"), pl.col("is_content_neighbour")
    marked = (
        neighbours.join(words.select("row", "meaning"), on="row")
        .filter(
            pl.when(is_fixed)
            .then(gap >= PHRASE)
            .otherwise((gap >= GRAMMAR) & (pl.col("meaning") < MEANING_FLOOR / 2))
        )
        .sort("is_content_neighbour", descending=True)
        .unique("row", keep="first")
        .select("row", "pattern", "share_before", "share_after", "is_content_neighbour")
    )
    is_grammar = is_fixed.is_not_null() | ~pl.col("is_content")
    kind = (
        pl.when(is_fixed)
        .then(pl.lit("phrase"))
        .when(is_grammar)
        .then(pl.lit("grammar"))
        .otherwise(pl.lit("sense"))
    )
    return words.join(marked, on="row", how="left", maintain_order="left").with_columns(kind=kind)
