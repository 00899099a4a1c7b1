"""Does the construction spread to collocates of other word classes?"""

import numpy as np
import polars as pl

from semchange_assets.analyses.constructions.method.measures.base import MeanOfBlocks, Words


class WordClass(MeanOfBlocks):
    """The share of collocates outside their commonest class."""

    words = Words(
        "Word class",
        "share outside the commonest class",
        "the share of collocates outside their commonest class goes {direction} by",
        "it spreads to other word classes",
        "it keeps more to one word class",
        size="by {:.1%} of its hits",
    )

    def lacking(self) -> str | None:
        is_one_class = not self.blocks.in_other_classes.any()
        return super().lacking() or ("the collocates are all of one class" if is_one_class else None)

    def values(self) -> np.ndarray:
        return self.blocks.in_other_classes

    @classmethod
    def telling(cls, sign: int) -> list[pl.Expr]:
        return [pl.col("is_of_another_class")]
