"""A study's `collocate_samples`."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from semchange_assets.analyses.constructions.method.sampling import sample_hits
from semchange_assets.analyses.constructions.settings import StudySettings
from semchange_assets.analyses.constructions.tables.hits import CollocateSamples, SampleLimits
from semchange_assets.coding.hit_tables import Attestations
from semchange_assets.engine.build import Build
from semchange_assets.engine.stage import Stage


def stages(study: StudySettings, seed: int) -> Iterator[Stage]:
    sampling = {"seed": seed, **study.model_dump(include={"max_hits", "min_hits", "max_author_share"})}
    if study.even_bins:  # only then does a bin's sample depend on the other bins
        yield Stage(
            makes=(SampleLimits,), reads=(Attestations,), build=_find_limit, version="2", settings=sampling
        )
    yield Stage(
        makes=(CollocateSamples,),
        reads=(Attestations, *([SampleLimits] if study.even_bins else [])),
        build=_sample,
        version="2",
        per_bin=True,
        settings=sampling,
        cautions={"author_cap_met": "No author has more of the bin's sample than `max_author_share`."},
    )


def bin_rng(build: Build) -> np.random.Generator:
    return np.random.default_rng([build.settings.seed, *str(build.step.bin).encode()])


def _kept_hits(build: Build) -> pl.DataFrame:
    return build.scan(Attestations).filter(status="kept").drop_nulls("collocate").collect()


def _find_limit(build: Build) -> None:
    sizes = [len(sample_hits(hits, **build.settings).hits) for hits in _kept_hits(build).partition_by("bin")]
    limit = min(filter(None, sizes), default=build.settings["max_hits"])
    build.write(SampleLimits, SampleLimits.frame([{"max_hits": limit}]))


def _sample(build: Build) -> None:
    hits, study = _kept_hits(build), build.settings
    limit = build.read(SampleLimits)["max_hits"].item() if SampleLimits in build.inputs else study.max_hits
    sample = sample_hits(hits, **{**build.settings, "max_hits": limit})
    if hits.is_empty():
        build.note("This bin has no usable hit.")
    elif sample.hits.is_empty():
        build.note(f"This bin is left out: it has fewer than {study.min_hits} usable hits (`min_hits`).")
    elif sample.largest_share > study.max_author_share:
        build.caution(
            "author_cap_met",
            f"One author has {sample.largest_share:.0%} of this bin's sample: too few others use the "
            f"construction to hold that to {study.max_author_share:.0%}.",
        )
    build.write(CollocateSamples, sample.hits)
