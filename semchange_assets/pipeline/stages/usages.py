"""From `usage_samples` to `usage_change` and `usage_senses`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import polars as pl

from semchange_assets.pipeline.build import Build, ShardJob, scan_files
from semchange_assets.pipeline.stage import Stage
from semchange_assets.pipeline.stages.discovery import unstudied_texts
from semchange_assets.project.errors import SettingsError
from semchange_assets.project.folder import Project
from semchange_assets.project.settings import UsageSettings
from semchange_assets.warehouse.file_hashes import FileHashes
from semchange_assets.warehouse.hashing import hash_value
from semchange_assets.warehouse.shards import Batch
from semchange_assets.warehouse.tables.corpus import Documents, TaggedTokens
from semchange_assets.warehouse.tables.usages import (
    UsageCandidates,
    UsageChange,
    UsageSamples,
    UsageSenses,
    UsageSenseShares,
    UsageSenseUses,
    UsageVectors,
)
from semchange_assets.warehouse.token_batches import token_batches

FINDINGS = (UsageChange, UsageSenses, UsageSenseShares, UsageSenseUses)
_KEY = ["word", "doc_id", "position"]
SHARDS_FOR_CONTROLS = 32  # enough to tell which words are common

Quotas = list[tuple[list[str], int]]  # words, and the most uses of each from a bin


def stages(project: Project, settings: UsageSettings) -> Iterator[Stage]:
    own, seed = partial(Stage, version="1", group="usages"), project.settings.seed
    yield own(
        makes=(UsageSamples,),
        reads=(TaggedTokens, Documents),
        build=partial(_sample, settings),
        settings={
            "seed": seed,
            "language": project.settings.language,
            **settings.model_dump(include={"words", "per_bin", "controls"}),
        },
    )
    yield own(
        makes=(UsageVectors,),
        reads=(UsageSamples,),
        build=partial(_embed, settings),
        settings=settings.model_dump(include={"model", "layer", "pooling"}),
        observe=partial(_observe_model, project, settings.model),
    )
    yield own(
        makes=FINDINGS,
        reads=(UsageVectors, UsageSamples, Documents),
        build=partial(_analyse, settings),
        settings={"seed": seed, **settings.model_dump(include={"words", "max_senses", "permutations"})},
    )


def locate_model(project: Project, written: str) -> str:
    """A folder's path, or else a name on the hub."""
    folder = project.locate(written)
    if folder.is_dir():
        return str(folder)
    if written.startswith((".", "~", "/")) or written.count("/") > 1 or set(written) & set("\\:"):
        raise SettingsError(f"There is no folder {folder}. Correct `model` under [usages].")
    return written


def _observe_model(project: Project, written: str, hashes: FileHashes) -> dict[str, str]:
    if (model := locate_model(project, written)) == written and not Path(written).is_absolute():
        return {}
    return {f"the model's {path.name}": hashes.of(path) for path in sorted(Path(model).glob("[!.]*.*"))}


def _candidates(path: Path, left_out: list[str], quotas: Quotas, seed: int, language: str) -> Iterator[Batch]:
    from semchange_assets.usages.sampling import find_usages

    for batch in token_batches(path):
        tokens = batch.filter(~pl.col("doc_id").is_in(left_out))
        found = [find_usages(tokens, words, most, seed, language != "en") for words, most in quotas]
        yield UsageCandidates, pl.concat(found)


