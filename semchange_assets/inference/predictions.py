"""What a fitted model expects in each bin: the triptych of Fonteyn & Manjavacas (2021, figure 1)."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from semchange_assets.inference.posterior import Posterior
from semchange_assets.inference.summaries import INTERVAL

SIZE_PERCENTILES = (25, 50, 75)


def predict(
    model: str, posterior: Posterior, bins: Sequence[str], size: np.ndarray | None, rng: np.random.Generator
) -> pl.DataFrame:
    """95% intervals for the mean (`mean_lower`, `mean_upper`) and for a new observation."""
    panels: list[tuple[int | None, float | None]] = [(None, None)]
    if size is not None and posterior.design.has_size:
        panels = [(percentile, float(np.percentile(size, percentile))) for percentile in SIZE_PERCENTILES]
    bin_means = posterior.bin_means()
    # Common random numbers for all bins, used with both signs (antithetic), keep the band smooth.
    noise = rng.normal(0, posterior.sigma.ravel())
    frames = []
    for percentile, held_size in panels:
        means = bin_means if held_size is None else bin_means + posterior.size_effects(np.array([held_size]))
        mean_lower, mean_upper = np.quantile(means, INTERVAL, axis=1)
        lower, upper = np.quantile(np.hstack([means + noise, means - noise]), INTERVAL, axis=1)
        columns = {
            "model": [model] * len(bins),
            "bin": list(bins),
            "size_percentile": pl.Series([percentile] * len(bins), dtype=pl.Int64),
            "size": pl.Series([held_size] * len(bins), dtype=pl.Float64),
            "mean": means.mean(axis=1),
            "mean_lower": mean_lower,
            "mean_upper": mean_upper,
            "lower": lower,
            "upper": upper,
        }
        frames.append(pl.DataFrame(columns))
    return pl.concat(frames)
