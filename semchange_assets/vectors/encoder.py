"""Vectors for single uses of a word: from the shipped English model, or from a corpus's own vectors."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import polars as pl

from semchange_assets.project.errors import SettingsError
from semchange_assets.vectors.geometry import unit
from semchange_assets.vectors.text import prepare_word

MODEL = Path(__file__).with_name("model")
CONTEXT = 100  # characters on each side
MOST_PIECES = 256


class Encoder(Protocol):
    def describe(self) -> str: ...

    def embed(self, usages: pl.DataFrame) -> np.ndarray:
        """Unit vectors for usages, given as `before`, `target`, `after` and `company`."""
        ...


def window(before: str, target: str, after: str) -> tuple[str, int, int]:
    """Whole words within `CONTEXT` of the target, and the target's span."""
    if len(before) > CONTEXT:
        before = before[-CONTEXT:].partition(" ")[2] or before[-CONTEXT:]
    if len(after) > CONTEXT:
        after = after[:CONTEXT].rpartition(" ")[0] or after[:CONTEXT]
    return before + target + after, len(before), len(before) + len(target)


def import_runtime() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or it reports to its makers, from the moment that it loads
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


@cache
def _load(folder: Path) -> tuple[Any, Any]:
    from tokenizers import Tokenizer

    onnxruntime = import_runtime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = onnxruntime.InferenceSession(folder / "encoder.onnx", options, ["CPUExecutionProvider"])
    return Tokenizer.from_str((folder / "tokenizer.json").read_text(encoding="utf-8")), session


class EnglishEncoder:
    # A cosine distance. Nearer uses differ by their wording, or by rounding, which follows the CPU.
    LEAST_SENSE_DISTANCE = 0.25

    def __init__(self, is_trimming: bool = True) -> None:
        """Untrimmed, the usages that have the same text share a pass."""
        self._is_trimming = is_trimming

    def describe(self) -> str:
        return "semchange's English encoder, version 2"

    def embed(self, usages: pl.DataFrame) -> np.ndarray:
        tokenizer, session = _load(MODEL)
        spans = defaultdict(list)
        for row, (before, target, after) in enumerate(usages.select("before", "target", "after").iter_rows()):
            whole = before + target + after, len(before), len(before + target)
            text, start, end = window(before, target, after) if self._is_trimming else whole
            spans[text].append((row, start, end))
        vectors = np.zeros((len(usages), session.get_outputs()[0].shape[-1]), np.float32)
        # One at a time: the eight-bit scale is set by the batch, so a vector would depend on its fellows.
        for text, own in spans.items():
            pieces, (rows, starts, ends) = tokenizer.encode(text), np.array(own).T
            firsts, lasts = np.array(pieces.offsets[:MOST_PIECES]).T
            pooling = ((firsts < ends[:, None]) & (lasts > starts[:, None])).astype(np.float32)
            pooling[:, 0] = ~pooling.any(axis=1)  # a word that gives no piece is read by its context
            given = {"pieces": np.array([pieces.ids[:MOST_PIECES]]), "pooling": pooling}
            vectors[rows] = session.run(None, given)[0]
        return unit(vectors)


class CompanyEncoder:
    """The mean vector of the nouns, verbs and adjectives near a use."""

    def __init__(self, embeddings: pl.DataFrame) -> None:
        if embeddings.is_empty():
            raise SettingsError(
                "Senses in this language need word vectors. Add texts, or name a `model` under [usages]."
            )
        matrix = unit(embeddings["vector"].list.to_array(len(embeddings["vector"][0])).to_numpy())
        self.centre = matrix.mean(axis=0)
        self.matrix, self.rows = (
            matrix - self.centre,
            {word: row for row, word in enumerate(embeddings["word"])},
        )

    def describe(self) -> str:
        return "the corpus's own vectors of the words nearby"

    def embed(self, usages: pl.DataFrame) -> np.ndarray:
        return unit(np.array([self._sum(company) for company in usages["company"].to_list()]))

    def _sum(self, company: Sequence[str]) -> np.ndarray:
        rows = [row for word in company if (row := self.rows.get(prepare_word(word))) is not None]
        return self.matrix[rows].sum(axis=0) if rows else self.centre


def default_encoder(
    language: str, embeddings: Callable[[], pl.DataFrame], is_trimming: bool = True
) -> Encoder:
    return EnglishEncoder(is_trimming) if language == "en" else CompanyEncoder(embeddings())
