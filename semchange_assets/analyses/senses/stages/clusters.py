"""`coordinations` and `sense_clusters`. Slices may straddle bins, so only the first is per bin."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import polars as pl

from semchange_assets.analyses.senses.settings import SenseSettings
from semchange_assets.analyses.senses.tables import (
    Coordinations,
    SenseClusters,
)
from semchange_assets.analysis import Project
from semchange_assets.engine.build import Build, ShardJob
from semchange_assets.engine.scan import scan_files
from semchange_assets.engine.shards import Batch
from semchange_assets.engine.stage import Stage
from semchange_assets.foundation.tables.corpus import Documents, TaggedTokens
from semchange_assets.foundation.token_batches import token_batches


def stages(project: Project, settings: SenseSettings) -> Iterator[Stage]:
    yield Stage(
        makes=(Coordinations,),
        reads=(TaggedTokens,),
        build=_find_lists,
        per_bin=True,
    )
    yield Stage(
        makes=(SenseClusters,),
        reads=(Coordinations, Documents),
        build=_cluster,
        version="3",
        settings={
            "years": [project.bins[0].first, project.bins[-1].last],
            **settings.model_dump(include={"slice", "curvature", "min_edge_count"}),
        },
    )


def _find_lists(build: Build) -> None:
    build.compute(
        [ShardJob(piece.hash, partial(_lists_in, piece.path)) for piece in build.pieces(TaggedTokens)]
    )


def _lists_in(path: Path) -> Iterator[Batch]:
    from semchange_assets.analyses.senses.method.coordination import find_lists

    for tokens in token_batches(path):
        places = tokens.select("doc_id", "position", "bin", "passage", "char_start", "char_end")
        yield Coordinations, find_lists(tokens).join(places, on=["doc_id", "position"], maintain_order="left")


def _cluster(build: Build) -> None:
    from semchange_assets.analyses.senses.method.curvature import cluster_slices, default_slice_years
    from semchange_assets.analyses.senses.method.graph import count_edges
    from semchange_assets.analyses.senses.method.listings import YEARS_OF_A_DATE, datable

    texts = build.scan(Documents).filter(status="kept", studied=True).collect()
    pieces, settings = build.pieces(Coordinations), build.settings
    if texts.is_empty() or not pieces:
        build.note("No studied text lists nouns together, so there are no clusters.")
        return
    span, usual_range = texts.select(
        span=pl.max("last_year") - pl.min("year") + 1, usual=YEARS_OF_A_DATE.quantile(0.9, "lower").cast(int)
    ).row(0)
    years = settings.slice or max(usual_range, default_slice_years(int(texts["words"].sum()), span))
    dated = datable(texts, years).select("doc_id", "year")
    if vague := len(texts) - len(dated):
        build.note(
            f"{vague:,} text(s) are left out, since their dates span more than a `slice` of {years} years."
        )
    edges = pl.concat(
        count_edges(scan_files([piece.path], Coordinations).collect().join(dated, on="doc_id"))
        for piece in pieces
    )
    clusters = cluster_slices(
        edges,
        start=settings.years[0],
        slice_years=years,
        curvature=settings.curvature,
        min_edge_count=settings.min_edge_count,
    )
    build.note(f"{clusters['cluster_id'].n_unique():,} clusters in slices of {years} years.")
    slice_end = (pl.col("slice_start") + years - 1).clip(upper_bound=texts.select(pl.max("last_year")).item())
    build.write(SenseClusters, clusters.with_columns(slice_end=slice_end))
