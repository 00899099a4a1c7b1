"""Seeded draws that depend on each item alone, so that one new text reshuffles nothing."""

import hashlib

import polars as pl


def lots(seed: int, *names: str | pl.Expr) -> pl.Expr:
    """A sort key for each row. Polars' own `hash` may change from one release to the next."""

    def draw(keys: pl.Series) -> pl.Series:
        digests = [hashlib.sha256(f"{seed}:{key}".encode()).digest() for key in keys]
        return pl.Series([int.from_bytes(digest[:8]) for digest in digests], dtype=pl.UInt64)

    return pl.concat_str(*names, separator=":").map_batches(draw, pl.UInt64, is_elementwise=True)
