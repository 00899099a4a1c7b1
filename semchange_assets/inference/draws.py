"""Posterior draws as a long table, which Parquet can hold, and back into ArviZ's form."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from semchange_assets.inference.observations import Observations, indicators
from semchange_assets.inference.quiet import quiet_imports

if TYPE_CHECKING:
    import arviz as az


def draws_table(model: str, parameters: Mapping[str, np.ndarray]) -> pl.DataFrame:
    """The arrays are chains x draws."""
    frames = []
    for parameter, values in parameters.items():
        chain, draw = np.indices(values.shape, dtype=np.int64).reshape(2, -1)
        frame = pl.DataFrame({"chain": chain, "draw": draw, "value": values.ravel()})
        frames.append(
            frame.select(pl.lit(model).alias("model"), pl.lit(parameter).alias("parameter"), pl.all())
        )
    return pl.concat(frames)


def to_inference_data(draws_of_one_model: Any) -> "az.InferenceData":
    """One model's draws, as a polars or pandas frame in any row order, with a posterior variable for each
    parameter.

        arviz.plot_trace(to_inference_data(fits.draws.filter(model="mono")))
    """
    with quiet_imports():
        import arviz as az

    draws = pl.DataFrame(draws_of_one_model)
    if draws.is_empty() or draws.select("parameter", "chain", "draw").is_duplicated().any():
        raise ValueError("Give the draws of exactly one model: filter by study, outcome and model first.")
    shape = (draws["chain"].n_unique(), draws["draw"].n_unique())
    return az.from_dict(
        posterior={
            parameter: rows.sort("chain", "draw")["value"].to_numpy(writable=True).reshape(shape)
            for (parameter,), rows in draws.group_by("parameter", maintain_order=True)
        }
    )


def add_log_likelihood(data: "az.InferenceData", observed: Observations) -> None:
    """By author where there are authors, so that ArviZ compares models by leaving those out."""
    from scipy.stats import norm

    bins, size, shape = observed.bins, observed.size, data["posterior"]["sigma"].shape
    draws = {str(name): values.to_numpy().ravel() for name, values in data["posterior"].items()}
    even = np.full_like(draws["sigma"], 1 / (len(bins) - 1))
    shares = np.array([0 * even, *(draws.get(f"share[{label}]", even) for label in bins[1:])])
    expected = observed.exposure @ (draws["intercept"] + draws["total_effect"] * shares.cumsum(axis=0))
    if size is not None and "size_slope" in draws:
        expected += np.outer(size - size.mean(), draws["size_slope"])
    by_row = norm.logpdf(observed.y[:, None], expected, draws["sigma"])
    by_unit = by_row if observed.authors is None else indicators(observed.authors).T @ by_row
    data.add_groups(log_likelihood={"y": by_unit.T.reshape(*shape, -1)})
