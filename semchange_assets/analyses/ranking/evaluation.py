"""`semchange evaluate ranking`."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl
from sklearn.metrics import roc_auc_score

from semchange_assets.analyses.ranking.method.text import LEMMA
from semchange_assets.analyses.ranking.tables import ContextVectors, WordChange
from semchange_assets.analysis import Lineage, Project
from semchange_assets.corpus.gold_change import read_truth, without_class
from semchange_assets.inference.agreement import state_correlation
from semchange_assets.project.errors import SettingsError
from semchange_assets.report.terminal import console, grid, heading, plain


def print_ranking_evaluation(project: Project, files: Sequence[Path]) -> None:
    truths, out = [(file, read_truth(file)) for file in files], console()
    if not any(each.ranking for each in project.analyses):
        raise SettingsError(
            "Words are not ranked. Add a line [discovery] to semchange.toml, and use `semchange run`."
        )
    scan = Lineage(project).published(WordChange, ContextVectors)
    ranking = scan(WordChange).sort("uses", "pos", descending=True).collect()
    lemmas = set(scan(ContextVectors).select(LEMMA).collect()["word"])
    for file, truth in truths:
        words = [target if target in lemmas else without_class(target) for target in truth]
        judged = pl.DataFrame({"target": list(truth), "word": words, "truth": list(truth.values())})
        named = pl.col("target").str.extract("_(nn|vb)$").replace({"nn": "NOUN", "vb": "VERB"})
        rows = (
            judged.join(ranking, on="word", how="left", maintain_order="left_right")
            .sort((pl.col("pos") != named).fill_null(True), maintain_order=True)
            .unique("target", keep="first")
            .sort("rank", "target", nulls_last=True)
        )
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
