"""Keeping a trainer's matrices after each epoch, so that a killed run goes on from there."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np


@dataclass(frozen=True)
class Checkpoint:
    folder: Path | None  # which must serve one corpus and recipe alone

    def restore(self, inputs: np.ndarray, outputs: np.ndarray) -> int:
        """Fills the matrices in place, and gives the number of finished epochs."""
        if not self.folder or not (self.folder / "epoch.npz").exists():
            return 0
        with np.load(self.folder / "epoch.npz") as saved:
            inputs[:], outputs[:] = saved["inputs"], saved["outputs"]
            return int(saved["epochs"])

    def save(self, epochs: int, inputs: np.ndarray, outputs: np.ndarray) -> None:
        if self.folder:
            self.folder.mkdir(exist_ok=True)
            np.savez(self.folder / "unfinished.npz", epochs=epochs, inputs=inputs, outputs=outputs)
            (self.folder / "unfinished.npz").replace(self.folder / "epoch.npz")


NO_CHECKPOINT = Checkpoint(None)
