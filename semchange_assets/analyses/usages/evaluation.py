"""`semchange evaluate usages`."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from joblib import cpu_count
from rich.progress import track
from sklearn.metrics import adjusted_rand_score

from semchange_assets.analyses.usages.method.change import average_pairwise_distance
from semchange_assets.analyses.usages.method.history import induce_senses
from semchange_assets.analyses.usages.method.named_model import NamedModel
from semchange_assets.analyses.usages.method.ordinary import Ordinary, vectors_of
from semchange_assets.analyses.usages.settings import ModelSettings, UsageSettings
from semchange_assets.analyses.usages.stages import locate_model
from semchange_assets.analysis import Project
from semchange_assets.corpus.gold_change import read_dwug
from semchange_assets.inference.agreement import state_correlation
from semchange_assets.project.errors import SettingsError
from semchange_assets.report.terminal import console, grid, heading
from semchange_assets.vectors.encoder import Encoder, EnglishEncoder
from semchange_assets.vectors.ordinary import describe_periods


def print_usage_evaluation(
    project: Project | None, folder: Path, model: str | None, layer: int | None, pooling: str | None
) -> None:
    """With the project's model, if there is a project."""
    words, out, settings = read_dwug(folder), console(), ModelSettings.model_validate({})
    if project:
        settings = getattr(project.settings, "usages", None) or settings
        model = settings.model and locate_model(project, settings.model)
    if not model and (layer is not None or pooling):
        raise SettingsError("--layer and --pooling belong to a named model. Add --model, or leave them out.")
    layer, pooling = settings.layer if layer is None else layer, pooling or settings.pooling
    encoder: Encoder = NamedModel(model, layer, pooling, cpu_count()) if model else EnglishEncoder()
    rows, most = list[tuple[Any, ...]](), UsageSettings.model_fields["max_senses"].default
    words = sorted(words, key=lambda each: each.word)
    read = [
        word.usages.with_columns(
            word=pl.lit(word.word),
            bin=pl.col("is_later").cast(pl.String),
            author_id=pl.int_range(pl.len()),
            pos=pl.lit(""),
            vector=encoder.embed(word.usages),
        )
        for word in track(words, "Embedding", console=console(stderr=True), transient=True)
    ]
    every = pl.concat(each.select("word", "bin", "author_id", "vector") for each in read)
    ordinary = Ordinary(describe_periods(every, vectors_of(every), every["bin"]))
    for word, usages in zip(words, read, strict=True):
        vectors, is_later = ordinary.without_style(usages), usages["is_later"].to_numpy()
        labels, is_judged = (
            induce_senses(usages, ordinary, most).labels,
            usages["sense"].is_not_null().to_numpy(),
        )
        judged = word.usages["sense"].drop_nulls()
        agreements = [
            adjusted_rand_score(judged, each[is_judged]) if len(judged) else None
            for each in (labels, 0 * labels)
        ]
        apd = average_pairwise_distance(vectors[~is_later], vectors[is_later])
        rows.append((word.word, len(vectors), word.change, apd, int(labels.max()) + 1, *agreements))
    out.print(heading(encoder.describe()))
    rounded = [[round(cell, 3) if isinstance(cell, float) else cell for cell in row] for row in rows]
    out.print(
        grid(
            ["word", "uses", "judged change", "APD", "senses", "adjusted Rand index", "as one sense"], rounded
        )
    )
    out.print("\nGraded change. Choose a model and layer on the odd words, and report the even ones.")
    halves = {"all": rows, "odd": rows[::2], "even": rows[1::2]}
    for name, own in halves.items():
        out.print(f"  {name}: {state_correlation([row[3] for row in own], [row[2] for row in own])}")
    out.print("Senses: the mean adjusted Rand index with the judged clusters.")
    for name, own in halves.items():
        if scores := [row[-2:] for row in own if row[-1] is not None]:
            out.print("  {}: {:.3f}; with one sense a word, {:.3f}".format(name, *np.mean(scores, axis=0)))
