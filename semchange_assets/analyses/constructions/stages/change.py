"""A study's verdicts, their controls, and its consensus clusters."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from semchange_assets.analyses.constructions.settings import StudySettings
from semchange_assets.analyses.constructions.tables.change import (
    ChangeCurves,
    ChangeTests,
    ClusterShares,
    ConsensusClusters,
    Robustness,
    ShiftDrivers,
)
from semchange_assets.analyses.constructions.tables.hits import CollocateSamples, RandomWords
from semchange_assets.engine.build import Build
from semchange_assets.engine.own_code import blamed_on
from semchange_assets.engine.stage import Observe, Source, Stage
from semchange_assets.foundation.stages.vectors import read_poles, read_vectors
from semchange_assets.foundation.tables.vectors import Embeddings, PolarityAnchors
from semchange_assets.project.folder import Project
from semchange_assets.project.hashing import hash_value

if TYPE_CHECKING:
    from semchange_assets.analyses.constructions.method.blocks import Vocabulary
    from semchange_assets.analyses.constructions.method.change import Procedure

_MEASURES = "the measures of your own"


def stages(project: Project, study: StudySettings) -> Iterator[Stage]:
    seed, own_measures = project.settings.seed, _own_measures(project)
    evidence = (CollocateSamples, Embeddings, PolarityAnchors)
    testing = {
        "seed": seed,
        "bins": project.bin_labels,
        **study.model_dump(include={"permutations", "draws"}),
    }
    yield Stage(
        makes=(ChangeTests, ChangeCurves, ShiftDrivers),
        reads=evidence,
        build=_test,
        cautions={"own_measures_work": "No measure of your own failed."} if own_measures else {},
        settings=testing,
        sources=own_measures,
    )
    yield Stage(
        makes=(Robustness,),
        reads=(*evidence, ChangeTests, RandomWords),
        build=_control,
        settings=testing,
        sources=own_measures,
    )
    yield Stage(
        makes=(ConsensusClusters, ClusterShares),
        reads=(CollocateSamples, Embeddings),
        build=_find_consensus,
        settings={"seed": seed, **study.model_dump(include={"replicates", "draws"})},
    )


def _own_measures(project: Project) -> dict[str, Observe]:
    kinds = [kind for kind in project.kinds if kind.measures]
    measures = {name: measure for kind in kinds for name, measure in kind.measures.items()}
    files = project.own_code()
    source = Source(
        hash_value([kind.module and kind.module.hash for kind in kinds]),
        {name: partial(_blaming, files, measure) for name, measure in measures.items()},
    )
    return {_MEASURES: lambda hashes: source} if kinds else {}


def _blaming(files: set[Path], measure: Callable[..., float], *arguments: object) -> float:
    with blamed_on(files):
        return measure(*arguments)


def _procedure(build: Build) -> "Procedure":
    from semchange_assets.analyses.constructions.method.change import Procedure

    workers, study = build.services.workers, build.settings
    spread = workers.map if workers.is_remote else None
    return Procedure(
        study.seed, study.permutations, study.draws, workers.count, spread, build.sources.get(_MEASURES, {})
    )


def _hits(build: Build) -> pl.DataFrame:
    from semchange_assets.analyses.constructions.method.blocks import with_periods

    return with_periods(
        build.read(CollocateSamples),
        build.settings.bins,
    )


def _vocabulary(build: Build, collocates: Iterable[str], others: Iterable[str] = ()) -> "Vocabulary":
    from semchange_assets.analyses.constructions.method.blocks import make_vocabulary

    poles = read_poles(build) if PolarityAnchors in build.inputs else None
    return make_vocabulary(read_vectors(build), collocates, others, poles)


def _test(build: Build) -> None:
    from semchange_assets.analyses.constructions.method.blocks import FEWEST_BLOCKS_IN_A_BIN, make_blocks
    from semchange_assets.analyses.constructions.method.change import change_tests
    from semchange_assets.analyses.constructions.method.consensus import shift_drivers

    hits, labels = _hits(build), build.settings.bins
    blocks = make_blocks(hits, _vocabulary(build, hits["collocate"]))
    if left_out := sorted(set(hits["bin"]) - {labels[period] for period in blocks.periods}):
        build.note(
            f"Left out, with hits from fewer than {FEWEST_BLOCKS_IN_A_BIN} authors: {', '.join(left_out)}."
        )
    rows = list(change_tests(blocks, _procedure(build), build.services.progress))
    for row in rows:
        row |= {"hits": int(blocks.counts.sum()), "blocks": len(blocks.labels)}
        if (period := row.get("period")) is not None:
            row["change_bin"] = labels[period]
            build.write(ShiftDrivers, shift_drivers(blocks, period))
    for row in rows:
        if row.get("is_at_fault"):
            build.caution(
                "own_measures_work", f"The measure {row['measure']} was not taken: {row['reason']}."
            )
    build.write(ChangeTests, ChangeTests.frame(rows))
    curves = [
        {"measure": row["measure"], "bin": labels[period], "value": value, "lower": lower, "upper": upper}
        for row in rows
        for period, value, lower, upper in row.get("curve", [])
    ]
    build.write(ChangeCurves, ChangeCurves.frame(curves).fill_nan(None))


def _control(build: Build) -> None:
    from semchange_assets.analyses.constructions.method.controls import Finding, run_controls

    hits, drawn = _hits(build), build.read(RandomWords)
    vocabulary = _vocabulary(build, hits["collocate"], drawn["word"])
    usable = drawn.filter(pl.col("word").is_in(vocabulary.words)).group_by("attestation_id")
    chosen = usable.agg(random_word=pl.col("word").sort_by("draw").first())
    hits = hits.join(chosen, on="attestation_id", how="left", maintain_order="left")
    tests = build.read(ChangeTests, "measure", "effect", "change_bin").rows()
    rows: list[dict[str, object]] = []
    for done, (measure, effect, change_bin) in enumerate(tests):
        build.services.progress(done / len(tests))
        finding = Finding(measure, effect, build.settings.bins.index(change_bin) if change_bin else None)
        rows += run_controls(finding, hits, vocabulary, _procedure(build))
    build.write(Robustness, Robustness.frame(rows))


def _find_consensus(build: Build) -> None:
    from semchange_assets.analyses.constructions.method.consensus import cluster_collocates, cluster_shares

    sampled = build.read(CollocateSamples, "bin", "collocate")
    vocabulary = _vocabulary(build, sampled["collocate"])
    if not vocabulary.words:
        build.note("No sampled collocate has a vector.")
        return
    members = cluster_collocates(sampled, vocabulary, **build.settings)
    build.write(ConsensusClusters, members)
    build.write(ClusterShares, cluster_shares(sampled, members))
