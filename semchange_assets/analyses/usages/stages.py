"""From `usage_samples` to `usage_change` and `usage_senses`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import polars as pl

from semchange_assets.analyses.usages.settings import UsageSettings
from semchange_assets.analyses.usages.tables import (
    UsageChange,
    UsageSamples,
    UsageSenses,
    UsageSenseShares,
    UsageSenseUses,
    UsageVectors,
)
from semchange_assets.engine.build import Build, ShardJob
from semchange_assets.engine.file_hashes import FileHashes
from semchange_assets.engine.shards import Batch
from semchange_assets.engine.stage import Source, Stage
from semchange_assets.foundation.stored_index import count_words, open_indexes
from semchange_assets.foundation.tables.corpus import Documents
from semchange_assets.foundation.tables.index import TokenIndex
from semchange_assets.inference.blocks import VOICE, WRITER
from semchange_assets.project.errors import SettingsError
from semchange_assets.project.folder import Project
from semchange_assets.project.hashing import hash_value

FINDINGS = (UsageChange, UsageSenses, UsageSenseShares, UsageSenseUses)
_KEY = ["word", "doc_id", "position"]


def stages(project: Project, settings: UsageSettings) -> Iterator[Stage]:
    seed = project.settings.seed
    yield Stage(
        makes=(UsageSamples,),
        version="3",
        reads=(TokenIndex, Documents),
        build=_sample,
        settings={
            "seed": seed,
            "language": project.settings.language,
            **settings.model_dump(include={"words", "per_bin", "controls"}),
        },
    )
    yield Stage(
        makes=(UsageVectors,),
        reads=(UsageSamples,),
        build=_embed,
        settings=settings.model_dump(include={"model", "layer", "pooling"}),
        sources={"the model": partial(_observe_model, project, settings.model)},
    )
    yield Stage(
        makes=FINDINGS,
        reads=(UsageVectors, UsageSamples, Documents),
        build=_analyse,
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


def _observe_model(project: Project, written: str, hashes: FileHashes) -> Source:
    model = locate_model(project, written)
    files = sorted(Path(model).glob("[!.]*.*")) if Path(model).is_absolute() else []
    return Source(hash_value({path.name: hashes.of(path) for path in files}), model)


def _sample(build: Build) -> None:
    from semchange_assets.analyses.usages.method.controls import choose_controls, control_quota
    from semchange_assets.analyses.usages.method.encoder import require_extra
    from semchange_assets.analyses.usages.method.sampling import find_uses, spread_over_authors, write_usages

    require_extra()
    settings, samples = build.settings, []
    voices = (
        build.scan(Documents).filter(status="kept", studied=True).select("doc_id", "bin", WRITER).collect()
    )
    counts = count_words(build.scan, "lemma", voices["doc_id"]).lazy()
    controls = choose_controls(counts, settings.words, settings.controls, settings.seed)
    for index in open_indexes(build.scan).values():
        for words, most in ((settings.words, settings.per_bin), (controls, control_quota(settings.per_bin))):
            if words:
                chosen = spread_over_authors(
                    find_uses(index, words).join(voices, on="doc_id"), most, settings.seed
                )
                samples.append(write_usages(index, chosen, settings.language != "en"))
    found = {word for sample in samples for word in sample["word"]}
    if absent := [word for word in settings.words if word not in found]:
        build.note(f"No use was found of {', '.join(absent)}. Give each word in its dictionary form.")
    if samples:
        build.write(UsageSamples, pl.concat(samples).sort("word", "bin", "doc_id", "position"))


def _embed(build: Build) -> None:
    from semchange_assets.analyses.usages.method.encoder import Encoder

    build.services.workers.release()  # the model wants their memory
    model, settings = build.sources["the model"], build.settings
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
    identity = [settings.model, encoder.describe(), build.fingerprint.inputs["the model"]]
    build.compute(
        [ShardJob([identity, hash_value(own.rows())], partial(vectors, own)) for own in by_word], here=True
    )


def _analyse(build: Build) -> None:
    from semchange_assets.analyses.usages.method.clusters import describe_senses, share_by_bin
    from semchange_assets.analyses.usages.method.controls import with_drift
    from semchange_assets.analyses.usages.method.history import analyse_word
    from semchange_assets.inference.significance import with_verdicts

    settings, changes, assigned = build.settings, [], []
    texts = build.scan(Documents).select("doc_id", "genre", VOICE)

    def read(wanted: pl.Expr) -> pl.DataFrame:
        own = build.scan(UsageVectors).filter(wanted).join(build.scan(UsageSamples), on=_KEY)
        return own.join(texts, on="doc_id").sort(_KEY).collect()

    controls = read(~pl.col("word").is_in(settings.words)).partition_by("word")
    for number, word in enumerate(settings.words):
        build.services.progress(number / len(settings.words))
        usages = read(pl.col("word") == word)
        changes.append({"word": word, "uses": len(usages)})
        if len(usages):
            change, uses = analyse_word(
                usages, controls, settings.max_senses, settings.permutations, settings.seed
            )
            changes[-1] |= change
            assigned.append(uses)
    schema = UsageChange.polars_schema() | {"p_any_genre": pl.Float64()}
    build.write(UsageChange, with_drift(with_verdicts(pl.DataFrame(changes, schema=schema))))
    if assigned:
        uses = pl.concat(assigned)
        build.write(UsageSenses, describe_senses(uses))
        build.write(UsageSenseShares, share_by_bin(uses))
        build.write(UsageSenseUses, uses)
