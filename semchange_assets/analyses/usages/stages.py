"""From `usage_samples` to `usage_change` and `usage_senses`."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from semchange_assets.analyses.usages.settings import NAMES_FILE, UsageSettings
from semchange_assets.analyses.usages.tables import (
    UsageChange,
    UsageEvents,
    UsageSamples,
    UsageSenses,
    UsageSenseShares,
    UsageSenseUses,
    UsageVectors,
)
from semchange_assets.analysis import Project
from semchange_assets.engine.build import Build, Declared, ShardJob
from semchange_assets.engine.file_hashes import FileHashes
from semchange_assets.engine.shards import Batch
from semchange_assets.engine.stage import Source, Stage
from semchange_assets.engine.table import Table
from semchange_assets.foundation.tables.corpus import Documents
from semchange_assets.foundation.tables.index import TokenIndex
from semchange_assets.foundation.tables.uses import PeriodStyles, UseVectors
from semchange_assets.foundation.tables.vectors import Embeddings
from semchange_assets.inference.verdicts import (
    NO_EVIDENCE,
)
from semchange_assets.project.errors import SettingsError
from semchange_assets.project.hashing import hash_value

if TYPE_CHECKING:
    from semchange_assets.vectors.encoder import Encoder

FINDINGS = (UsageChange, UsageSenses, UsageSenseShares, UsageSenseUses, UsageEvents)
ENCODING_VERSION = "3"  # raise it with the shipped model's
OPEN_CLASSES = ["NOUN", "VERB", "ADJ", "ADV"]


def with_general(project: Project, settings: UsageSettings) -> Declared:
    return Declared(settings.model_dump() | project.settings.model_dump(include={"seed", "language"}))


def own_vectors(project: Project, settings: UsageSettings) -> list[type[Table]]:
    """What the encoder needs of the corpus."""
    return [] if settings.model or project.settings.language == "en" else [Embeddings]


def rankings_of(project: Project) -> list[type[Table]]:
    return [each.ranking for each in project.analyses if each.ranking]


def stages(project: Project, settings: UsageSettings, words: Sequence[str]) -> Iterator[Stage]:
    rankings = rankings_of(project)
    optional = [table.table_name() for table in rankings]
    every = with_general(project, settings) | {"words": list(words)}

    def only(*names: str) -> dict[str, object]:
        return {name: every[name] for name in names}

    model, encoding = (
        {"the model": partial(observe_model, project, settings.model)},
        ("model", "layer", "pooling", "language"),
    )
    yield Stage(
        makes=(UsageSamples,),
        version="6",
        reads=(TokenIndex, Documents, UseVectors, *rankings),
        can_do_without=optional,
        build=_sample,
        settings=only("seed", "language", "words", "top", "per_bin", "model", "controls"),
    )
    yield Stage(
        makes=(UsageVectors,),
        version=ENCODING_VERSION,
        reads=(UsageSamples, *own_vectors(project, settings)),
        build=_embed,
        settings=only(*encoding),
        sources=model,
    )
    yield Stage(
        makes=FINDINGS,
        version="6",
        reads=(UsageVectors, UsageSamples, Documents, Embeddings, TokenIndex, PeriodStyles, *rankings),
        can_do_without=optional,
        build=_analyse,
        settings=only("seed", "words", "max_senses", "permutations", *encoding),
        sources=model | {NAMES_FILE: partial(_observe_names, project.root / NAMES_FILE)},
        cautions={"names_applied": f"Does every name in {NAMES_FILE} find its sense?"},
    )


def locate_model(project: Project, written: str) -> str:
    """A folder's path, or else a name on the hub."""
    folder = project.locate(written)
    if folder.is_dir():
        return str(folder)
    if written.startswith((".", "~", "/")) or written.count("/") > 1 or set(written) & set("\\:"):
        raise SettingsError(f"There is no folder {folder}. Correct `model` under [usages].")
    return written


def observe_model(project: Project, written: str | None, hashes: FileHashes) -> Source:
    model = written and locate_model(project, written)
    files = sorted(Path(model).glob("[!.]*.*")) if model and Path(model).is_absolute() else []
    return Source(hash_value({path.name: hashes.of(path) for path in files}), model)


def _observe_names(path: Path, hashes: FileHashes) -> Source:
    return Source(hashes.of(path) if path.is_file() else "", path)


def _rankings(build: Build) -> list[type[Table]]:
    return [table for table in build.stage.reads if "verdict" in table.polars_schema()]


def _sample(build: Build) -> None:
    from semchange_assets.analyses.usages.reading import entries_of, sample

    words = list(build.settings.words)
    for ranking in _rankings(build):
        ranked = build.scan(ranking).filter(
            pl.col("pos").is_in(OPEN_CLASSES), pl.col("verdict") != NO_EVIDENCE
        )
        top = ranked.sort("rank").head(build.settings.top).select("word", "pos").collect()
        words += [f"{word}/{pos}" for word, pos in top.rows() if not {word, f"{word}/{pos}"} & {*words}]
    samples = sample(build.scan, build.settings, words)
    if absent := [word for word in build.settings.words if not entries_of(word, set(samples["word"]))]:
        build.note(f"No use was found of {', '.join(absent)}. Give each word in its dictionary form.")
    build.write(UsageSamples, samples)


def _encoder(build: Build) -> "Encoder":
    from semchange_assets.analyses.usages.reading import open_encoder

    return open_encoder(build.scan, build.settings, build.sources["the model"], build.services.workers.count)


def _vectors(encoder: "Encoder", usages: pl.DataFrame) -> Iterator[Batch]:
    from semchange_assets.analyses.usages.reading import embedded

    yield UsageVectors, embedded(encoder, usages)


def _embed(build: Build) -> None:
    from semchange_assets.vectors.encoder import EnglishEncoder

    if build.settings.model:
        build.services.workers.release()  # the model wants their memory
    encoder = _encoder(build)
    # With the model's revision, or after an update on the hub a new word would be unlike the old ones.
    inputs = {
        name: hash for name, hash in build.fingerprint.inputs.items() if UsageSamples.table_name() not in name
    }
    identity = [build.settings.model, encoder.describe(), inputs]
    build.compute(
        [
            ShardJob([identity, hash_value(own.rows())], partial(_vectors, encoder, own))
            for own in build.read(UsageSamples).partition_by("word")
        ],
        here=not isinstance(encoder, EnglishEncoder),
    )


def _analyse(build: Build) -> None:
    from semchange_assets.analyses.usages.names_file import read_names
    from semchange_assets.analyses.usages.reading import trace

    names, warn = read_names(build.sources[NAMES_FILE]), partial(build.caution, "names_applied")
    for table, rows in trace(
        build.scan,
        build.settings,
        build.settings.words,
        _rankings(build),
        names,
        partial(_encoder, build),
        warn,
    ).items():
        build.write(table, rows)
