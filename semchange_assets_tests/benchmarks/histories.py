"""Verdicts on real text: for frames that nobody believes changed, and for constructions known to have."""

import json
import re

import polars as pl

from semchange_assets import open_project
from semchange_assets_tests.benchmarks.measuring import write_project
from semchange_assets_tests.small_project import build

WAY = (
    """query = '@[pos="VERB"] [tag="PRP\\$"] "way" ".*ly"? "to|unto|into|through|thro.?|out|back|up|down|"""
    """along|across|over|round|among|past|home|.*wards?"'\n"""
    'exclude_collocates = ["see", "have", "know", "lose", "miss", "mistake", "ask", "inquire", "enquire", '
    '"learn", "prepare", "bar", "block", "stop", "come", "like"]\n'
)


def listed(reference, corpus):
    """Alternate rows of each kind are the half that choices were made on."""
    rows = pl.read_csv(reference / "gold" / "histories" / "constructions.tsv", separator="\t")
    return rows.filter(corpus=corpus).with_columns(
        study=pl.col("phrase").str.replace_all(" ", "_"),
        is_tuned=pl.int_range(pl.len()).over("kind") % 2 == 0,
    )


def studies(rows):
    return "".join(
        f"[constructions.{row['study']}]\nphrase = {json.dumps(row['phrase'])}\n"
        f'collocate = {json.dumps(row["collocate"].split(","))}\nside = "{row["side"]}"\n'
        for row in rows.iter_rows(named=True)
    )


def write_histories(folder, reference, corpus):
    settings = (write_project(folder, reference) / "semchange.toml").read_text().split("[constructions")[0]
    if corpus == "court":
        settings = re.sub(r"1550\n.*\n.*50", "1955\nend = 2024\nwidth = 10", settings).replace(
            "english", "court"
        )
    way = f"[constructions.way]\n{WAY}" * (corpus == "english")
    (folder / "semchange.toml").write_text(settings + way + studies(listed(reference, corpus)))
    return folder


def run(folder, reference):
    pl.Config(tbl_rows=100, tbl_cols=10, tbl_width_chars=170, fmt_str_lengths=70)
    for corpus in ("english", "court"):
        build(project := write_histories(folder / corpus, reference, corpus), "change_tests")
        tests = pl.from_pandas(open_project(project).sql("from change_tests"))
        is_changed = pl.col("verdict") == "changed"
        found = tests.group_by("study").agg(
            changed=is_changed.any(),
            beyond_chance=(pl.col("p_adjusted") <= 0.05).any(),
            compared=pl.col("percentile").is_not_null().any(),
            measures=pl.col("measure").filter(is_changed).str.join(", "),
        )
        rows = listed(reference, corpus).join(found, on="study")
        counts = pl.len(), pl.sum("changed", "beyond_chance", "compared")
        print(corpus, rows.group_by("kind", "is_tuned").agg(counts).sort("kind", "is_tuned"))
        print(
            rows.filter(pl.col("changed") | (pl.col("kind") == "changed")).select(
                "kind", "phrase", "measures"
            )
        )
        named = tests.filter(pl.col("study").is_in(["to_death", "way"]))
        print(named.select("study", "measure", "effect", "percentile", "verdict", "reason"))
