"""What is measured on a study's samples, and the regressions of those measures on time."""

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
from semchange_assets.analyses.constructions.tables.models import (
    ModelComparison,
    PosteriorDraws,
    PosteriorPredictions,
    PosteriorSummaries,
)
from semchange_assets.engine.build import Build
from semchange_assets.engine.scan import Scan
from semchange_assets.engine.stage import Stage
from semchange_assets.foundation.stages.vectors import read_poles, read_vectors
from semchange_assets.foundation.tables.vectors import Embeddings, PolarityAnchors
from semchange_assets.project.folder import Project

MOST_HITS_WITHOUT_VECTORS = 0.1
COMMONEST_COLLOCATES, NEIGHBOURS = 20, 20


def stages(project: Project, study: StudySettings) -> Iterator[Stage]:
    seed = project.settings.seed
    yield Stage(
        makes=(BootstrapClusterStats,),
        reads=(CollocateSamples, Embeddings),
        build=_bootstrap,
        per_bin=True,
        settings={"seed": seed, **study.model_dump(include={"replicates", "draws"})},
        cautions={"collocates_have_vectors": "Nine in ten of the bin's sampled hits have a vector."},
    )
    yield Stage(
        makes=(CollocateNeighbours,),
        reads=(CollocateSamples, Embeddings),
        build=_find_neighbours,
    )
    yield Stage(
        makes=(CollocateSentiment,),
        reads=(CollocateSamples, Embeddings, PolarityAnchors),
        build=_score_sentiment,
    )
    yield Stage(
        makes=(PosteriorSummaries, ModelComparison, PosteriorDraws, PosteriorPredictions),
        reads=(BootstrapClusterStats, CollocateSentiment),
        build=_fit,
        version="2",
        settings={"seed": seed, "bins": project.bin_labels, "posterior_draws": study.posterior_draws},
        cautions={
            "r_hat": "The chains agree: R-hat is at most 1.01.",
            "effective_sample_size": "Every effective sample size is at least 400.",
            "no_divergences": "No transition diverged.",
        },
    )


def _bootstrap(build: Build) -> None:
    from semchange_assets.analyses.constructions.method.bootstrap import bootstrap_clusters
    from semchange_assets.vectors.text import prepare_word

    types = build.read(CollocateSamples, "collocate").group_by("collocate").len().sort("collocate")
    if types.is_empty():
        build.note("This bin has no sample to draw from.")
        return
    words = pl.Series([prepare_word(collocate) for collocate in types["collocate"]], dtype=pl.String)
    vectors = build.scan(Embeddings).filter(pl.col("word").is_in(words.implode())).collect()
    types = types.with_columns(word=words).join(vectors, on="word", how="left", maintain_order="left")
    known, missing = types.drop_nulls("vector"), types.filter(pl.col("vector").is_null())
    share = int(missing["len"].sum()) / int(types["len"].sum())
    if share > MOST_HITS_WITHOUT_VECTORS:
        examples = ", ".join(missing["collocate"][:8])
        message = f"{share:.0%} of the sampled hits are not clustered, for want of a vector: {examples}."
        build.caution("collocates_have_vectors", message)
    if known.is_empty():
        return
    replicates = bootstrap_clusters(
        known["len"].to_numpy(),
        np.array(known["vector"].to_list()),
        bin_rng(build),
        replicates=build.settings.replicates,
        draws=build.settings.draws,
        threads=build.services.workers.count,
    )
    build.write(BootstrapClusterStats, replicates)


def _find_neighbours(build: Build) -> None:
    from semchange_assets.vectors.text import prepare_word

    counts = (
        build.read(CollocateSamples).group_by("collocate").len().sort(-pl.col("len").cast(int), "collocate")
    )
    vectors = read_vectors(build)
    known = [
        (collocate, hits) for collocate, hits in counts.iter_rows() if prepare_word(collocate) in vectors
    ]
    if not known:
        build.note("No sampled collocate has a vector.")
    rows = [
        {
            "collocate": collocate,
            "hits": hits,
            "rank": rank,
            "neighbour": word,
            "similarity": np.clip(cosine, -1, 1),
        }
        for collocate, hits in known[:COMMONEST_COLLOCATES]
        for rank, (word, cosine) in enumerate(
            vectors.most_similar(prepare_word(collocate), topn=NEIGHBOURS), 1
        )
    ]
    build.write(CollocateNeighbours, CollocateNeighbours.frame(rows))


