"""The bootstrap of Fonteyn & Manjavacas (2021, section 4.1), for one bin."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import polars as pl

from semchange_assets.analyses.constructions.method.clustering import best_cuts, cosine_distances


def bootstrap_clusters(
    counts: np.ndarray,
    vectors: np.ndarray,
    rng: np.random.Generator,
    *,
    replicates: int = 1000,
    draws: int = 500,
    threads: int = 1,
) -> pl.DataFrame:
    """Draw hits with replacement and cluster their distinct types, `replicates` times.

    `counts` and `vectors` have a row for each type. All draws are made first, so threads change nothing.
    """
    present = rng.multinomial(draws, counts / counts.sum(), size=replicates) > 0
    with ThreadPoolExecutor(threads) as pool:
        parts = list(
            pool.map(partial(best_cuts, cosine_distances(vectors)), np.array_split(present, threads))
        )
    return pl.DataFrame(
        {
            "replicate": np.arange(replicates),
            "n_types": present.sum(axis=1),
            "optimal_k": np.concatenate([best for best, _ in parts]),
            "silhouette": np.concatenate([scores for _, scores in parts]),
        },
        nan_to_null=True,
    )
