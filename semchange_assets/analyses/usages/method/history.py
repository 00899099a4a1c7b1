"""One word's change and senses, from its embedded usages."""

from collections.abc import Sequence
from typing import Any

import polars as pl
from threadpoolctl import threadpool_limits

from semchange_assets.analyses.usages.method.change import measure_change, vectors_of
from semchange_assets.analyses.usages.method.clusters import cluster_usages
from semchange_assets.analyses.usages.method.controls import compare


def analyse_word(
    usages: pl.DataFrame, controls: Sequence[pl.DataFrame], max_senses: int, permutations: int, seed: int
) -> tuple[dict[str, Any], pl.DataFrame]:
    """Columns of `usage_change`, and the usages with their senses. All have bin, voice, genre and vector."""
    vectors = vectors_of(usages)
    with threadpool_limits(1):
        senses = cluster_usages(vectors, max_senses, seed)
        change = measure_change(usages, vectors, permutations, seed)
        if change_bin := change.get("change_bin"):
            change |= compare(usages, controls, str(change_bin))
    uses = usages.drop("vector").with_columns(sense=senses.labels, typicality=senses.typicality)
    return change | {"silhouette": senses.silhouette}, uses