def _sample(settings: UsageSettings, build: Build) -> None:
    from semchange_assets.usages.controls import choose_controls, control_quota
    from semchange_assets.usages.encoder import require_extra
    from semchange_assets.usages.sampling import spread_over_authors

    require_extra()
    left_out, general, pieces = unstudied_texts(build), build.project.settings, build.pieces(TaggedTokens)
    some = [piece.path for piece in pieces[:: 1 + len(pieces) // SHARDS_FOR_CONTROLS]]
    controls = choose_controls(
        scan_files(some, TaggedTokens), settings.words, settings.controls, general.seed
    )
    quotas = [(settings.words, settings.per_bin)]
    if controls:
        quotas.append((controls, control_quota(settings.per_bin)))
    find = partial(
        _candidates, left_out=left_out, quotas=quotas, seed=general.seed, language=general.language
    )
    build.compute(
        [
            ShardJob([piece.hash, left_out, quotas, dict(build.stage.settings)], partial(find, piece.path))
            for piece in pieces
        ]
    )
    voices = build.scan(Documents).select("doc_id", voice=pl.coalesce("author", "doc_id"))
    candidates = build.scan_shards(UsageCandidates).join(voices, on="doc_id").collect()
    sample = pl.concat(
        spread_over_authors(candidates.filter(pl.col("word").is_in(words)), most, general.seed)
        for words, most in quotas
    )
    if absent := [word for word in settings.words if word not in sample["word"]]:
        build.note(f"No use was found of {', '.join(absent)}. Give each word in its dictionary form.")
    build.write(UsageSamples, sample)


def _embed(settings: UsageSettings, build: Build) -> None:
    from semchange_assets.usages.encoder import Encoder

    build.services.workers.release()  # the model wants their memory
    model = locate_model(build.project, settings.model)
    encoder = Encoder(model, settings.layer, settings.pooling, build.services.workers.count)

    def vectors(usages: pl.DataFrame) -> Iterator[Batch]:
        yield (
            UsageVectors,
            usages.with_columns(
                encoder=pl.lit(encoder.describe()), vector=pl.Series(encoder.embed(usages)).arr.to_list()
            ),
        )

    by_word = build.read(UsageSamples, *_KEY, "before", "target", "after").partition_by("word")
    # With the model's revision, or after an update on the hub a new word would be unlike the old ones.
    files = _observe_model(build.project, settings.model, build.file_hashes)
    identity = [settings.model, encoder.describe(), files]
    build.compute(
        [ShardJob([identity, hash_value(own.rows())], partial(vectors, own)) for own in by_word], here=True
    )


def _analyse(settings: UsageSettings, build: Build) -> None:
    from threadpoolctl import threadpool_limits

    from semchange_assets.discovery.verdicts import with_verdicts
    from semchange_assets.usages.change import measure_change, vectors_of
    from semchange_assets.usages.clusters import cluster_usages, describe_senses, share_by_bin
    from semchange_assets.usages.controls import compare, with_drift

    seed, changes, assigned = build.project.settings.seed, [], []
    texts = build.scan(Documents).select("doc_id", "genre", voice=pl.coalesce("author", "doc_id"))

    def read(wanted: pl.Expr) -> pl.DataFrame:
        own = build.scan(UsageVectors).filter(wanted).join(build.scan(UsageSamples), on=_KEY)
        return own.join(texts, on="doc_id").sort(_KEY).collect()

    controls = read(~pl.col("word").is_in(settings.words)).partition_by("word")
    for number, word in enumerate(settings.words):
        build.services.progress(number / len(settings.words))
        usages = read(pl.col("word") == word)
        changes.append({"word": word, "uses": len(usages)})
        if len(usages):
            vectors = vectors_of(usages)
            with threadpool_limits(1):
                senses = cluster_usages(vectors, settings.max_senses, seed)
                changes[-1] |= measure_change(usages, vectors, settings.permutations, seed)
                if change_bin := changes[-1].get("change_bin"):
                    changes[-1] |= compare(usages, controls, str(change_bin))
            changes[-1]["silhouette"] = senses.silhouette
            assigned.append(
                usages.drop("vector").with_columns(sense=senses.labels, typicality=senses.typicality)
            )
    schema = UsageChange.polars_schema() | {"p_any_genre": pl.Float64()}
    build.write(UsageChange, with_drift(with_verdicts(pl.DataFrame(changes, schema=schema))))
    if assigned:
        uses = pl.concat(assigned)
        build.write(UsageSenses, describe_senses(uses))
        build.write(UsageSenseShares, share_by_bin(uses))
        build.write(UsageSenseUses, uses)
