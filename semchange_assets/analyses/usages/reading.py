"""From a built corpus to the usages' tables. The stages and `semchange word` both go this way."""

from collections.abc import Callable, Collection, Sequence
from functools import cache
from typing import Any

import polars as pl

from semchange_assets.analyses.usages.method.events import with_confirmation
from semchange_assets.analyses.usages.method.history import trace_word
from semchange_assets.analyses.usages.method.keywords import describe_senses
from semchange_assets.analyses.usages.method.named_model import NamedModel
from semchange_assets.analyses.usages.method.naming import Name
from semchange_assets.analyses.usages.method.ordinary import Ordinary, vectors_of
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
from semchange_assets.foundation.stages.uses import ordinary_words
from semchange_assets.foundation.stored_index import count_words, open_indexes
from semchange_assets.foundation.tables.corpus import Documents
from semchange_assets.foundation.tables.uses import PeriodStyles, UseVectors
from semchange_assets.foundation.tables.vectors import Embeddings
from semchange_assets.inference.authors import AUTHOR_ID
from semchange_assets.inference.shares import shares_with_intervals
from semchange_assets.inference.verdicts import TOO_LITTLE_DATA
from semchange_assets.project.word_classes import LEAST_IN_A_CLASS
from semchange_assets.search.usages import find_uses, spread_over_authors, write_usages
from semchange_assets.vectors.encoder import CompanyEncoder, Encoder, EnglishEncoder, default_encoder
from semchange_assets.vectors.ordinary import describe_periods

_KEY = ["word", "doc_id", "position"]


def open_encoder(scan: Scan, settings: Any, model: str | None, threads: int = 1) -> Encoder:
    if model:
        return NamedModel(model, settings.layer, settings.pooling, threads)
    return default_encoder(settings.language, lambda: scan(Embeddings).collect())


def entries_of(word: str, entries: Collection[str]) -> list[str]:
    """Those that stand for it: itself, or else its classes."""
    return [word] if word in entries else [each for each in entries if each.partition("/")[0] == word]


def part_by_class(words: Sequence[str], counts: pl.DataFrame) -> list[str]:
    """A lemma that is common in several classes is parted, or a verb would pass for a sense of the noun."""
    uses = pl.col("uses")
    common = (
        counts.filter(pl.col("lemma").is_in(words), pl.col("pos") != "PROPN")
        .group_by("lemma", "pos")
        .agg(uses.sum())
        .filter(uses >= LEAST_IN_A_CLASS * uses.sum().over("lemma"))
        .filter(pl.len().over("lemma") > 1)
    )
    parted = [f"{lemma}/{pos}" for lemma, pos, _ in common.rows()]
    return [*dict.fromkeys(each for word in words for each in entries_of(word, parted) or [word])]


def sample(scan: Scan, settings: Any, words: Sequence[str]) -> pl.DataFrame:
    """Rows of `usage_samples`."""
    texts = scan(Documents).filter(status="kept", studied=True).select("doc_id", "bin", AUTHOR_ID).collect()
    entries, samples = (
        part_by_class(words, count_words(scan, "lemma", texts["doc_id"])),
        [UsageSamples.frame()],
    )
    controls = _controls(scan, settings, entries) if settings.model else None
    for index in open_indexes(scan).values() if words else ():
        uses = find_uses(index, entries).join(texts, on="doc_id")
        groups = {False: spread_over_authors(uses, settings.per_bin, settings.seed)}
        if controls is not None:
            own = index.rows_of(controls)
            groups[True] = index.locate(own["row"].to_numpy()).hstack(own.select("word", "bin", "row", "pos"))
        for is_control, chosen in groups.items():
            written = write_usages(index, chosen, settings.language != "en")
            samples.append(written.with_columns(is_control=is_control).select(samples[0].columns))
    return pl.concat(samples).sort("word", "bin", "doc_id", "position")


def _controls(scan: Scan, settings: Any, entries: Sequence[str]) -> pl.DataFrame:
    """Some of `use_vectors` to read again, since another model's vectors lie in another space."""
    others = scan(UseVectors).select("bin", *_KEY).filter(~pl.col("word").is_in(entries)).collect()
    chosen = ordinary_words(others["word"], settings.controls, settings.seed).implode()
    return others.filter(pl.col("word").is_in(chosen)).with_columns(pos=pl.col("word").str.extract("/(.+)"))


def embedded(encoder: Encoder, usages: pl.DataFrame) -> pl.DataFrame:
    """Rows of `usage_vectors`."""
    vectors = pl.Series(encoder.embed(usages)).arr.to_list()
    return usages.select(*_KEY, encoder=pl.lit(encoder.describe()), vector=vectors)