def _score_sentiment(build: Build) -> None:
    from semchange_assets.vectors.polarity import score_sentiment

    samples = build.read(CollocateSamples, "collocate", "bin")
    collocates = samples.group_by("collocate").agg(first_bin=pl.col("bin").min()).sort("collocate")
    poles = read_poles(build)
    if collocates.is_empty():
        build.note("No bin has a sample, so there are no collocates to score.")
        return
    if not poles:
        build.note("There is no sentiment scale, for want of anchors. List your own under [sentiment].")
        return
    scores = score_sentiment(read_vectors(build), collocates["collocate"].to_list(), **poles)
    raw = pl.col("raw_sentiment")
    scored = collocates.with_columns(raw_sentiment=pl.Series(scores, dtype=pl.Float64)).with_columns(
        sentiment=pl.when(raw.std() > 0).then((raw - raw.mean()) / raw.std())
    )
    if missing := scored.filter(raw.is_null())["collocate"].to_list():
        build.note(
            f"{len(missing)} of {len(scored)} collocates have no vector, so they are neither scored nor "
            f"clustered: {', '.join(missing[:8])}{', …' if len(missing) > 8 else '.'}"
        )
    build.write(CollocateSentiment, scored)


def observations(
    outcome: str, scan: Scan, labels: list[str]
) -> tuple[np.ndarray, np.ndarray, list[str], np.ndarray | None]:
    """As `fit_trends` takes them."""
    if outcome == "optimal_k":
        rows = scan(BootstrapClusterStats).select("bin", y="optimal_k", size="n_types").collect()
    else:
        rows = scan(CollocateSentiment).select(bin="first_bin", y="sentiment").drop_nulls().collect()
    period = np.array([labels.index(label) for label in rows["bin"]], dtype=int)
    first, last = (period.min(), period.max()) if len(period) else (0, -1)
    size = rows["size"].to_numpy() if "size" in rows else None
    return rows["y"].to_numpy(), period - first, labels[first : last + 1], size


def _fit(build: Build) -> None:
    from semchange_assets.inference.trends import CannotFit, fit_trends

    fitted = {}
    for outcome in ("optimal_k", "sentiment"):
        observed = observations(outcome, build.scan, build.settings.bins)
        try:
            fitted[outcome] = fit_trends(
                *observed, seed=build.settings.seed, draws=build.settings.posterior_draws
            )
        except CannotFit as reason:
            build.note(f"No model of {outcome}: {reason}.")
        else:
            build.notes += (f"{outcome}: {note}" for note in fitted[outcome].notes)
    if not fitted:
        return

    def united(part: str) -> pl.DataFrame:
        return pl.concat(
            getattr(fits, part).with_columns(outcome=pl.lit(name)) for name, fits in fitted.items()
        )

    summaries, comparison = united("summaries"), united("comparison")
    build.write(PosteriorSummaries, summaries)
    build.write(ModelComparison, comparison)
    build.write(PosteriorDraws, united("draws"))
    build.write(PosteriorPredictions, united("predictions"))
    _check_sampling(build, summaries, comparison)


def _check_sampling(build: Build, summaries: pl.DataFrame, comparison: pl.DataFrame) -> None:
    from semchange_assets.inference.caveats import MAX_R_HAT, MIN_ESS

    for check, fault, failing in (
        ("r_hat", f"R-hat is above {MAX_R_HAT}", summaries.filter(pl.col("r_hat") > MAX_R_HAT)),
        ("effective_sample_size", f"ESS is below {MIN_ESS}", summaries.filter(pl.col("ess") < MIN_ESS)),
        ("no_divergences", "Transitions diverged", comparison.filter(pl.col("divergences") > 0)),
    ):
        if models := failing.select("model", "outcome").unique(maintain_order=True).rows():
            build.caution(check, f"{fault} for {', '.join(' of '.join(model) for model in models)}.")
