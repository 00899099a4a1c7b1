"""From SemCor, WordNet and a built corpus to the encoder's two files."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch

from semchange_assets.analyses.usages.training.fitting import Reader, fit
from semchange_assets.analyses.usages.training.lessons import (
    balanced,
    example_lessons,
    old_lessons,
    partly_masked,
    semcor_lessons,
)
from semchange_assets.analyses.usages.training.wordnet import read_wordnet
from semchange_assets.search.index import Index
from semchange_assets.vectors.encoder import import_runtime

PASSES, WINDOWS, SEED = 3, 72_000, 1


def train(
    semcor: Path, wordnet_folder: Path, indexes: Sequence[Index], report: Callable[[str], None]
) -> tuple[Reader, Any]:
    torch.manual_seed(SEED)
    wordnet = read_wordnet(wordnet_folder)
    labelled = balanced([*semcor_lessons(semcor, wordnet), *example_lessons(wordnet)])
    old = list(old_lessons(indexes, wordnet, WINDOWS // len(indexes), SEED))
    report(f"{len(labelled):,} sentences with senses, and {len(old):,} windows of the corpus")
    return fit(wordnet, [list(partly_masked(labelled * PASSES, SEED)), old], SEED, report)


def export(reader: Reader, tokenizer: Any, folder: Path) -> None:
    import_runtime()
    from onnxruntime.quantization import quantize_dynamic

    folder.mkdir(parents=True, exist_ok=True)
    tokenizer.backend_tokenizer.no_padding()
    tokenizer.backend_tokenizer.no_truncation()
    tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    reader.trunk.set_attn_implementation("eager")
    with tempfile.TemporaryDirectory() as scratch:
        whole = Path(scratch) / "whole.onnx"
        torch.onnx.export(
            reader,
            (torch.arange(9)[None], torch.ones(1, 9)),
            whole,
            input_names=["pieces", "pooling"],
            dynamic_axes={"pieces": [1], "pooling": [0, 1]},
            dynamo=False,
        )
        # With eight whole bits, sums overflow on processors without VNNI, and results differ by machine.
        quantize_dynamic(whole, folder / "encoder.onnx", per_channel=True, reduce_range=True)
