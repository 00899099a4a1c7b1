"""Posterior draws as a long table, which Parquet can hold, and back into ArviZ's form."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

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


def to_inference_data(draws_of_one_model: pl.DataFrame) -> "az.InferenceData":
    """One model's draws, in any row order, with a posterior variable for each parameter."""
    with quiet_imports():
        import arviz as az

    draws = draws_of_one_model
    if draws.is_empty() or draws.select("parameter", "chain", "draw").is_duplicated().any():
        raise ValueError("Give the draws of exactly one model: filter by study, outcome and model first.")
    shape = (draws["chain"].n_unique(), draws["draw"].n_unique())
    return az.from_dict(
        posterior={
            parameter: rows.sort("chain", "draw")["value"].to_numpy(writable=True).reshape(shape)
            for (parameter,), rows in draws.group_by("parameter", maintain_order=True)
        }
    )
