"""Finding the Latin and French that English texts quote, by the company that it keeps."""

import numpy as np
import polars as pl

from semchange_assets.analyses.ranking.method.text import LEMMA
from semchange_assets.vectors.geometry import unit

_SURELY = (
    "quod et est non qui ut sed ad cum quae enim autem sunt nec vel etiam quam esse",
    "les des une dans que vous je il du le pas qu'il nous elle",
)
FEWEST_SURE, NEAR = 5, 0.5


def is_foreign(vocabulary: pl.DataFrame, vectors: np.ndarray) -> np.ndarray:
    units, found = unit(vectors - vectors.mean(axis=0)), np.zeros(len(vectors), bool)
    for words in _SURELY:
        is_sure = vocabulary.select(LEMMA.is_in(words.split())).to_series().to_numpy()
        if is_sure.sum() >= FEWEST_SURE:
            found |= is_sure | (units @ unit(units[is_sure].mean(axis=0, keepdims=True))[0] >= NEAR)
    return found
