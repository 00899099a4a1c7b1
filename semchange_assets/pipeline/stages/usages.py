"""From `usage_samples` to `usage_change` and `usage_senses`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import polars as pl

from semchange_assets.pipeline.build import Build, ShardJob, scan_files
from semchange_assets.pipeline.file_hashes import FileHashes
from semchange_assets.pipeline.stage import Stage
from semchange_assets.pipeline.stages.discovery import unstudied_texts
from semchange_assets.project.errors import SettingsError
from semchange_assets.project.folder import Project
from semchange_assets.project.settings import UsageSettings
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

FINDINGS = (UsageChange, UsageSenses, UsageSenseShares, UsageSenseUses)
_KEY = ["word", "doc_id", "position"]


def stages(project: Project, settings: UsageSettings) -> Iterator[Stage]:
    own, seed = partial(Stage, version="1", group="usages"), project.settings.seed
    yield own(
        makes=(UsageSamples,),
        reads=(TaggedTokens, Documents),
        build=partial(_sample, settings),
        settings={
            "seed": seed,
            "language": project.settings.language,
            **settings.model_dump(include={"words", "per_bin"}),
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


def _candidates(
    path: Path, left_out: list[str], settings: UsageSettings, seed: int, language: str
) -> Iterator[Batch]:
    from semchange_assets.usages.sampling import find_usages

    tokens = scan_files([path], TaggedTokens).filter(~pl.col("doc_id").is_in(left_out)).collect()
    yield UsageCandidates, find_usages(tokens, settings.words, settings.per_bin, seed, language != "en")


def _sample(settings: UsageSettings, build: Build) -> None:
    from semchange_assets.usages.encoder import require_extra
    from semchange_assets.usages.sampling import spread_over_authors

    require_extra()
    left_out, general = unstudied_texts(build), build.project.settings
    find = partial(
        _candidates, left_out=left_out, settings=settings, seed=general.seed, language=general.language
    )
    build.compute(
        [
            ShardJob([piece.hash, left_out, dict(build.stage.settings)], partial(find, piece.path))
            for piece in build.pieces(TaggedTokens)
        ]
    )
    voices = build.scan(Documents).select("doc_id", voice=pl.coalesce("author", "doc_id"))
    candidates = build.scan_shards(UsageCandidates).join(voices, on="doc_id").collect()
    sample = spread_over_authors(candidates, settings.per_bin, general.seed)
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
    from semchange_assets.usages.change import measure_change
    from semchange_assets.usages.clusters import cluster_usages, describe_senses, share_by_bin

    seed, changes, assigned = build.project.settings.seed, [], []
    texts = build.scan(Documents).select("doc_id", "genre", voice=pl.coalesce("author", "doc_id"))
    for number, word in enumerate(settings.words):
        build.services.progress(number / len(settings.words))
        own = build.scan(UsageVectors).filter(word=word).join(build.scan(UsageSamples), on=_KEY)
        usages = own.join(texts, on="doc_id").sort(_KEY).collect()
        changes.append({"word": word, "uses": len(usages)})
        if len(usages):
            vectors = usages["vector"].explode().to_numpy().reshape(len(usages), -1)
            with threadpool_limits(1):
                senses = cluster_usages(vectors, settings.max_senses, seed)
                changes[-1] |= measure_change(usages, vectors, settings.permutations, seed)
            changes[-1]["silhouette"] = senses.silhouette
            assigned.append(
                usages.drop("vector").with_columns(sense=senses.labels, typicality=senses.typicality)
            )
    schema = UsageChange.polars_schema() | {"p_any_genre": pl.Float64()}
    build.write(UsageChange, with_verdicts(pl.DataFrame(changes, schema=schema)))
    if assigned:
        uses = pl.concat(assigned)
        build.write(UsageSenses, describe_senses(uses))
        build.write(UsageSenseShares, share_by_bin(uses))
        build.write(UsageSenseUses, uses)