def trace(
    scan: Scan,
    settings: Any,
    words: Sequence[str],
    rankings: Sequence[type[Table]],
    names: Sequence[Name],
    encoder: Callable[[], Encoder],
    warn: Callable[[str], None],
) -> dict[type[Table], pl.DataFrame]:
    """The findings for these words and any others in `usage_samples`."""
    texts, encoder = scan(Documents).select("doc_id", "year", "last_year", "genre", AUTHOR_ID), cache(encoder)

    def read(wanted: pl.Expr) -> pl.DataFrame:
        own = scan(UsageSamples).filter(wanted).join(scan(UsageVectors), on=_KEY)
        return own.join(texts, on="doc_id").sort(_KEY).collect()

    styles = scan(PeriodStyles).collect()
    if settings.model:
        controls = read(pl.col("is_control"))
        styles = (
            describe_periods(controls, vectors_of(controls), styles["bin"])
            if len(controls)
            else styles.clear()
        )
    is_shipped = not settings.model and settings.language == "en"
    ordinary = Ordinary(styles, EnglishEncoder.LEAST_SENSE_DISTANCE * is_shipped)
    sampled = (
        scan(UsageSamples).filter(is_control=False).collect()["word"].unique(maintain_order=True).to_list()
    )
    entries = [
        *dict.fromkeys(each for word in [*words, *sampled] for each in entries_of(word, sampled) or [word])
    ]
    standing: dict[tuple[str, ...], Name] = {}
    applied = set()
    changes, assigned, events = [], [], []
    embeddings = scan(Embeddings).collect()
    nearby = CompanyEncoder(embeddings) if len(embeddings) else None
    options = {name: getattr(settings, name) for name in ("max_senses", "permutations", "seed")}
    for word in entries:
        usages = read(pl.col("word") == word)
        verdict = _verdict(scan, rankings, word)
        changes.append({"word": word, "uses": len(usages)} | verdict)
        if len(usages):
            own = [each for each in names if _is_for(each, word)]
            history = trace_word(
                usages,
                ordinary,
                nearby.embed(usages) if nearby else None,
                [(each, encoder().embed(each.usages())) for each in own],
                change_bin=verdict.get("change_bin"),
                **options,
            )
            changes[-1] |= history.change
            assigned.append(history.uses)
            events += [{"word": word} | event for event in history.events]
            given = {name.casefold() for name in history.uses["name"].drop_nulls()}
            standing |= {(each.word, *each.examples): each for each in own}
            applied |= {(each.word, each.name) for each in own if each.name.casefold() in given}
    for word, name in dict.fromkeys((each.word, each.name) for each in standing.values()):
        if (word, name) not in applied:
            warn(
                f"The name “{name}” in {NAMES_FILE} is not applied to {word}: its examples fit no one "
                "sense, or a later entry took that sense. Name the sense again, or remove the entry."
            )
    for word in _not_in_the_corpus(scan, {each.word for each in names} - set(entries)):
        warn(f"{NAMES_FILE} names a sense of “{word}”, but no lemma is so spelt. Correct the entry's word.")
    judged = with_confirmation(UsageEvents.frame(events))
    found: dict[type[Table], pl.DataFrame] = {
        UsageChange: UsageChange.frame(changes),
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


def _verdict(scan: Scan, rankings: Sequence[type[Table]], entry: str) -> dict[str, Any]:
    """The ranking's, so that a word has only one. With no class, it is that of the commonest."""
    word, _, pos = entry.partition("/")
    for ranking in rankings:
        own = scan(ranking).filter(pl.col("pos").str.starts_with(pos.replace("AUX", "VERB")), word=word)
        for row in own.top_k(1, by="uses").collect().to_dicts():
            return {name: row[name] for name in ("verdict", "change_bin", "p_value", "p_adjusted")}
    return {"verdict": TOO_LITTLE_DATA if rankings else None}


def _not_in_the_corpus(scan: Scan, words: Collection[str]) -> list[str]:
    lemmas = [index.lexicon.values["lemma"] for index in open_indexes(scan).values()] if words else []
    return sorted(word for word in words if not any(word.partition("/")[0] in own for own in lemmas))


def _is_for(name: Name, word: str) -> bool:
    """A name for `train` serves `train/NOUN` too, and the other way round."""
    return word in (name.word, name.word.partition("/")[0]) or name.word == word.partition("/")[0]
