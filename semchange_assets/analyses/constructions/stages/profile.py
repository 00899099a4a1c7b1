"""A study's collexemes, type curves and suggested periods, from all its kept hits."""

import numpy as np
import polars as pl

from semchange_assets.analyses.constructions.settings import StudySettings
from semchange_assets.analyses.constructions.tables.profile import (
    Collexemes,
    PeriodCollexemes,
    PeriodMergers,
    TypeCurves,
    TypeStandings,
)
from semchange_assets.coding.hit_tables import Attestations
from semchange_assets.engine.build import Build
from semchange_assets.engine.stage import Stage
from semchange_assets.foundation.stored_index import open_indexes
from semchange_assets.foundation.study_settings import SCOPE, in_scope
from semchange_assets.foundation.tables.corpus import Documents
from semchange_assets.foundation.tables.index import TokenIndex
from semchange_assets.inference.authors import AUTHOR_ID


def stage(study: StudySettings, seed: int) -> Stage:
    return Stage(
        makes=(Collexemes, PeriodCollexemes, TypeCurves, TypeStandings, PeriodMergers),
        reads=(Attestations,) if study.hits else (Attestations, Documents, TokenIndex),
        build=_describe,
        version="2",
        settings={"seed": seed, **study.model_dump(include={*SCOPE, "permutations"})},
    )


def _describe(build: Build) -> None:
    from semchange_assets.analyses.constructions.method import accumulation, collexemes, periods

    study = build.settings
    hits = (
        build.scan(Attestations)
        .filter(status="kept")
        .drop_nulls("collocate")
        .select(
            "doc_id",
            "bin",
            "year",
            "last_year",
            "collocate",
            pl.col("collocate_pos").fill_null("X"),
            AUTHOR_ID,
        )
        .collect()
    )
    if hits.is_empty():
        return
    sizes = {"hits": hits.with_columns(size=1)}
    mergers = {"collocates": periods.periods_by_collocates(hits, study.seed)}
    if TokenIndex in build.inputs:
        texts = (
            build.scan(Documents)
            .filter(in_scope(study), status="kept", studied=True)
            .select("doc_id", "bin", "year", "last_year", AUTHOR_ID)
            .join(build.scan(TokenIndex).select("doc_id", "words"), on="doc_id")
            .join(hits.lazy().group_by("doc_id").len("hits"), on="doc_id", how="left")
            .with_columns(pl.col("hits").fill_null(0))
            .collect()
        )
        sizes["words"] = texts.with_columns(size="words")
        mergers["frequency"] = periods.periods_by_frequency(texts, study.seed)
        build.write(Collexemes, collexemes.simple_collexemes(hits, _uses_by_author(build, hits, texts)))
    if found := [rows.with_columns(basis=pl.lit(name)) for name, rows in mergers.items() if rows is not None]:
        build.write(PeriodMergers, pl.concat(found))
    if hits["bin"].n_unique() > 1:
        build.write(PeriodCollexemes, collexemes.distinctive_collexemes(hits, "bin"))
        drawn = {
            name: accumulation.accumulate(hits, own, study.permutations, study.seed)
            for name, own in sizes.items()
        }
        for place, table in enumerate((TypeCurves, TypeStandings)):
            build.write(
                table, pl.concat(own[place].with_columns(against=pl.lit(name)) for name, own in drawn.items())
            )


def _uses_by_author(build: Build, hits: pl.DataFrame, texts: pl.DataFrame) -> pl.DataFrame:
    """Of each collocate in the searched texts, and with no `collocate`, of the rest of each class."""
    classes = hits.select("collocate_pos").unique()
    key = ["collocate", "collocate_pos"]
    items = pl.concat([hits.select(key).unique(), classes], how="diagonal").with_row_index("item")
    author_ids, counted = dict(texts.select("doc_id", "author_id").rows()), dict[str, np.ndarray]()
    for index in open_indexes(build.scan).values():
        types = index.lexicon.frame(attributes=["lemma", "pos"]).rename({"lemma": key[0], "pos": key[1]})
        numbers = (
            types.join(items, on=key, how="left", maintain_order="left")
            .join(items.tail(len(classes)), on=key[1], how="left", maintain_order="left")
            .select(pl.coalesce("item", "item_right", len(items)).cast(pl.Int64))
            .to_series()
            .to_numpy()
        )
        own = {part.start: numbers[part.types] for part in index.parts}
        for doc_id, part, tokens in index.tokens_by_text():
            if author_id := author_ids.get(doc_id):
                uses = np.bincount(own[part.start].take(tokens >> 1), minlength=len(items) + 1)[:-1]
                counted[author_id] = counted.get(author_id, 0) + uses.astype(np.int32)
    matrix = np.array(list(counted.values()))
    rows, columns = matrix.nonzero()
    return items.select(key)[columns].with_columns(
        author_id=pl.Series(list(counted))[rows], uses=matrix[rows, columns].astype(np.int64)
    )
