"""False alarms on the demo's texts with the presidents in random order; power and coverage in simulation."""

from functools import partial

import numpy as np
import polars as pl
from joblib import cpu_count
from threadpoolctl import threadpool_limits

from semchange_assets.analyses.constructions.method.blocks import make_vocabulary, with_periods
from semchange_assets.analyses.constructions.method.change import author_values, change_tests
from semchange_assets.analyses.constructions.method.evidence import Evidence
from semchange_assets.analyses.constructions.method.rates import Writers
from semchange_assets.analyses.constructions.method.sampling import sample_hits
from semchange_assets.coding.hit_tables import Attestations
from semchange_assets.engine.workers import LocalWorkers
from semchange_assets.foundation.tables.corpus import Documents
from semchange_assets.foundation.tables.vectors import ClassEmbeddings, Embeddings, PolarityAnchors
from semchange_assets.inference.observations import observe_rows
from semchange_assets.inference.trends import CannotFit, fit_observations
from semchange_assets.vectors.lookup import WordVectors
from semchange_assets_tests.constructions.simulation import evidence
from semchange_assets_tests.small_project import build

PHRASES = {
    "VERB": [
        "continue to",
        "able to",
        "necessary to",
        "in order to",
        "ought to",
        "seek to",
        "right to",
        "shall",
    ],
    "ADJ": ["very", "so", "highly", "equally", "too", "most"],
    "NOUN": ["part of the", "system of"],
}
ORDERS, ORDERS_WITH_POSTERIORS, CORPORA = 10, 3, 200
PLANTED = {"planted": 0.2, "growth": 2.0, "words_seed": 7}


def write_demo(folder):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "semchange.toml").write_text(
        '[bins]\nstart = 1790\nend = 2029\nwidth = 40\n[corpora.sotu]\nbuiltin = "sotu"\n'
        + "".join(
            f'[constructions.{phrase.replace(" ", "_")}]\nphrase = "{phrase}"\n'
            f'collocate = "{pos}"\nside = "right"\n'
            for pos, phrases in PHRASES.items()
            for phrase in phrases
        )
    )
    return folder


def reordered(texts, seed, has_authors):
    """Each president's addresses stay in a row."""
    order = texts.select(pl.col("author").unique().sort().shuffle(seed)).with_row_index("place")
    dealt = texts.join(order, on="author").sort("place", "year", "doc_id").with_columns(texts["year"].sort())
    first = 1790 + (pl.col("year") - 1790) // 40 * 40
    return dealt.with_columns(
        bin=pl.format("{}-{}", first, first + 39), author="author" if has_authors else pl.lit(None, pl.String)
    )


def alarms(scan, bins, seed, has_authors):
    """Whether each study is beyond chance, and whether each posterior excludes zero."""
    vectors = WordVectors.of_tables(
        *(scan(each).collect() for each in (Embeddings, ClassEmbeddings, PolarityAnchors))
    )
    texts = with_periods(reordered(scan(Documents).filter(status="kept").collect(), seed, has_authors), bins)
    every = (
        scan(Attestations).filter(status="kept").select("study", "attestation_id", "doc_id", "^collocate.*$")
    )
    beyond, excludes = [], []
    for hits in every.collect().join(texts, on="doc_id").partition_by("study"):
        sample = pl.concat(sample_hits(each, seed=seed).hits for each in hits.partition_by("bin"))
        own = Evidence(sample, make_vocabulary(vectors, sample), Writers(texts), hits["doc_id"], seed)
        with threadpool_limits(1):
            tests = [row for row in change_tests(own) if "p_value" in row]
        beyond.append(any(row["verdict"] == "beyond_chance" for row in tests))
        for values in author_values(own, [row["measure"] for row in tests if seed < ORDERS_WITH_POSTERIORS]):
            excludes += [lower > 0 or upper < 0 for lower, upper in total_effects(values, bins, seed)]
    return beyond, excludes


def total_effects(values, bins, seed):
    try:
        fits = fit_observations(observe_rows(values, bins), seed=seed, draws=250, chains=2)
    except CannotFit:
        return []
    return fits.summaries.filter(parameter="total_effect").select("lower", "upper").rows()


def tested(seed, **design):
    with threadpool_limits(1):
        return change_tests(evidence(seed, **design))


def simulated(workers, seeds, **design):
    runs = workers.map([partial(tested, seed, **design) for seed in seeds])
    names = ("measure", "effect", "lower", "upper", "verdict")
    return pl.DataFrame(
        [{"run": run} | {name: row[name] for name in names} for run, rows in enumerate(runs) for row in rows]
    )


def run(folder):
    lineage, workers = (
        build(write_demo(folder / "presidents"), "attestations", "polarity_anchors"),
        LocalWorkers(cpu_count()),
    )
    scan = lineage.published(Documents, Attestations, Embeddings, ClassEmbeddings, PolarityAnchors)
    for has_authors in (True, False):
        found = workers.map(
            [partial(alarms, scan, lineage.graph.bins, seed, has_authors) for seed in range(ORDERS)]
        )
        beyond, excludes = (np.concatenate(each) for each in zip(*found, strict=True))
        print(
            f"authors {has_authors}: {beyond.mean():.1%} of {len(beyond)} studies are beyond chance, and "
            f"{excludes.mean():.1%} of {len(excludes)} posteriors exclude zero",
            flush=True,
        )
    is_found = pl.col("verdict") == "beyond_chance"
    large = simulated(workers, range(1000, 1020), blocks=(240,) * 8, **PLANTED)
    truth = large.group_by("measure").agg(large=pl.mean("effect"))
    for count in (30, 8):
        rows = simulated(workers, range(CORPORA), blocks=(count,) * 8, **PLANTED)
        # Two measures are taken at a size that follows the sample's, so their true value is their mean.
        is_sized = pl.col("measure").is_in(["productivity", "optimal_k"])
        true = pl.when(is_sized).then(pl.mean("effect")).otherwise(pl.first("large"))
        summary = (
            rows.join(truth, on="measure")
            .group_by("measure")
            .agg(
                power=is_found.mean(),
                rises=(pl.col("effect") > 0).filter(is_found).mean(),
                covered=((pl.col("lower") <= true) & (true <= pl.col("upper"))).mean(),
            )
        )
        print(f"8 bins of {count} authors", summary.sort("measure"), flush=True)
    workers.release()
