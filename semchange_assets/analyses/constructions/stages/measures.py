"""What Fonteyn and Manjavacas measure on a study's samples."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from semchange_assets.analyses.constructions.settings import StudySettings
from semchange_assets.analyses.constructions.stages.samples import bin_rng
from semchange_assets.analyses.constructions.tables.hits import (
    BootstrapClusterStats,
    CollocateNeighbours,
    CollocateSamples,
    CollocateSentiment,
)
from semchange_assets.analysis import Project
from semchange_assets.engine.build import Build
from semchange_assets.engine.stage import Stage
from semchange_assets.foundation.stages.vectors import read_word_vectors
from semchange_assets.foundation.tables.vectors import ClassEmbeddings, Embeddings, PolarityAnchors

MOST_HITS_WITHOUT_VECTORS = 0.1
COMMONEST_COLLOCATES, NEIGHBOURS = 20, 20


def stages(project: Project, study: StudySettings) -> Iterator[Stage]:
    seed = project.settings.seed
    yield Stage(
        makes=(BootstrapClusterStats,),
        reads=(CollocateSamples, Embeddings, ClassEmbeddings),
        build=_bootstrap,
        version="2",
        per_bin=True,
        settings={"seed": seed, **study.model_dump(include={"replicates", "draws"})},
        cautions={"collocates_have_vectors": "Nine in ten of the bin's sampled hits have a vector."},
    )
    yield Stage(
        makes=(CollocateNeighbours,),
        reads=(CollocateSamples, Embeddings, ClassEmbeddings),
        build=_find_neighbours,
        version="2",
    )
    yield Stage(
        makes=(CollocateSentiment,),
        reads=(CollocateSamples, Embeddings, ClassEmbeddings, PolarityAnchors),
        build=_score_sentiment,
        version="2",
    )


def _bootstrap(build: Build) -> None:
    from semchange_assets.analyses.constructions.method.blocks import make_vocabulary
    from semchange_assets.analyses.constructions.method.bootstrap import bootstrap_clusters

    hits = build.read(CollocateSamples, "collocate", "collocate_pos")
    types = hits.group_by("collocate").len().sort("collocate")
    if types.is_empty():
        build.note("This bin has no sample to draw from.")
        return
    vocabulary = make_vocabulary(read_word_vectors(build), hits)
    is_known = pl.col("collocate").is_in(vocabulary.words)
    known, missing = types.filter(is_known), types.filter(~is_known)
    share = int(missing["len"].sum()) / int(types["len"].sum())
    if share > MOST_HITS_WITHOUT_VECTORS:
        examples = ", ".join(missing["collocate"][:8])
        message = f"{share:.0%} of the sampled hits are not clustered, for want of a vector: {examples}."
        build.caution("collocates_have_vectors", message)
    if known.is_empty():
        return
    replicates = bootstrap_clusters(
        known["len"].to_numpy(),
        vocabulary.vectors,
        bin_rng(build),
        replicates=build.settings.replicates,
        draws=build.settings.draws,
        threads=build.services.workers.count,
    )
    build.write(BootstrapClusterStats, replicates)


def _find_neighbours(build: Build) -> None:
    from semchange_assets.analyses.constructions.method.blocks import find_rows
    from semchange_assets.vectors.geometry import unit

    hits, vectors = build.read(CollocateSamples), read_word_vectors(build)
    found = find_rows(vectors, hits)
    counts = hits.filter(pl.col("collocate").is_in(list(found))).group_by("collocate").len()
    if counts.is_empty():
        build.note("No sampled collocate has a vector.")
    units = unit(vectors.matrix)
    rows: list[dict[str, object]] = []
    for collocate, count in counts.sort("len", "collocate", descending=[True, False]).rows()[
        :COMMONEST_COLLOCATES
    ]:
        row = found[collocate]
        cosines = (units[: len(units) - len(vectors.classes)] @ units[row]).clip(-1, 1)
        nearest = np.argsort(-cosines, kind="stable")[: NEIGHBOURS + 1]
        others = [at for at in nearest if vectors.words[at] != vectors.words[row]][:NEIGHBOURS]
        rows += (
            {"collocate": collocate, "hits": count, "rank": rank}
            | {"neighbour": vectors.words[at], "similarity": float(cosines[at])}
            for rank, at in enumerate(others, 1)
        )
    build.write(CollocateNeighbours, CollocateNeighbours.frame(rows))


def _score_sentiment(build: Build) -> None:
    from semchange_assets.analyses.constructions.method.blocks import find_rows

    hits, vectors = build.read(CollocateSamples), read_word_vectors(build)
    collocates = hits.group_by("collocate").agg(first_bin=pl.col("bin").min()).sort("collocate")
    if collocates.is_empty():
        build.note("No bin has a sample, so there are no collocates to score.")
        return
    if not vectors.poles:
        build.note("There is no sentiment scale, for want of anchors. List your own under [sentiment].")
        return
    found, steady = find_rows(vectors, hits), pl.col("sentiment").fill_nan(None)
    rows = np.array(list(found.values()), int)
    scores = pl.DataFrame({"collocate": pl.Series(list(found), dtype=pl.String)}).with_columns(
        raw_sentiment=vectors.raw_sentiment(rows), sentiment=vectors.sentiment(rows)
    )
    scored = collocates.join(scores, on="collocate", how="left", maintain_order="left").with_columns(
        sentiment=pl.when(steady.std() > 0).then((steady - steady.mean()) / steady.std())
    )
    if missing := [word for word in collocates["collocate"] if word not in found]:
        build.note(
            f"{len(missing)} of {len(scored)} collocates have no vector, so they are neither scored nor "
            f"clustered: {', '.join(missing[:8])}{', …' if len(missing) > 8 else '.'}"
        )
    build.write(CollocateSentiment, scored)
