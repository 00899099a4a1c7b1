"""`embedding_benchmarks`: are the vectors good enough to cluster?"""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from semchange_assets.analysis import Project
from semchange_assets.engine.build import Build
from semchange_assets.engine.stage import Observe, Stage, file_source
from semchange_assets.foundation.stages.vectors import read_vectors
from semchange_assets.foundation.tables.vectors import EmbeddingBenchmarks, Embeddings
from semchange_assets.project.errors import SettingsError

OWN = "embeddings"
# A rule of thumb: usable vectors score 0.5 or more on WordSim-353, and random ones 0.
LOWEST_SPEARMAN, FEWEST_PAIRS = 0.45, 50


def stage(project: Project) -> Stage:
    return Stage(
        makes=(EmbeddingBenchmarks,),
        reads=(Embeddings,),
        build=_score,
        version="1",
        group="vectors",
        settings={"language": project.settings.language},
        sources=dict(_sources(project)),
        cautions={
            "fit_to_cluster": f"The vectors reach a Spearman of {LOWEST_SPEARMAN} on a similarity set."
        },
    )


def _sources(project: Project) -> Iterator[tuple[str, Observe]]:
    for setting in ("benchmarks", "compare"):
        for name, path in getattr(project.settings.vectors, setting).items():
            if name == OWN:
                raise SettingsError(
                    f"[vectors] {setting} may not use the name {OWN}, which is the project's own."
                )
            yield (
                f"{setting}.{name}",
                file_source(project.locate(path), f"Correct `{setting}` under [vectors]."),
            )


def _files(build: Build, setting: str) -> dict[str, Path]:
    labelled = ((label.partition("."), path) for label, path in build.sources.items())
    return {name: path for (kind, _, name), path in labelled if kind == setting}


def _score(build: Build) -> None:
    from semchange_assets.corpus.decoding import decode
    from semchange_assets.corpus.texts import Unreadable
    from semchange_assets.vectors.similarity import ENGLISH_SETS, read_pairs, score_spaces
    from semchange_assets.vectors.space import load_vectors

    sets = (ENGLISH_SETS if build.settings.language == "en" else {}) | _files(build, "benchmarks")
    spaces = {OWN: read_vectors(build)} | {
        name: load_vectors(path) for name, path in _files(build, "compare").items()
    }
    rows: list[dict[str, object]] = []
    own: list[dict[str, object]] = []  # on all the pairs that the project's vectors cover
    for name, path in sets.items():
        try:
            pairs = read_pairs(decode(path.read_bytes()).text, str(path))
        except Unreadable as reason:
            raise SettingsError(f"The similarity set {path} cannot be used, because {reason}.") from None
        rows += ({"benchmark": name} | row for row in score_spaces(pairs, spaces))
        own += ({"benchmark": name} | row for row in score_spaces(pairs, {OWN: spaces[OWN]}))
    build.write(EmbeddingBenchmarks, EmbeddingBenchmarks.frame(rows))

    judged = EmbeddingBenchmarks.frame(own).filter(pl.col("pairs") >= FEWEST_PAIRS).drop_nulls()
    advice = "Add text (a corpus with `studied = false` will do), or name better vectors as `file`."
    if judged.is_empty():
        message = f"The vectors are untested: they cover under {FEWEST_PAIRS} pairs of any similarity set."
        build.caution("fit_to_cluster", f"{message} {advice if sets else 'Name one in `benchmarks`.'}")
    elif (best := judged.sort("spearman").row(-1, named=True))["spearman"] < LOWEST_SPEARMAN:
        message = f"their best Spearman is {best['spearman']:.2f}, on {best['benchmark']}"
        build.caution("fit_to_cluster", f"The vectors may be too poor to cluster: {message}. {advice}")
