"""The settings of skip-gram training, which both trainers share."""

from dataclasses import dataclass

NEGATIVES = 5
NEGATIVE_POWER = 0.75


@dataclass(frozen=True)
class Recipe:
    """The defaults are those of Fonteyn & Manjavacas (2021), or gensim's where they state none."""

    dimensions: int = 200
    window: int = 20
    epochs: int = 5
    rate: float = 0.025
    final_rate: float = 0.0001
    subsampling: float = 1e-3
    seed: int = 1
    threads: int = 1
