"""Do the collocates grow more pleasant, or less (Fonteyn & Manjavacas 2021, section 4.2)?"""

import numpy as np
import polars as pl

from semchange_assets.analyses.constructions.method.measures.base import MeanOfBlocks, Words

FEWEST_SCORED_TYPES = 10


class Sentiment(MeanOfBlocks):
    words = Words(
        "Sentiment",
        "mean sentiment (SD)",
        "the collocates' mean sentiment (in SD) goes {direction} by",
        "its collocates grow more pleasant",
        "its collocates grow less pleasant",
        size="by {:.2f} standard deviations",
    )

    def lacking(self) -> str | None:
        if reason := super().lacking():
            return reason
        if np.isnan(self.blocks.types.sentiment).any():
            return "there is no sentiment scale"
        if len(self.blocks.types.words) < FEWEST_SCORED_TYPES:
            return f"fewer than {FEWEST_SCORED_TYPES} different collocates have a sentiment"
        return None

    def values(self) -> np.ndarray:
        return self.blocks.shares @ self.blocks.types.sentiment

    @classmethod
    def telling(cls, sign: int) -> list[pl.Expr]:
        return [pl.col("late") > 0.5, sign * pl.col("sentiment") > 0.5]
