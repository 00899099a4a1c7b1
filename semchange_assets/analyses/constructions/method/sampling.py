"""Sampling a bin's hits so that no author dominates (section 3.1 of Fonteyn and Manjavacas)."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from semchange_assets.inference.authors import AUTHOR_ID
from semchange_assets.inference.lots import lots


@dataclass(frozen=True)
class Sample:
    hits: pl.DataFrame
    largest_share: float  # of one author; above the cap where that could not be met


def sample_hits(
    hits: pl.DataFrame, *, seed: int, max_hits: int = 800, min_hits: int = 10, max_author_share: float = 0.25
) -> Sample:
    """The largest sample in which no author has more than their share, or none if the bin is too thin.

    `hits` needs `attestation_id`, `author`, `year` and `bin`.
    """
    if len(hits) < min_hits:
        return Sample(hits.clear(), 0.0)
    drawn = (
        hits.with_columns(AUTHOR_ID, lot=lots(seed, "attestation_id"))
        .sort("lot")
        .with_columns(turn=pl.int_range(pl.len()).over("author_id"))
    )
    counts = drawn.group_by("author_id").len()["len"].to_numpy()
    for size in range(min(max_hits, len(hits)), min_hits - 1, -1):
        quota = int(size * max_author_share + 1e-9)
        if np.minimum(counts, quota).sum() >= size:
            chosen = drawn.filter(pl.col("turn") < quota).head(size)
            break
    else:  # too few authors for the cap: let them take turns
        chosen = drawn.sort("turn", "lot").head(max_hits)
    largest = chosen.group_by("author_id").len()["len"].to_numpy().max()
    return Sample(chosen.select(hits.columns).sort("attestation_id"), largest / len(chosen))
