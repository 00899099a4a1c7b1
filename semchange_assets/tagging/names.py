"""Telling names from words."""

import polars as pl

NAME_SHARE = 0.25


def is_name(*same_word: str) -> pl.Expr:
    """Tagged as a name, or capitalised in a text that often has it as one: the tagger misses some."""
    tagged = pl.col("pos") == "PROPN"
    is_capitalised = pl.col("form").str.contains(r"^\p{Lu}")
    return tagged | (is_capitalised & (tagged.mean().over(same_word) >= NAME_SHARE))
