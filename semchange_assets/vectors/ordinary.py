"""Ordinary words as a yardstick. Over centuries, style alone sets the uses of almost any word apart."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from semchange_assets.inference.blocks import group_bins
from semchange_assets.vectors.geometry import unit

MAIN_AXES = 3
STYLE_DOUBT = 30  # uses; a period's style is shrunk by as many


def numbered(labels: np.ndarray | pl.Series) -> np.ndarray:
    """From 0, with none skipped."""
    return pl.Series(labels).rank("dense").cast(pl.Int64).to_numpy() - 1


def centres_of(vectors: np.ndarray, labels: np.ndarray, doubt: float = 0) -> np.ndarray:
    """Each label's mean, as if it had `doubt` more vectors at the origin."""
    sizes = (np.bincount(labels) + doubt).clip(1).astype(vectors.dtype)
    return csr_array((1 / sizes[labels], (labels, np.arange(len(labels))))) @ vectors


def spread_and_variety(vectors: np.ndarray) -> np.ndarray:
    """Of one word's uses: their variance, and its part along the main axes."""
    centred = vectors - vectors.mean(axis=0)
    variances = np.linalg.eigvalsh(min(centred @ centred.T, centred.T @ centred, key=len)) / len(vectors)
    return np.array([variances.sum(), variances[-MAIN_AXES:].sum()]).clip(0)


def shift(vectors: np.ndarray, blocks: np.ndarray, is_after: np.ndarray) -> float | None:
    """The mean cosine distance across a cut, less that within its sides.

    The uses of one block weigh as one, and are not compared, so a small sample is not biased.
    """
    centres, within = [], []
    for side in (~is_after, is_after):
        if (count := len(present := np.unique(blocks[side]))) < 2:
            return None
        means = centres_of(vectors[side], np.searchsorted(present, blocks[side]))
        centres.append(means.mean(axis=0))
        within.append(((means.sum(axis=0) ** 2).sum() - (means**2).sum()) / (count * (count - 1)))
    return float(np.mean(within) - centres[0] @ centres[1])


def blocks_of(uses: pl.DataFrame) -> np.ndarray:
    """One author's uses in one bin are a block."""
    return numbered(uses.select(pl.struct("bin", "author_id")).to_series())


def style_of(bins: pl.Series, styles: pl.DataFrame) -> np.ndarray | float:
    """By use, from `period_styles`."""
    if styles.is_empty():
        return 0
    matrix = styles["style"].explode().to_numpy().reshape(len(styles), -1)
    return matrix[bins.replace_strict(styles["bin"], range(len(styles)))]


def describe_periods(uses: pl.DataFrame, vectors: np.ndarray, bins: pl.Series) -> pl.DataFrame:
    """Rows of `period_styles` for the bins, from ordinary words' uses with `word`, `bin` and `author_id`."""
    rows, periods = group_bins(bins.unique().sort().to_frame("bin"))
    period = uses.join(rows, on="bin", maintain_order="left")["period"].to_numpy()
    words, blocks = numbered(uses["word"]), blocks_of(uses)
    styles = np.zeros((len(periods), vectors.shape[1]), vectors.dtype)
    styles[: period.max() + 1] = centres_of(vectors - centres_of(vectors, words)[words], period, STYLE_DOUBT)
    vectors = unit(vectors - styles[period])
    by_word = [np.flatnonzero(words == word) for word in range(words.max() + 1)]
    spread, variety = np.mean([spread_and_variety(vectors[own]) for own in by_word], axis=0)
    shifts = [
        pl.Series([shift(vectors[own], blocks[own], period[own] >= cut) for own in by_word], dtype=pl.Float64)
        for cut in range(len(periods))
    ]
    return rows.select(
        "bin",
        style=pl.Series(styles).arr.to_list().gather(rows["period"]),
        shift=pl.Series([each.median() for each in shifts], dtype=pl.Float64).gather(rows["period"]),
        spread=spread,
        variety=variety,
    )
