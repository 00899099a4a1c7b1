"""A study's verdicts, their controls, and its consensus clusters."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from semchange_assets.pipeline.build import Build
from semchange_assets.pipeline.stage import Stage
from semchange_assets.pipeline.stages.vectors import read_poles, read_vectors
from semchange_assets.project.folder import Project
from semchange_assets.project.settings import StudySettings
from semchange_assets.warehouse.tables.change import (
    ChangeCurves,
    ChangeTests,
    ClusterShares,
    ConsensusClusters,
    Robustness,
    ShiftDrivers,
)
from semchange_assets.warehouse.tables.constructions import CollocateSamples, RandomWords
from semchange_assets.warehouse.tables.vectors import Embeddings, PolarityAnchors

if TYPE_CHECKING:
    from semchange_assets.constructions.blocks import Vocabulary
    from semchange_assets.constructions.change import Procedure

WORDS_IN_A_LABEL = 4


def stages(project: Project, name: str) -> Iterator[Stage]:
    study, seed = project.settings.constructions[name], project.settings.seed
    own = partial(Stage, version="1", group=name, study=name)
    evidence = (CollocateSamples, Embeddings, PolarityAnchors)
    testing = {
        "seed": seed,
        "bins": project.bin_labels,
        **study.model_dump(include={"permutations", "draws"}),
    }
    yield own(
        makes=(ChangeTests, ChangeCurves, ShiftDrivers),
        reads=evidence,
        build=partial(_test, study),
        settings=testing,
    )
    yield own(
        makes=(Robustness,),
        reads=(*evidence, ChangeTests, RandomWords),
        build=partial(_control, study),
        settings=testing,
    )
    yield own(
        makes=(ConsensusClusters, ClusterShares),
        reads=(CollocateSamples, Embeddings),
        build=partial(_find_consensus, study),
        settings={"seed": seed, **study.model_dump(include={"replicates", "draws"})},
    )


def _procedure(study: StudySettings, build: Build) -> "Procedure":
    from semchange_assets.constructions.change import Procedure

    workers = build.services.workers
    spread = workers.map if workers.is_remote else None
    return Procedure(build.project.settings.seed, study.permutations, study.draws, workers.count, spread)


def _hits(build: Build) -> pl.DataFrame:
    periods = {label: period for period, label in enumerate(build.project.bin_labels)}
    return build.read(CollocateSamples).with_columns(
        pl.col("genre").replace("unknown", None),
        voice=pl.coalesce("author", "doc_id"),
        period=pl.col("bin").replace_strict(periods, return_dtype=pl.Int64),
    )


def _vocabulary(build: Build, collocates: Iterable[str], others: Iterable[str] = ()) -> "Vocabulary":
    """Sentiment is standardised over the collocates, as in `collocate_sentiment`."""
    from semchange_assets.constructions.blocks import Vocabulary
    from semchange_assets.vectors.polarity import score_sentiment
    from semchange_assets.vectors.space import find_vector

    vectors, own = read_vectors(build), set(collocates)
    found = {
        word: each for word in sorted({*own, *others}) if (each := find_vector(vectors, word)) is not None
    }
    sentiment = np.full(len(found), np.nan)
    if PolarityAnchors in build.stage.reads and (poles := read_poles(build)):
        raw = np.array(score_sentiment(vectors, list(found), **poles), dtype=float)
        scale = raw[[word in own for word in found]]
        if len(scale) > 1 and np.ptp(scale) > 0:
            sentiment = (raw - scale.mean()) / scale.std(ddof=1)
    matrix = np.array(list(found.values())).reshape(len(found), vectors.vector_size)
    return Vocabulary(list(found), matrix, sentiment)


def _test(study: StudySettings, build: Build) -> None:
    from semchange_assets.constructions.blocks import FEWEST_BLOCKS_IN_A_BIN, make_blocks
    from semchange_assets.constructions.change import change_tests
    from semchange_assets.constructions.consensus import shift_drivers

    hits, labels = _hits(build), build.project.bin_labels
    blocks = make_blocks(hits, _vocabulary(build, hits["collocate"]))
    if left_out := sorted(set(hits["bin"]) - {labels[period] for period in blocks.periods}):
        build.note(
            f"Left out, with hits from fewer than {FEWEST_BLOCKS_IN_A_BIN} authors: {', '.join(left_out)}."
        )
    rows = list(change_tests(blocks, _procedure(study, build), build.services.progress))
    for row in rows:
        row |= {"hits": int(blocks.counts.sum()), "blocks": len(blocks.labels)}
        if (period := row.get("period")) is not None:
            row["change_bin"] = labels[period]
            build.write(ShiftDrivers, shift_drivers(blocks, period))
    build.write(ChangeTests, ChangeTests.frame(rows))
    curves = [
        {"measure": row["measure"], "bin": labels[period], "value": value, "lower": lower, "upper": upper}
        for row in rows
        for period, value, lower, upper in row.get("curve", [])
    ]
    build.write(ChangeCurves, ChangeCurves.frame(curves).fill_nan(None))


def _control(study: StudySettings, build: Build) -> None:
    from semchange_assets.constructions.controls import Finding, run_controls

    hits, drawn = _hits(build), build.read(RandomWords)
    vocabulary = _vocabulary(build, hits["collocate"], drawn["word"])
    usable = drawn.filter(pl.col("word").is_in(vocabulary.words)).group_by("attestation_id")
    chosen = usable.agg(random_word=pl.col("word").sort_by("draw").first())
    hits = hits.join(chosen, on="attestation_id", how="left", maintain_order="left")
    tests = build.read(ChangeTests, "measure", "effect", "change_bin").rows()
    rows: list[dict[str, object]] = []
    for done, (measure, effect, change_bin) in enumerate(tests):
        build.services.progress(done / len(tests))
        finding = Finding(measure, effect, build.project.bin_labels.index(change_bin) if change_bin else None)
        rows += run_controls(finding, hits, vocabulary, _procedure(study, build))
    build.write(Robustness, Robustness.frame(rows))


def _find_consensus(study: StudySettings, build: Build) -> None:
    from semchange_assets.constructions.consensus import consensus_clusters

    sampled = build.read(CollocateSamples, "bin", "collocate")
    vocabulary = _vocabulary(build, sampled["collocate"])
    if not vocabulary.words:
        build.note("No sampled collocate has a vector.")
        return
    hits = sampled.filter(pl.col("collocate").is_in(vocabulary.words))
    weighed = hits.with_columns(weight=1 / pl.len().over("bin"))  # so that each bin has an equal say
    types = weighed.group_by("collocate").agg(pl.sum("weight").round(12), hits=pl.len()).sort("collocate")
    rng = np.random.default_rng(build.project.settings.seed)
    clusters = consensus_clusters(
        types["weight"].to_numpy(), vocabulary.vectors, rng, replicates=study.replicates, draws=study.draws
    )
    members = types.hstack(clusters).sort("cluster", "hits", "collocate", descending=[False, True, False])
    build.write(ConsensusClusters, members)

    named = members.group_by("cluster").agg(label=pl.col("collocate").head(WORDS_IN_A_LABEL).str.join(", "))
    counts = (
        hits.join(members.select("collocate", "cluster"), on="collocate")
        .group_by("cluster", "bin")
        .len("hits")
    )
    everywhere = named.join(hits.select("bin").unique(), how="cross").join(
        counts, on=["cluster", "bin"], how="left"
    )
    shares = everywhere.fill_null(0).with_columns(share=pl.col("hits") / pl.sum("hits").over("bin"))
    build.write(ClusterShares, shares.sort("cluster", "bin"))
