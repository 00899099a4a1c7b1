"""Vectors as directions."""

import numpy as np


def unit(vectors: np.ndarray) -> np.ndarray:
    """Along the last axis. A vector of zeros stays so."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
