"""`context_vectors`, and from them `word_change`."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from semchange_assets.analyses.ranking.settings import DiscoverySettings
from semchange_assets.analyses.ranking.tables import (
    ContextVectors,
    Movements,
    NumberedTexts,
    ShardWords,
    UnrankedWords,
    WordChange,
    WordChangeByBin,
    WordChangeExamples,
)
from semchange_assets.engine.build import Build, ShardJob
from semchange_assets.engine.scan import scan_files
from semchange_assets.engine.shards import Batch
from semchange_assets.engine.stage import Stage
from semchange_assets.foundation.stages.tokens import unstudied_texts
from semchange_assets.foundation.tables.corpus import Documents, TaggedTokens
from semchange_assets.foundation.tables.uses import UseVectors
from semchange_assets.foundation.token_batches import token_batches

if TYPE_CHECKING:
    from semchange_assets.analyses.ranking.method.preparation import Dating, PreparedCorpus

RANKING = (WordChange, WordChangeByBin, WordChangeExamples, UnrankedWords)


def stages(settings: DiscoverySettings, seed: int, language: str) -> Iterator[Stage]:
    yield Stage(
        makes=(ContextVectors,),
        keeps=(ShardWords, NumberedTexts),
        reads=(TaggedTokens, Documents),
        build=_train,
        version="3",
        settings={"seed": seed},
    )
    yield Stage(
        makes=RANKING,
        keeps=(Movements,),
        reads=(ContextVectors, TaggedTokens, Documents, UseVectors),
        build=_rank,
        version="4",
        settings={"seed": seed, "language": language, **settings.model_dump()},
        cautions={"testable": "Are there enough authors to test the ranking?"},
    )


def _number(path: Path, left_out: list[str]) -> Iterator[Batch]:
    from semchange_assets.analyses.ranking.method.text import number_tokens

    numbered = 0
    for batch in token_batches(path, "form", "lemma", "pos"):
        if len(tokens := batch.filter(~pl.col("doc_id").is_in(left_out))):
            words, texts = number_tokens(tokens, numbered)
            numbered += len(words)
            yield from ((ShardWords, words), (NumberedTexts, texts))


def _train(build: Build) -> None:
    from semchange_assets.analyses.ranking.method.contexts import train_contexts
    from semchange_assets.analyses.ranking.method.text import choose_vocabulary, write_texts

    left_out = unstudied_texts(build)
    jobs = [
        ShardJob([piece.hash, left_out], partial(_number, piece.path, left_out))
        for piece in build.pieces(TaggedTokens)
    ]
    shards = [shard for shard in build.compute(jobs) if shard.files]
    if not shards:
        build.note("No text is studied, so there is nothing to rank.")
        return
    vocabulary = choose_vocabulary(build.scan_shards(ShardWords))
    words = vocabulary["word"].to_list()
    parts = (
        (
            build.scan_shards(ShardWords, [shard]).collect(),
            build.scan_shards(NumberedTexts, [shard]).collect(),
        )
        for shard in shards
    )
    texts = write_texts(parts, words, build.scratch / "texts.ids")
    vectors = train_contexts(texts, words, build.settings.seed, build.services.workers.count)
    build.write(ContextVectors, vocabulary.with_columns(vector=pl.Series(vectors).arr.to_list()))


def _run(datings: "Sequence[Dating]", move: Callable[[], np.ndarray]) -> Iterator[Batch]:
    rows = [
        dating._asdict() | {"movement": movement.astype("<f4").tobytes()}
        for dating, movement in zip(datings, move(), strict=True)
    ]
    yield Movements, Movements.frame(rows)


def _rank(build: Build) -> None:
    from semchange_assets.analyses.ranking.method.preparation import Dating, PreparedCorpus
    from semchange_assets.analyses.ranking.method.ranking import rank
    from semchange_assets.analyses.ranking.method.text import write_texts

    vocabulary = build.read(ContextVectors)
    if vocabulary.is_empty():
        return
    parts = (
        (scan_files([words.path], ShardWords).collect(), scan_files([texts.path], NumberedTexts).collect())
        for words, texts in zip(
            build.pieces(ShardWords, ContextVectors), build.pieces(NumberedTexts, ContextVectors), strict=True
        )
    )
    texts = write_texts(parts, vocabulary["word"].to_list(), build.scratch / "texts.ids")
    documents = build.read(Documents, "doc_id", "bin", "year", "author", "genre")
    own = build.settings
    corpus = PreparedCorpus.of(
        texts, documents, vocabulary, build.scan(UseVectors), own.min_uses, own.seed, own.language == "en"
    )
    if reason := corpus.lacking():
        build.note(f"No word is ranked, since {reason}.")
        return
    digest = build.fingerprint.digest()
    build.compute(
        [
            ShardJob([digest, datings], partial(_run, datings, move))
            for datings, move in corpus.tasks(build.settings.shuffles)
        ]
    )
    build.services.workers.release()
    runs = {
        Dating(within_genre, shuffle): np.frombuffer(movement, "<f4")
        .reshape(2, 2, -1, len(corpus.words))
        .astype(float)
        for within_genre, shuffle, movement in build.scan_shards(Movements).collect().iter_rows()
    }
    if not np.isfinite(runs[Dating(False, 0)][0]).any():
        build.note("No word is ranked, since none has enough uses on both sides of any cut between bins.")
        return
    for table, rows in zip(RANKING, rank(corpus, runs), strict=True):
        build.write(table, rows)
    _remark(corpus, build)


def _remark(corpus: "PreparedCorpus", build: Build) -> None:
    if not corpus.is_testable:
        build.caution(
            "testable",
            "Words are ranked but not tested, since too few authors can be dealt between the bins: a high "
            "score may be one author's habit. Add texts by other authors, or split files that hold many "
            "texts.",
        )
    elif corpus.blocks["genre"].eq("").all():
        build.note("No text has a genre, so a change in a word cannot be told from a change of genre.")
    if not corpus.periods["bin"].equals(corpus.periods["years"]):
        build.note(
            f"The bins were joined into {len(corpus.periods)} periods, and `change_bin` is the first of a "
            f"period."
        )
