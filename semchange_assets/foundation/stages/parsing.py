"""Parsing a shard of source files, for `documents`."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from semchange_assets.corpus.texts import Text
from semchange_assets.engine.shards import Batch
from semchange_assets.foundation.tables.corpus import GIVEN_TOKEN, ParsedPassages, ParsedTexts
from semchange_assets.project.hashing import LENGTH

WORDS_PER_BATCH = 500_000


def parse_files(
    files: Sequence[tuple[str, Path]], settings: dict[str, Any], reader: Any = None
) -> Iterator[Batch]:
    from semchange_assets.corpus.paragraphs import no_dictionary
    from semchange_assets.corpus.readers.entry import ReadOptions
    from semchange_assets.corpus.reading import read_file
    from semchange_assets.tagging.known_words import is_common_word

    chosen = {name: value for name, value in settings.items() if name != "language"}
    options = ReadOptions(
        **chosen, reader=reader, is_word=is_common_word if settings["language"] == "en" else no_dictionary
    )
    rows: list[dict[str, Any]] = []
    waiting: list[tuple[int, Text]] = []
    waiting_words = 0
    for text in (text for file, path in files for text in read_file(path, file, options)):
        waiting.append((len(rows), text))
        rows.append(_summary(text) | {"text_number": len(rows)})
        waiting_words += rows[-1]["words"]
        if waiting_words > WORDS_PER_BATCH:
            yield ParsedPassages, _passages(waiting)
            waiting, waiting_words = [], 0
    yield ParsedPassages, _passages(waiting)
    yield ParsedTexts, ParsedTexts.frame(rows)


def _summary(text: Text) -> dict[str, Any]:
    from semchange_assets.corpus.duplicates import signature

    digest = hashlib.sha256()
    for number, passage in enumerate(text.passages):
        digest.update(b"\n" * (number > 0) + passage.encode())
    digest.update(json.dumps(text.tokens).encode())
    described = {
        name: value.encode(errors="replace").decode() if isinstance(value, str) else value
        for name, value in vars(text).items()
        if name not in ("passages", "tokens")
    }
    return described | {
        "words": sum(passage.count(" ") + 1 for passage in text.passages),
        "text_hash": digest.hexdigest()[:LENGTH],
        "signature": signature(text.passages),
    }


def _passages(texts: list[tuple[int, Text]]) -> pl.DataFrame:
    frame = pl.DataFrame(
        {
            "text_number": [number for number, text in texts for _ in text.passages],
            "text": [passage for _, text in texts for passage in text.passages],
        },
        schema={"text_number": pl.Int32, "text": pl.String},
    )
    sentences = [tokens for _, text in texts for tokens in text.tokens or [[]] * len(text.passages)]
    given = pl.DataFrame(
        [(*token, row) for row, tokens in enumerate(sentences) for token in tokens],
        schema={**GIVEN_TOKEN.to_schema(), "row": pl.get_index_type()},
        orient="row",
    )
    by_row = given.group_by("row").agg(tokens=pl.struct(pl.exclude("row")))
    return frame.with_row_index("row").join(by_row, on="row", how="left", maintain_order="left")
