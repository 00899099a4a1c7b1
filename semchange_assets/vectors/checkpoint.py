"""Keeping a trainer's matrices after each epoch, so that a killed run goes on from there."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np


@dataclass(frozen=True)
class Checkpoint:
    folder: Path | None  # which must serve one corpus and recipe alone

    def restore(self, inputs: np.ndarray, outputs: np.ndarray) -> int:
        """Fills the matrices in place, and gives the number of finished epochs."""
        if self.folder:
            with (
                suppress(OSError, ValueError, EOFError, BadZipFile),
                np.load(self.folder / "epoch.npz") as saved,
            ):
                epochs, inputs[:], outputs[:] = int(saved["epochs"]), saved["inputs"], saved["outputs"]
                return epochs
        return 0  # none is kept, or it is damaged

    def save(self, epochs: int, inputs: np.ndarray, outputs: np.ndarray) -> None:
        if self.folder:
            self.folder.mkdir(exist_ok=True)
            np.savez(self.folder / "unfinished.npz", epochs=epochs, inputs=inputs, outputs=outputs)
            (self.folder / "unfinished.npz").replace(self.folder / "epoch.npz")


NO_CHECKPOINT = Checkpoint(None)
