"""The shipped word list alone, for those who only need to know whether something is a word."""

from functools import cache

import polars as pl

from semchange_assets.tagging.model import SHIPPED_FOLDER


@cache
def known_words() -> pl.Series:
    """Modern English words and names, in lower case."""
    return pl.read_parquet(SHIPPED_FOLDER / "words.parquet", columns=["word"], glob=False)["word"]


@cache
def _common_words() -> frozenset[str]:
    words = pl.read_parquet(SHIPPED_FOLDER / "words.parquet", columns=["word", "is_target"], glob=False)
    return frozenset(words.filter("is_target")["word"])


def is_common_word(word: str) -> bool:
    return word in _common_words()
