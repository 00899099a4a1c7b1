"""`cleaned_corpus`. It learns nothing from other texts, so a new text disturbs one shard."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from semchange_assets.analysis import Project
from semchange_assets.engine.build import Build, ShardJob
from semchange_assets.engine.scan import scan_files
from semchange_assets.engine.shards import Batch, divide
from semchange_assets.engine.stage import Stage
from semchange_assets.foundation.tables.corpus import (
    CleanedCorpus,
    Documents,
    ForeignText,
    ParsedPassages,
    TextLocations,
)

WORDS_PER_SHARD = 500_000
MOSTLY = 0.5


def stage(project: Project) -> Stage:
    settings = project.settings
    return Stage(
        makes=(CleanedCorpus, ForeignText),
        reads=(Documents,),
        build=_clean,
        version="2",
        per_bin=True,
        settings={"language": settings.language, "drop_foreign": settings.cleaning.drop_foreign},
        cautions={"texts_in_the_language": "No text is mostly in another language than the project's."},
    )


def _clean(build: Build) -> None:
    from semchange_assets.corpus.language import can_be_identified

    locations = build.scan_kept(TextLocations, Documents)
    kept = build.scan(Documents).filter(status="kept").join(locations, on="doc_id").collect().to_dicts()
    if not kept:
        build.note("No text falls in this bin.")
    parsed = {
        piece.path.parent.name: piece.path for piece in build.pieces(ParsedPassages, kept_with=Documents)
    }
    groups = divide(kept, lambda text: text["doc_id"], lambda text: text["words"], WORDS_PER_SHARD)
    settings = dict(build.settings)
    if kept and settings["drop_foreign"] and not can_be_identified(settings["language"]):
        settings["drop_foreign"] = False
        build.note(f"Nothing is dropped as foreign, since {settings['language']!r} cannot be identified.")
    build.compute(
        [
            ShardJob(
                [settings, [(text["doc_id"], text["text_hash"]) for text in group]],
                partial(
                    _clean_texts, group, {text["shard"]: parsed[text["shard"]] for text in group}, **settings
                ),
            )
            for group in groups
        ]
    )
    is_foreign = pl.col("foreign_characters") > MOSTLY * pl.col("characters")
    if (
        foreign := build.scan_shards(ForeignText)
        .filter(is_foreign)
        .select("doc_id", "language")
        .collect()
        .rows()
    ):
        build.caution(
            "texts_in_the_language",
            f"{len(foreign):,} of {len(kept):,} texts are mostly not in {settings['language']!r}, such as "
            f"{foreign[0][0]} ({foreign[0][1]}), and those parts are dropped. To study another language, set "
            "`language`.",
        )


def _stored_passages(texts: list[dict[str, Any]], parsed: dict[str, Path]) -> pl.DataFrame:
    wanted = TextLocations.frame(texts)
    parts = []
    for (shard,), located in wanted.group_by("shard"):
        stored = scan_files([parsed[str(shard)]], ParsedPassages)
        found = stored.filter(pl.col("text_number").is_in(located["text_number"].implode())).collect()
        parts.append(found.join(located, on="text_number", maintain_order="left"))
    return pl.concat(parts).sort("doc_id", maintain_order=True).with_columns(bin=pl.lit(texts[0]["bin"]))


def _clean_texts(
    texts: list[dict[str, Any]], parsed: dict[str, Path], *, language: str, drop_foreign: bool
) -> Iterator[Batch]:
    from semchange_assets.corpus.language import Sifted, Span, sift

    stored = _stored_passages(texts, parsed)
    everything, is_tokenised = stored["text"].to_list(), stored["tokens"].is_not_null()
    rows: list[int] = []
    kept: list[str] = []
    losses = []
    first = 0
    for doc_id, count in stored.group_by("doc_id", maintain_order=True).len().iter_rows():
        passages = everything[first : first + count]
        if drop_foreign:
            sifted = sift(passages, language, may_cut=not is_tokenised[first])
        else:
            sifted = Sifted([Span(number, 0, len(passage)) for number, passage in enumerate(passages)])
        rows += (first + span.passage for span in sifted.kept)
        kept += (passages[passage][start:end] for passage, start, end in sifted.kept)
        losses.append(
            {
                "doc_id": doc_id,
                "bin": texts[0]["bin"],
                "characters": sum(map(len, passages)),
                "foreign_characters": sifted.foreign.total(),
                "language": max(sifted.foreign, key=sifted.foreign.__getitem__, default=None),
            }
        )
        first += count
    cleaned = stored[pl.Series(rows, dtype=pl.Int64)].with_columns(
        text=pl.Series(kept, dtype=pl.String), passage=pl.int_range(pl.len()).over("doc_id")
    )
    yield CleanedCorpus, cleaned
    yield ForeignText, ForeignText.frame(losses)
