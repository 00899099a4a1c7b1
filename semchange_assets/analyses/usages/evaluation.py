"""`semchange evaluate usages`."""

from pathlib import Path

import numpy as np
from joblib import cpu_count
from rich.progress import track
from sklearn.metrics import adjusted_rand_score

from semchange_assets.analyses.usages.method.change import average_pairwise_distance
from semchange_assets.analyses.usages.method.clusters import cluster_usages
from semchange_assets.analyses.usages.method.encoder import Encoder
from semchange_assets.analyses.usages.settings import ModelSettings, UsageSettings
from semchange_assets.analyses.usages.stages import locate_model
from semchange_assets.corpus.gold_change import read_dwug
from semchange_assets.inference.agreement import state_correlation
from semchange_assets.project.folder import Project
from semchange_assets.report.terminal import console, grid, heading


def print_usage_evaluation(
    project: Project | None, folder: Path, model: str | None, layer: int | None, pooling: str | None
) -> None:
    """With the project's model, if there is a project."""
    words, out, settings = read_dwug(folder), console(), ModelSettings.model_validate({})
    if project:
        settings = getattr(project.settings, "usages", None) or settings
        model = locate_model(project, settings.model)
    model = model or settings.model
    encoder = Encoder(
        model, settings.layer if layer is None else layer, pooling or settings.pooling, cpu_count()
    )
    rows, most = [], UsageSettings.model_fields["max_senses"].default
    for word in track(
        sorted(words, key=lambda each: each.word), "Embedding", console=console(stderr=True), transient=True
    ):
        vectors, is_later = encoder.embed(word.usages), word.usages["is_later"].to_numpy()
        labels, is_judged = (
            cluster_usages(vectors, most, 1).labels,
            word.usages["sense"].is_not_null().to_numpy(),
        )
        agreement = (
            adjusted_rand_score(word.usages["sense"].drop_nulls(), labels[is_judged])
            if is_judged.any()
            else None
        )
        apd = average_pairwise_distance(vectors[~is_later], vectors[is_later])
        rows.append((word.word, len(vectors), word.change, apd, int(labels.max()), agreement))
    out.print(heading(f"{model}, {encoder.describe()}"))
    rounded = [[round(cell, 3) if isinstance(cell, float) else cell for cell in row] for row in rows]
    out.print(grid(["word", "uses", "judged change", "APD", "senses", "adjusted Rand index"], rounded))
    out.print("\nGraded change. Choose a model and layer on the odd words, and report the even ones.")
    for name, own in (("all", rows), ("odd", rows[::2]), ("even", rows[1::2])):
        out.print(f"  {name}: {state_correlation([row[3] for row in own], [row[2] for row in own])}")
    if agreements := [row[-1] for row in rows if row[-1] is not None]:
        out.print(
            f"Senses: a mean adjusted Rand index of {np.mean(agreements):.3f} with the judged clusters."
        )
