"""Seeded draws that depend on each item alone, so that one new text reshuffles nothing."""

import hashlib

import polars as pl

_MIXER = pl.lit(0x9E3779B97F4A7C15, pl.UInt64)


def lots(seed: int, *names: str | pl.Expr) -> pl.Expr:
    """A sort key for each row. Polars' own `hash` may change from one release to the next."""

    def draw(keys: pl.Series) -> pl.Series:
        digests = [hashlib.sha256(f"{seed}:{key}".encode()).digest() for key in keys]
        return pl.Series([int.from_bytes(digest[:8]) for digest in digests], dtype=pl.UInt64)

    return pl.concat_str(*names, separator=":").map_batches(draw, pl.UInt64, is_elementwise=True)


def mixed_lots(lot: pl.Expr, position: pl.Expr) -> pl.Expr:
    """For places in a text, from the text's lot. A hash for each of a million would be slow."""
    mixed = (lot + position.cast(pl.UInt64)) * _MIXER
    return mixed.xor(mixed // 2**32) * _MIXER
