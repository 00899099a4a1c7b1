"""A study's regressions on time."""

from typing import TYPE_CHECKING

import polars as pl

from semchange_assets.analyses.constructions.settings import StudySettings
from semchange_assets.analyses.constructions.tables.change import AuthorValues, ClusterValues
from semchange_assets.analyses.constructions.tables.hits import BootstrapClusterStats, CollocateSentiment
from semchange_assets.analyses.constructions.tables.models import (
    ModelComparison,
    PosteriorDraws,
    PosteriorPredictions,
    PosteriorSummaries,
)
from semchange_assets.analysis import Project
from semchange_assets.engine.build import Build
from semchange_assets.engine.scan import Scan
from semchange_assets.engine.stage import Stage

if TYPE_CHECKING:
    from semchange_assets.inference.observations import Observations

OBSERVED = (AuthorValues, ClusterValues)
OF_THE_PAPER = {"paper_optimal_k": BootstrapClusterStats, "paper_sentiment": CollocateSentiment}


def stage(project: Project, study: StudySettings) -> Stage:
    return Stage(
        makes=(PosteriorSummaries, ModelComparison, PosteriorDraws, PosteriorPredictions),
        reads=(*OBSERVED, *(OF_THE_PAPER.values() if study.paper_regression else ())),
        build=_fit,
        version="4",
        compile=_compile,
        settings={
            "seed": project.settings.seed,
            "bins": project.bin_labels,
            **study.model_dump(include={"posterior_draws", "paper_regression"}),
        },
        cautions={
            "r_hat": "The chains agree: R-hat is at most 1.01.",
            "effective_sample_size": "Every effective sample size is at least 400.",
            "no_divergences": "No transition diverged.",
        },
    )


def _compile() -> None:
    from semchange_assets.inference.model import compiled_model

    compiled_model()


def _values(scan: Scan) -> pl.DataFrame:
    return pl.concat(scan(table) for table in OBSERVED).collect()


def observations(outcome: str, scan: Scan, labels: list[str]) -> "Observations":
    from semchange_assets.inference.observations import observe_rows

    if outcome == "paper_optimal_k":
        rows = scan(BootstrapClusterStats).select("bin", value="optimal_k", size="n_types").collect()
    elif outcome == "paper_sentiment":
        rows = scan(CollocateSentiment).select(bin="first_bin", value="sentiment").drop_nulls().collect()
    else:
        rows = _values(scan).filter(outcome=outcome)
    return observe_rows(rows, labels)


def _fit(build: Build) -> None:
    from semchange_assets.inference.trends import CannotFit, fit_observations

    study, fitted = build.settings, {}
    outcomes = [*_values(build.scan)["outcome"].unique(maintain_order=True)]
    outcomes += OF_THE_PAPER if study.paper_regression else ()
    for done, outcome in enumerate(outcomes):
        build.services.progress(done / len(outcomes))
        try:
            observed = observations(outcome, build.scan, study.bins)
            fitted[outcome] = fit_observations(observed, seed=study.seed, draws=study.posterior_draws)
        except CannotFit as reason:
            build.note(f"No model of {outcome}: {reason}.")
    if not outcomes:
        build.note("No measure could be tested, so there is no model.")
    for note in dict.fromkeys(note for fits in fitted.values() for note in fits.notes):
        build.note(f"{', '.join(name for name, fits in fitted.items() if note in fits.notes)}: {note}")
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
