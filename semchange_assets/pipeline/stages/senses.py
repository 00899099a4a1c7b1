"""`coordinations` and `sense_clusters`. Slices may straddle bins, so only the first is per bin."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import polars as pl

from semchange_assets.pipeline.build import Build, ShardJob, scan_files
from semchange_assets.pipeline.stage import Stage
from semchange_assets.project.folder import Project
from semchange_assets.project.settings import SenseSettings
from semchange_assets.warehouse.shards import Batch
from semchange_assets.warehouse.tables.corpus import Documents, TaggedTokens
from semchange_assets.warehouse.tables.senses import (
    Coordinations,
    SenseClusters,
)
from semchange_assets.warehouse.token_batches import token_batches


def stages(project: Project, settings: SenseSettings) -> Iterator[Stage]:
    yield Stage(
        makes=(Coordinations,),
        reads=(TaggedTokens,),
        build=_find_lists,
        version="1",
        group="senses",
        per_bin=True,
    )
    yield Stage(
        makes=(SenseClusters,),
        reads=(Coordinations, Documents),
        build=partial(_cluster, settings),
        version="1",
        group="senses",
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
    from semchange_assets.senses.coordination import find_lists

    for tokens in token_batches(path):
        places = tokens.select("doc_id", "position", "bin", "passage", "char_start", "char_end")
        yield Coordinations, find_lists(tokens).join(places, on=["doc_id", "position"], maintain_order="left")


def _cluster(settings: SenseSettings, build: Build) -> None:
    from semchange_assets.senses.curvature import cluster_slices, default_slice_years
    from semchange_assets.senses.graph import count_edges

    texts = (
        build.scan(Documents).filter(status="kept", studied=True).select("doc_id", "year", "words").collect()
    )
    pieces = build.pieces(Coordinations)
    if texts.is_empty() or not pieces:
        build.note("No studied text lists nouns together, so there are no clusters.")
        return
    edges = pl.concat(
        count_edges(scan_files([piece.path], Coordinations).collect().join(texts.drop("words"), on="doc_id"))
        for piece in pieces
    )
    span = int(texts.select(pl.col("year").max() - pl.col("year").min() + 1).item())
    years = settings.slice or default_slice_years(int(texts["words"].sum()), span)
    clusters = cluster_slices(
        edges,
        start=build.project.bins[0].first,
        slice_years=years,
        curvature=settings.curvature,
        min_edge_count=settings.min_edge_count,
    )
    build.note(f"{clusters['cluster_id'].n_unique():,} clusters in slices of {years} years.")
    slice_end = (pl.col("slice_start") + years - 1).clip(upper_bound=texts.select(pl.max("year")).item())
    build.write(SenseClusters, clusters.with_columns(slice_end=slice_end))
