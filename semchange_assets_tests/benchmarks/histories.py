"""Verdicts on real text: for frames that nobody believes changed, and for constructions known to have."""

import json
import re
from pathlib import Path

import polars as pl
from threadpoolctl import threadpool_limits

from semchange_assets.analyses.constructions.method.blocks import make_vocabulary, with_periods
from semchange_assets.analyses.constructions.method.change import change_tests
from semchange_assets.analyses.constructions.method.evidence import Evidence
from semchange_assets.analyses.constructions.method.measures import SCORED
from semchange_assets.analyses.constructions.method.rates import Writers
from semchange_assets.analyses.constructions.tables.change import ChangeTests
from semchange_assets.analyses.constructions.tables.hits import CollocateSamples, HitVectors
from semchange_assets.coding.hit_tables import Attestations
from semchange_assets.foundation.tables.corpus import Documents
from semchange_assets.foundation.tables.vectors import ClassEmbeddings, Embeddings, PolarityAnchors
from semchange_assets.vectors.lookup import WordVectors
from semchange_assets_tests.benchmarks.measuring import write_project
from semchange_assets_tests.small_project import build

WAY = (
    """query = '@[pos="VERB"] [tag="PRP\\$"] "way" ".*ly"? "to|unto|into|through|thro.?|out|back|up|down|"""
    """along|across|over|round|among|past|home|.*wards?"'\n"""
    'exclude_collocates = ["see", "have", "know", "lose", "miss", "mistake", "ask", "inquire", "enquire", '
    '"learn", "prepare", "bar", "block", "stop", "come", "like"]\n'
)


def listed(reference, corpus):
    """Choices were made on alternate rows of the first list. Both lists are model-labelled."""
    first = pl.read_csv(reference / "gold" / "histories" / "constructions.tsv", separator="\t")
    is_tuned = pl.int_range(pl.len()).over("corpus", "kind") % 2 == 0
    second = pl.read_csv(Path(__file__).with_name("more_constructions.tsv"), separator="\t")
    rows = [
        first.with_columns(part=pl.when(is_tuned).then(pl.lit("choosing")).otherwise(pl.lit("other half"))),
        second.with_columns(part=pl.lit("second list")),
    ]
    return (
        pl.concat(rows).filter(corpus=corpus).with_columns(study=pl.col("phrase").str.replace_all(" ", "_"))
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


def with_dates_shuffled(lineage, names):
    """For each study, the measures that are beyond chance when the bins are dealt anew among the authors."""
    scan = lineage.published(Documents, Embeddings, ClassEmbeddings, PolarityAnchors)
    texts = with_periods(scan(Documents).filter(status="kept", studied=True).collect(), lineage.graph.bins)
    blocks = texts.select("period", "author_id").unique().sort("period", "author_id")
    vectors = WordVectors.of_tables(
        *(scan(each).collect() for each in (Embeddings, ClassEmbeddings, PolarityAnchors))
    )
    for seed, name in enumerate(names):
        dealt = blocks.with_columns(new=pl.col("period").shuffle(seed))
        dated = texts.join(dealt, on=["period", "author_id"]).with_columns(period="new").sort("doc_id")
        own = lineage.published(CollocateSamples, HitVectors, Attestations, study=name)
        hits = (
            own(CollocateSamples).collect().join(dated.select("doc_id", "period", "author_id"), on="doc_id")
        )
        uses = hits.join(own(HitVectors).collect(), on="attestation_id")
        every = own(Attestations).filter(status="kept").collect()["doc_id"]
        evidence = Evidence(hits, make_vocabulary(vectors, hits), Writers(dated), every, seed, uses=uses)
        with threadpool_limits(1):
            yield {row["measure"] for row in change_tests(evidence) if row["verdict"] == "beyond_chance"}


def show(lineage, rows):
    tests = pl.concat(
        lineage.published(ChangeTests, study=name)(ChangeTests) for name in rows["study"]
    ).collect()
    rows = rows.join(tests.filter(measure="overall"), on="study", maintain_order="left")
    verdicts = rows.pivot("verdict", index=["kind", "part"], values="study", aggregate_function="len")
    print(verdicts.sort("kind", "part"))
    is_wrong = (pl.col("verdict") == "changed") != (pl.col("kind") == "changed")
    print(rows.filter(is_wrong).select("kind", "part", "phrase", "verdict", "score", "reason"))


def show_shuffled(lineage, names):
    found = list(with_dates_shuffled(lineage, names))
    print(
        f"With dates shuffled, {sum(map(bool, found))} of {len(found)} are beyond chance, and "
        f"{sum(bool(each & set(SCORED)) for each in found)} in a part of the score, as `changed` needs."
    )


def run(folder, reference):
    pl.Config(tbl_rows=100, tbl_cols=10, tbl_width_chars=170, fmt_str_lengths=70)
    for corpus in ("english", "court"):
        lineage = build(write_histories(folder / corpus, reference, corpus), "change_tests")
        show(lineage, rows := listed(reference, corpus))
        show_shuffled(lineage, rows["study"])
