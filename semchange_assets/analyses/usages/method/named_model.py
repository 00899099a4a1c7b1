"""A Hugging Face encoder. It imports torch only when a model is loaded."""

import os
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from semchange_assets.project.errors import SemchangeError, SettingsError
from semchange_assets.vectors.encoder import window
from semchange_assets.vectors.geometry import unit

BATCH = 32
OPENING, CLOSING = "<t>", "</t>"


def require_extra() -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        raise SettingsError(
            "A named model needs the extra `contextual`. In semchange's clone, run: "
            'pip install ".[contextual]" (with uv: uv tool install ".[contextual]").'
        )


class NamedModel:
    def __init__(
        self, model: str, layer: int | None = None, pooling: str | None = None, threads: int = 1
    ) -> None:
        """`model` is a name on the hub, or a folder. No code that comes with it is run."""
        require_extra()
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        import torch
        import transformers

        torch.set_num_threads(threads)
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(model, trust_remote_code=False)
            network = transformers.AutoModel.from_pretrained(
                model, trust_remote_code=False, dtype=torch.float32
            )
        except Exception as error:  # the hub, the file formats and the configurations each raise their own
            cause = next(iter(str(error).strip().splitlines()), type(error).__name__)
            raise SemchangeError(
                f"The model {model} could not be loaded ({cause}). Check its name and the connection, or set "
                "`model` under [usages] to another encoder, or to a folder that holds one."
            ) from error
        if network.config.is_encoder_decoder or not self._tokenizer.is_fast or not self._tokenizer.pad_token:
            raise SettingsError(f"{model} is not an encoder such as BERT or RoBERTa. Set another `model`.")
        # The hub's cache keeps a model in a folder that is named for its commit.
        snapshot = Path(transformers.utils.cached_file(model, "config.json") or "").parent
        self._revision = "" if Path(model).is_dir() else f"revision {snapshot.name[:12]}, "
        self._name = Path(model).name
        is_marking = "xl-lexeme" in model.lower() or OPENING in self._tokenizer.get_added_vocab()
        self.pooling = pooling or ("marked" if is_marking else "word")
        layers = network.config.num_hidden_layers
        # The top layers serve the model's training task, and know a word's sense less well.
        usual = layers if self.pooling == "marked" else -(-3 * layers // 4)
        self.layer = usual if layer is None else layer
        if self.layer > layers:
            raise SettingsError(f"{model} has {layers} layers, so `layer` cannot be {self.layer}.")
        if isinstance(
            stack := getattr(getattr(network, "encoder", None), "layer", None), torch.nn.ModuleList
        ):
            del stack[max(1, self.layer) :]  # what lies above is not read
        self._network = network.to(
            torch.accelerator.current_accelerator(check_available=True) or "cpu"
        ).eval()

    def describe(self) -> str:
        return f"{self._name}, {self._revision}layer {self.layer}, pooling {self.pooling}"

    def embed(self, usages: pl.DataFrame) -> np.ndarray:
        """Unit vectors for usages, given as `before`, `target` and `after`."""
        windows = [window(*row) for row in usages.select("before", "target", "after").iter_rows()]
        if self.pooling == "marked":
            windows = [
                (f"{text[:start]}{OPENING} {text[start:end]} {CLOSING}{text[end:]}", start, end)
                for text, start, end in windows
            ]
        order = np.argsort([len(text) for text, _, _ in windows], kind="stable")  # for less padding
        batches = (order[start : start + BATCH] for start in range(0, len(order), BATCH))
        read = np.concatenate([self._read([windows[at] for at in batch]) for batch in batches])
        return unit(read[np.argsort(order)])

    def _read(self, windows: Sequence[tuple[str, int, int]]) -> np.ndarray:
        import torch

        texts, starts, ends = zip(*windows, strict=True)
        batch: Any = self._tokenizer(
            list(texts), padding=True, truncation=True, return_tensors="pt", return_offsets_mapping=True
        )
        first, last = batch.pop("offset_mapping").unbind(dim=-1)
        pooled = batch["attention_mask"].bool()
        if self.pooling == "word":
            pooled = (last > torch.tensor(starts)[:, None]) & (first < torch.tensor(ends)[:, None])
        with torch.inference_mode():
            output = self._network(**batch.to(self._network.device), output_hidden_states=True)
        states = output.hidden_states[self.layer].cpu()
        return (
            (states * pooled[..., None]).sum(dim=1) / pooled.sum(dim=1, keepdim=True).clamp(min=1)
        ).numpy()
