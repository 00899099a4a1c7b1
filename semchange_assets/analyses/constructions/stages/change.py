"""A study's verdicts with their controls, and its consensus clusters."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import polars as pl

from semchange_assets.analyses.constructions.method.measures import MEASURES
from semchange_assets.analyses.constructions.settings import StudySettings
from semchange_assets.analyses.constructions.stages import frames, uses
from semchange_assets.analyses.constructions.stages.hits import SCOPE
from semchange_assets.analyses.constructions.tables.change import (
    AuthorValues,
    ChangeCurves,
    ChangeTests,
    ClusterShares,
    ClusterValues,
    ConsensusClusters,
    FrameStandings,
    OrdinaryFrames,
    Robustness,
    ShiftDrivers,
)
from semchange_assets.analyses.constructions.tables.hits import CollocateSamples, HitVectors
from semchange_assets.analysis import Project
from semchange_assets.coding.hit_tables import Attestations
from semchange_assets.engine.build import Build
from semchange_assets.engine.stage import Stage
from semchange_assets.foundation.stages.vectors import read_word_vectors
from semchange_assets.foundation.tables.corpus import Documents
from semchange_assets.foundation.tables.index import TokenIndex
from semchange_assets.foundation.tables.vectors import ClassEmbeddings, Embeddings

if TYPE_CHECKING:
    from semchange_assets.analyses.constructions.method.evidence import Evidence

MODELLED_CLUSTERS = 3


def stages(project: Project, study: StudySettings) -> Iterator[Stage]:
    own_measures, dated = (
        frames.own_measures(project),
        {"seed": project.settings.seed, "bins": project.bin_labels},
    )
    if not study.hits:
        yield frames.stage(project, study)
        yield uses.stage(project, study)
    of_a_corpus = () if study.hits else (OrdinaryFrames, HitVectors, Attestations, Documents, TokenIndex)
    yield Stage(
        makes=(ChangeTests, ChangeCurves, Robustness, FrameStandings, ShiftDrivers, AuthorValues),
        reads=(CollocateSamples, *frames.VECTORS, *of_a_corpus),
        build=_test,
        compile=_compile,
        version="4",
        cautions={"own_measures_work": "No measure of your own failed."} if own_measures else {},
        settings=dated | {"measures": list(MEASURES)} | study.model_dump(include={"permutations", *SCOPE}),
        sources=own_measures,
    )
    yield Stage(
        makes=(ConsensusClusters, ClusterShares, ClusterValues),
        reads=(CollocateSamples, Embeddings, ClassEmbeddings),
        build=_find_consensus,
        version="2",
        settings=dated | study.model_dump(include={"replicates", "draws"}),
    )


def _compile() -> None:
    from semchange_assets.analyses.constructions.method.clustering import compile_kernels

    compile_kernels()


def read_evidence(build: Build) -> "Evidence":
    from semchange_assets.analyses.constructions.method.blocks import make_vocabulary, with_periods
    from semchange_assets.analyses.constructions.method.evidence import Evidence
    from semchange_assets.analyses.constructions.method.rates import Writers

    hits, writers, hit_texts = with_periods(build.read(CollocateSamples), build.settings.bins), None, None
    if Documents in build.inputs:
        writers = Writers(frames.searched_texts(build))
        hit_texts = build.scan(Attestations).filter(status="kept").select("doc_id").collect().to_series()
    vocabulary, own = (
        make_vocabulary(read_word_vectors(build), hits),
        build.sources.get(frames.OWN_MEASURES, {}),
    )
    read = None
    if HitVectors in build.inputs:
        vectors = build.read(HitVectors).select("attestation_id", "word", "vector")
        read = hits.join(vectors, on="attestation_id", maintain_order="left")
    return Evidence(hits, vocabulary, writers, hit_texts, build.settings.seed, own, read)


def _test(build: Build) -> None:
    from threadpoolctl import threadpool_limits

    from semchange_assets.analyses.constructions.method.blocks import FEWEST_BLOCKS_IN_A_BIN
    from semchange_assets.analyses.constructions.method.change import author_values, change_tests
    from semchange_assets.analyses.constructions.method.consensus import shift_drivers
    from semchange_assets.analyses.constructions.method.controls import run_controls
    from semchange_assets.analyses.constructions.method.standing import movements, place, standing
    from semchange_assets.analyses.constructions.method.verdict import overall, under_controls

    evidence, labels = read_evidence(build), build.settings.bins
    blocks = evidence.blocks
    if left_out := sorted(set(evidence.hits["bin"]) - {labels[period] for period in blocks.periods}):
        build.note(
            f"Left out, with hits from fewer than {FEWEST_BLOCKS_IN_A_BIN} authors: {', '.join(left_out)}."
        )
    ordinary = build.read(OrdinaryFrames) if OrdinaryFrames in build.inputs else OrdinaryFrames.frame()
    with threadpool_limits(1):  # so that the number of cores changes no digit
        tests = change_tests(evidence, build.settings.permutations, build.services.progress)
        controls = list(run_controls(tests, evidence))
        moved = dict(movements(evidence))
        values = list(author_values(evidence, [row["measure"] for row in tests if "p_value" in row]))
    rows, standings = [under_controls(test, controls) for test in tests], standing(moved, ordinary)
    for row in rows:
        name = row["measure"]
        row |= evidence.size(name) | place(name, standings) | {"movement": moved.get(name)}
        if (period := row.get("period")) is not None:
            row["change_bin"] = labels[period]
        if period is not None and evidence.is_of_uses(name):
            row["word"] = "/".join(evidence.rows(name)["word"].unique().sort())
        if period is not None and name == "shift":
            build.write(ShiftDrivers, shift_drivers(blocks, period))
        if row.get("is_at_fault"):
            build.caution(
                "own_measures_work", f"The measure {row['measure']} was not taken: {row['reason']}."
            )
    curves = [
        {"measure": row["measure"], "bin": labels[period], "value": value, "lower": lower, "upper": upper}
        for row in rows
        for period, value, lower, upper in row.get("curve", [])
    ]
    build.write(ChangeTests, ChangeTests.frame([overall(rows, controls, standings), *rows]))
    build.write(ChangeCurves, ChangeCurves.frame(curves).fill_nan(None))
    build.write(Robustness, Robustness.frame(controls))
    build.write(FrameStandings, standings)
    if values:
        build.write(AuthorValues, pl.concat(values))


def _find_consensus(build: Build) -> None:
    from semchange_assets.analyses.constructions.method.change import described
    from semchange_assets.analyses.constructions.method.consensus import cluster_collocates, cluster_shares

    evidence, study = read_evidence(build), build.settings
    if not evidence.vocabulary.words:
        build.note("No sampled collocate has a vector.")
        return
    members = cluster_collocates(
        evidence.hits, evidence.vocabulary, seed=study.seed, replicates=study.replicates, draws=study.draws
    )
    build.write(ConsensusClusters, members)
    build.write(ClusterShares, cluster_shares(evidence.hits, members))
    if (blocks := evidence.blocks).lacking() or (count := members["cluster"].n_unique()) < 2:
        return
    clusters = pl.Series(blocks.types.words).replace_strict(members["collocate"], members["cluster"])
    values = (
        described(blocks, evidence.hits, blocks.shares @ (clusters == number).to_numpy()).with_columns(
            outcome=pl.lit(f"cluster_{number}")
        )
        for number in range(1, min(count, MODELLED_CLUSTERS) + 1)
    )
    build.write(ClusterValues, pl.concat(values))
