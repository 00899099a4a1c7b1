"""`semchange evaluate ranking` and `semchange evaluate usages`."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl
from joblib import cpu_count
from rich.progress import track
from scipy.stats import norm, spearmanr
from sklearn.metrics import adjusted_rand_score, roc_auc_score

from semchange_assets.cli.terminal import console, grid, heading, plain
from semchange_assets.corpus.gold_change import read_dwug, read_truth, without_class
from semchange_assets.pipeline.lineage import Lineage
from semchange_assets.pipeline.stages.usages import locate_model
from semchange_assets.project.errors import SettingsError
from semchange_assets.project.folder import SETTINGS_FILE, current_folder, load_project
from semchange_assets.project.settings import ModelSettings, UsageSettings
from semchange_assets.usages.change import average_pairwise_distance
from semchange_assets.usages.clusters import cluster_usages
from semchange_assets.usages.encoder import Encoder
from semchange_assets.warehouse.tables.discovery import ContextVectors, WordChange

FEWEST_WORDS = 4


def state_correlation(ours: Sequence[float], theirs: Sequence[float]) -> str:
    """With the interval of Bonett & Wright (2000), since a few dozen words leave much to chance."""
    if len(ours) < FEWEST_WORDS or not (np.ptp(ours) and np.ptp(theirs)):
        return f"no Spearman correlation, which takes {FEWEST_WORDS} words whose scores differ"
    rho = float(spearmanr(ours, theirs).statistic)
    margin = norm.isf(0.025) * np.sqrt((1 + rho**2 / 2) / (len(ours) - 3))
    lower, upper = np.tanh(np.arctanh(np.clip(rho, -0.999, 0.999)) + np.array([-margin, margin]))
    return f"Spearman {rho:.3f} on {len(ours)} words (95% interval {lower:.2f} to {upper:.2f})"


def print_ranking_evaluation(files: Sequence[Path]) -> None:
    truths, project, out = [(file, read_truth(file)) for file in files], load_project(), console()
    if not project.settings.discovery:
        raise SettingsError(
            "Words are not ranked. Add a line [discovery] to semchange.toml, and use `semchange run`."
        )
    scan = Lineage(project).published(WordChange, ContextVectors)
    ranking, lemmas = scan(WordChange).collect(), set(scan(ContextVectors).select("word").collect()["word"])
    for file, truth in truths:
        words = [target if target in lemmas else without_class(target) for target in truth]
        judged = pl.DataFrame({"target": list(truth), "word": words, "truth": list(truth.values())})
        rows = judged.join(ranking, on="word", how="left").sort("rank", "target", nulls_last=True)
        found = rows.drop_nulls("rank")
        out.print(heading(f"{file.name}: {len(found)} of {len(rows)} words are ranked"))
        shown = found.select("target", "truth", "rank", pl.col("score").round(2), "verdict")
        out.print(grid(["word", "truth", "rank", "score", "verdict"], shown.rows()))
        if missing := rows.filter(pl.col("rank").is_null())["target"].to_list():
            out.print(plain(f"\nNot ranked, and left out of the scores: {', '.join(missing)}"))
        if not set(found["truth"]) <= {0, 1}:
            out.print(
                f"\nGraded change: {state_correlation(found['score'].to_list(), found['truth'].to_list())}."
            )
            continue
        if found["truth"].n_unique() == 2:
            out.print(
                f"\nBinary change: the score's AUC is {roc_auc_score(found['truth'], found['score']):.3f}."
            )
        if len(tested := found.drop_nulls("p_adjusted")):
            right = ((tested["verdict"] == "changed") == (tested["truth"] == 1)).sum()
            out.print(f"The verdict's accuracy is {right / len(tested):.3f} ({right} of {len(tested)}).")


def print_usage_evaluation(folder: Path, model: str | None, layer: int | None, pooling: str | None) -> None:
    """With the project's model, if there is a project and the options name none."""
    words, out, settings = read_dwug(folder), console(), ModelSettings.model_validate({})
    if not model and (current_folder() / SETTINGS_FILE).exists():
        project = load_project()
        settings = project.settings.usages or settings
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
