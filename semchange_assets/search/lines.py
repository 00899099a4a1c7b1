"""Cutting concordance lines from passages."""

import polars as pl

CONTEXT_CHARACTERS = 150  # on each side of a study's hit
QUOTED = ("left_context", "match", "right_context")


def cut_lines(reach: int) -> list[pl.Expr]:
    """From `text`, `char_start` and `char_end`, with so many characters on each side."""
    text, start, end = pl.col("text"), pl.col("char_start"), pl.col("char_end")
    parts = (
        text.str.slice((start - reach).clip(0), start.clip(0, reach)),
        text.str.slice(start, end - start),
        text.str.slice(end, reach),
    )
    return [part.alias(name) for name, part in zip(QUOTED, parts, strict=True)]


def stripped() -> pl.Expr:
    return pl.col("left_context", "right_context").str.strip_chars()


def whole_words(reach: int) -> list[pl.Expr]:
    """An ellipsis for the word that a context of that reach may have cut. It may have been stripped."""
    return [
        pl.when(side.str.len_chars() >= reach - 2).then(side.str.replace(cut_word, "…")).otherwise(side)
        for side, cut_word in ((pl.col("left_context"), r"^\S*"), (pl.col("right_context"), r"\S*$"))
    ]


def spaced() -> list[pl.Expr]:
    """Stripped contexts, ready to stand beside their match."""
    return [pl.col("left_context") + " ", pl.col("right_context").str.replace(r"^([^.,;:!?)])", " $1")]
