"""From a built corpus to the usages' tables. The stages and `semchange word` both go this way."""

from collections.abc import Callable, Collection, Sequence
from functools import cache
from typing import Any

import polars as pl

from semchange_assets.analyses.usages.method.controls import Ordinary, choose_controls, control_quota
from semchange_assets.analyses.usages.method.events import with_confirmation
from semchange_assets.analyses.usages.method.history import trace_word, with_verdicts
from semchange_assets.analyses.usages.method.keywords import describe_senses
from semchange_assets.analyses.usages.method.named_model import NamedModel
from semchange_assets.analyses.usages.method.naming import Name
from semchange_assets.analyses.usages.settings import NAMES_FILE
from semchange_assets.analyses.usages.tables import (
    UsageChange,
    UsageEvents,
    UsageSamples,
    UsageSenses,
    UsageSenseShares,
    UsageSenseUses,
    UsageVectors,
)
from semchange_assets.engine.scan import Scan
from semchange_assets.engine.table import Table
from semchange_assets.foundation.stored_index import count_words, open_indexes
from semchange_assets.foundation.tables.corpus import Documents
from semchange_assets.foundation.tables.vectors import Embeddings
from semchange_assets.inference.authors import AUTHOR_ID
from semchange_assets.inference.shares import shares_with_intervals
from semchange_assets.search.usages import find_uses, spread_over_authors, write_usages
from semchange_assets.vectors.encoder import CompanyEncoder, Encoder, EnglishEncoder, default_encoder

_KEY = ["word", "doc_id", "position"]


def open_encoder(scan: Scan, settings: Any, model: str | None, threads: int = 1) -> Encoder:
    if model:
        return NamedModel(model, settings.layer, settings.pooling, threads)
    return default_encoder(settings.language, lambda: scan(Embeddings).collect())


def sample(scan: Scan, settings: Any, words: Sequence[str]) -> pl.DataFrame:
    """Rows of `usage_samples`, for the words and their controls."""
    author_ids = (
        scan(Documents).filter(status="kept", studied=True).select("doc_id", "bin", AUTHOR_ID).collect()
    )
    counts = count_words(scan, "lemma", author_ids["doc_id"]).lazy()
    controls = choose_controls(counts, words, settings.controls, settings.seed) if words else []
    groups = (words, settings.per_bin, False), (controls, control_quota(author_ids["bin"].n_unique()), True)
    samples = [UsageSamples.frame()]
    for index in open_indexes(scan).values():
        for own, most, is_control in groups:
            if own:
                chosen = spread_over_authors(
                    find_uses(index, own).join(author_ids, on="doc_id"), most, settings.seed
                )
                written = write_usages(index, chosen, settings.language != "en")
                samples.append(written.with_columns(is_control=is_control).select(samples[0].columns))
    return pl.concat(samples).sort("word", "bin", "doc_id", "position")


def embedded(encoder: Encoder, usages: pl.DataFrame) -> pl.DataFrame:
    """Rows of `usage_vectors`."""
    vectors = pl.Series(encoder.embed(usages)).arr.to_list()
    return usages.select(*_KEY, encoder=pl.lit(encoder.describe()), vector=vectors)


def trace(
    scan: Scan,
    settings: Any,
    words: Sequence[str],
    names: Sequence[Name],
    encoder: Callable[[], Encoder],
    warn: Callable[[str], None],
) -> dict[type[Table], pl.DataFrame]:
    """The findings, from `usage_samples` and `usage_vectors`."""
    texts, encoder = scan(Documents).select("doc_id", "year", "last_year", "genre", AUTHOR_ID), cache(encoder)

    def read(wanted: pl.Expr) -> pl.DataFrame:
        own = scan(UsageSamples).filter(wanted).join(scan(UsageVectors), on=_KEY)
        return own.join(texts, on="doc_id").sort(_KEY).collect()

    is_shipped = not settings.model and settings.language == "en"
    ordinary = Ordinary(read(pl.col("is_control")), EnglishEncoder.LEAST_SENSE_DISTANCE * is_shipped)
    changes, assigned, events = [], [], []
    embeddings = scan(Embeddings).collect()
    nearby = CompanyEncoder(embeddings) if len(embeddings) else None
    options = {name: getattr(settings, name) for name in ("max_senses", "permutations", "seed")}
    for word in words:
        changes.append({"word": word, "uses": len(usages := read(pl.col("word") == word))})
        if len(usages):
            own = [each for each in names if _is_for(each, word)]
            history = trace_word(
                usages,
                ordinary,
                nearby.embed(usages) if nearby else None,
                [(each, encoder().embed(each.usages())) for each in own],
                **options,
            )
            changes[-1] |= history.change
            assigned.append(history.uses)
            events += [{"word": word} | event for event in history.events]
            standing = {tuple(each.examples): each.name for each in own}.values()
            given = {name.casefold() for name in history.uses["name"].drop_nulls()}
            for name in dict.fromkeys(each for each in standing if each.casefold() not in given):
                warn(
                    f"The name “{name}” in {NAMES_FILE} is not applied to {word}: its examples fit no one "
                    "sense, or a later entry took that sense. Name the sense again, or remove the entry."
                )
    for word in _not_in_the_corpus(scan, {each.word for each in names} - set(words)):
        warn(f"{NAMES_FILE} names a sense of “{word}”, but no lemma is so spelt. Correct the entry's word.")
    judged = with_confirmation(UsageEvents.frame(events))
    found: dict[type[Table], pl.DataFrame] = {
        UsageChange: with_verdicts(UsageChange.frame(changes), judged),
        UsageEvents: judged,
    }
    if assigned:
        uses = pl.concat(assigned)
        found |= {
            UsageSenses: describe_senses(uses),
            UsageSenseShares: shares_with_intervals(uses, "sense", ["bin"], ["word"]).rename(
                {"hits": "uses"}
            ),
            UsageSenseUses: uses,
        }
    return found


def _not_in_the_corpus(scan: Scan, words: Collection[str]) -> list[str]:
    lemmas = [index.lexicon.values["lemma"] for index in open_indexes(scan).values()] if words else []
    return sorted(word for word in words if not any(word.partition("/")[0] in own for own in lemmas))


def _is_for(name: Name, word: str) -> bool:
    """A name for `train` serves `train/NOUN` too, and the other way round."""
    return word in (name.word, name.word.partition("/")[0]) or name.word == word.partition("/")[0]
