"""Vectors as directions."""

import numpy as np
import polars as pl


def unit(vectors: np.ndarray) -> np.ndarray:
    """Along the last axis. A vector of zeros stays so."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def as_bytes(vectors: np.ndarray) -> pl.Series:
    scaled = np.rint(127 * vectors / np.abs(vectors).max(axis=1, keepdims=True).clip(1e-9)).astype(np.int8)
    return pl.Series([row.tobytes() for row in scaled], dtype=pl.Binary)


def unpacked(stored: pl.Series) -> np.ndarray:
    """Unit vectors from `as_bytes`, of which there must be one."""
    vectors = np.frombuffer(b"".join(stored), np.int8).reshape(len(stored), -1).astype(np.float32)
    vectors /= np.sqrt(np.einsum("uv,uv->u", vectors, vectors))[:, None]
    return vectors
