"""A trained tagger's file: a NumPy archive of plain arrays, with nothing pickled."""

import json
import zipfile
import zlib
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from semchange_assets.project.errors import SettingsError

SHIPPED_FOLDER = Path(__file__).parent / "data"
SHIPPED_MODEL = SHIPPED_FOLDER / "english.npz"
MOST_LABELS = 64
FORMAT = 3  # weights mean nothing under other features, so this rises whenever those change


@dataclass(frozen=True)
class Model:
    language: str
    labels: list[tuple[str, str]]  # fine tag, Universal tag
    weights: np.ndarray
    lemmas: dict[str, str] = field(default_factory=dict)  # from the gold; keyed by `lemma_key`

    def save(self, path: Path) -> None:
        header = {"format": FORMAT, "language": self.language, "labels": self.labels}
        with path.open("wb") as file:
            np.savez_compressed(
                file, header=_as_bytes(header), lemmas=_as_bytes(self.lemmas), weights=self.weights
            )


def lemma_key(norm: str, pos: str) -> str:
    return f"{pos} {norm}"


def _as_bytes(value: object) -> np.ndarray:
    return np.frombuffer(json.dumps(value).encode(), dtype=np.uint8)


def load_model(path: Path) -> Model:
    remedy = "Make one with `semchange tagger train`."
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            header = json.loads(archive["header"].tobytes())
            if header["format"] != FORMAT:
                raise SettingsError(f"The tagger model {path} is for another version of semchange. {remedy}")
            labels = [(tag, pos) for tag, pos in header["labels"]]
            model = Model(
                header["language"], labels, archive["weights"], json.loads(archive["lemmas"].tobytes())
            )
        rows, width = model.weights.shape
        if (
            model.weights.dtype != np.int8
            or width != len(labels)
            or not 0 < width <= MOST_LABELS
            or rows.bit_count() != 1
        ):
            raise ValueError("the weights do not fit the labels")
    except OSError as error:
        raise SettingsError(f"Cannot read the tagger model {path}: {error.strerror}. {remedy}") from error
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise SettingsError(f"{path} is not a tagger model, or is damaged. {remedy}") from error
    return model
