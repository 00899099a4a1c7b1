"""Variants: the gerunds beside lme4, the midpoint's coverage, and the cost of hath and has."""

import resource
import shutil
from collections import Counter

import numpy as np
import polars as pl

from semchange_assets import open_project
from semchange_assets.analyses.variants.method.curves import follow_variant
from semchange_assets_tests.benchmarks.queries import command_seconds
from semchange_assets_tests.benchmarks.usages import built_corpus
from semchange_assets_tests.small_project import semchange
from semchange_assets_tests.variants.simulation import MIDPOINT, coarsened, glmer, simulate

TRIALS = 100
HAS = """[variants.has]\nqueries = { hath = '[form="hath"%c]', has = '[form="has"%c]' }\n"""


def gerunds(folder, reference):
    """Fonteyn & Nini (2020), from the file as published."""
    file = reference / "gold" / "gerunds" / "data_gerund_fonteynnini.csv"
    (project := folder / "gerunds").mkdir(exist_ok=True)
    (project / "semchange.toml").write_text(
        f"[bins]\nstart = 1625\nend = 1724\nwidth = 25\n[variants.gerund]\nhits = '{file}'\n"
        'variant = "gerund"\npredictors = ["det", "func"]\n'
    )
    print(semchange(project, "run").stderr, semchange(project, "findings").stdout)
    ours = open_project(project).sql("from variant_summaries where variant = 'VG'").set_index("parameter")
    names = ["det", "func", "genre"]
    hits = pl.read_csv(file).select(
        *(pl.col(name).alias(f"by {at}") for at, name in enumerate(names)),
        author_id="author",
        year="date",
        variant=pl.col("gerund").replace("VG", "new"),
    )
    for effects in ("(1 | author_id) + (1 | author_id:year)", "(1 | author_id)"):
        theirs, gaps, widths = glmer(hits, effects), [], []
        for name, row in ours.iterrows():
            code, _, level = name.partition(",")[0].partition(": ")
            if name == "slope" or level:
                estimate, error = (
                    np.divide(theirs["time"], 100)
                    if name == "slope"
                    else theirs[f"by.{names.index(code)}{level}"]
                )
                gaps.append(abs(row["mean"] - estimate) / error)
                widths.append((row["upper"] - row["lower"]) / (3.92 * error))
        print(
            effects,
            f"{len(gaps)} coefficients differ by {max(gaps):.2f} standard errors at most;",
            f"our intervals are {min(widths):.2f} to {max(widths):.2f} times as wide;",
            theirs["time"],
        )


def coverage():
    for name, midpoint, options in (
        ("60 authors", MIDPOINT, {"sizes": 2}),
        ("20 authors who differ much", MIDPOINT, {"sizes": 2, "authors": 20, "author_sd": 2}),
        ("no S-curve", 1680, {"course": lambda year: 4 * np.tanh((year - 1680) / 40)}),
        ("no change", None, {"course": lambda year: 0.5}),
        ("dated to decades", MIDPOINT, {"width": 10}),
        ("dated to half centuries", MIDPOINT, {"width": 50}),
        ("dated to centuries", MIDPOINT, {"width": 100, "authors": 90, "last_born": 1880}),
    ):
        shapes, covered, width = Counter(), 0, options.pop("width", 1)
        for seed in range(TRIALS):
            course = follow_variant(coarsened(simulate(1000 + seed, **options), width), "new", [], seed)
            shapes[course.verdict["shape"]] += 1
            covered += len(
                course.summaries.filter(pl.lit(midpoint).is_between("lower", "upper"), parameter="midpoint")
            )
        print(f"{name}: the midpoint is covered in {covered} of {TRIALS}; {dict(shapes)}", flush=True)


def cost(project):
    if HAS not in (settings := (project / "semchange.toml").read_text()):
        (project / "semchange.toml").write_text(settings + HAS)
    for stage in project.glob("data/store/has.*"):
        shutil.rmtree(stage)
    least, before = (
        command_seconds(project, ["sql", "select 1"]),
        sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]),
    )
    semchange(project, "run", "has")
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    print(
        semchange(project, "findings", "has").stdout,
        f"{seconds:.1f} CPU s, {seconds / least:.0f} times a query",
    )


def run(folder, reference):
    gerunds(folder, reference)
    cost(built_corpus(folder, reference, "english", "corpus_quality"))
    coverage()
