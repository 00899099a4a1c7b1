"""Finding a construction's hits in tagged text."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from semchange_assets.coding.method.corrections import excluded_collocate, excluded_phrase
from semchange_assets.search.collocates import Slot
from semchange_assets.search.index import Index
from semchange_assets.search.lines import CONTEXT_CHARACTERS, cut_lines, stripped
from semchange_assets.search.matching import Matches, find_matches, overlapping
from semchange_assets.search.query import Pattern
from semchange_assets.search.slots import find_collocates

IDENTIFYING_CHARACTERS = 40
WORDS_OF_A_PASSAGE = 10  # on each side of a hit; where all recur, the passage does
REPEATED = "it repeats an earlier passage"


@dataclass(frozen=True)
class Search:
    queries: Sequence[Pattern] = ()
    phrases: Sequence[Pattern] = ()
    slot: Slot = field(default_factory=Slot)
    exclusions: Mapping[str, Pattern] = field(default_factory=dict)  # by the text that the user wrote
    excluded_collocates: Collection[str] = ()


def find_hits(index: Index, search: Search, texts: pl.Series) -> Matches:
    matches = find_matches(index, [*search.queries, *search.phrases])
    return matches.where(index.in_texts(matches.start, texts))


def judge_hits(index: Index, matches: Matches, search: Search, may_set_aside: bool = True) -> pl.DataFrame:
    """For each match its place, its collocate and whether it is kept. `wording` tells repeated passages."""
    is_phrase = matches.pattern >= len(search.queries)
    rules = [
        pl.when(pl.lit(overlapping(index, pattern, matches))).then(pl.lit(excluded_phrase(written)))
        for written, pattern in search.exclusions.items()
    ]
    collocate = pl.col("collocate")
    rules.append(
        pl.when(collocate.is_in(list(search.excluded_collocates))).then(excluded_collocate("") + collocate)
    )
    rule = pl.coalesce(rules)
    return (
        index.locate(matches.start, matches.end - 1)
        .hstack(find_collocates(index, matches, search.slot, is_phrase & may_set_aside))
        .with_columns(
            core_start=index.locate(matches.core)["char_start"],
            collocate_position=(pl.col("collocate_row") - matches.start + pl.col("position")).cast(pl.Int32),
            status=pl.when(collocate.is_not_null() & rule.is_null())
            .then(pl.lit("kept"))
            .otherwise(pl.lit("set_aside")),
            doubtful=pl.col("doubtful") & rule.is_null(),
            reason=pl.coalesce(rule, "reason"),
            wording=_wordings(index, matches, is_phrase),
        )
    )


def _wordings(index: Index, matches: Matches, is_phrase: np.ndarray) -> pl.Series:
    """A hash of the words around each phrase, where there are enough."""
    is_word = np.append(~index.lexicon.has("pos", ["PUNCT"]), False)
    start, lengths = matches.start[is_phrase], (matches.end - matches.start)[is_phrase, None]
    hashes, counts, reach = np.zeros(len(start), np.uint64), np.zeros(len(start), int), 3 * WORDS_OF_A_PASSAGE
    for side, wanted in ((-1, WORDS_OF_A_PASSAGE), (1, lengths - 1 + WORDS_OF_A_PASSAGE)):
        types = index.beside(
            start, side, reach + (side > 0) * (lengths.max(initial=1) - 1), within_sentence=False
        )
        is_counted = is_word[types] & (is_word[types].cumsum(axis=1) <= wanted)
        for norms, own in zip(
            index.lexicon.codes["norm"][types].astype(np.uint64).T, is_counted.T, strict=True
        ):
            hashes = np.where(own, (hashes ^ norms) * np.uint64(0x100000001B3), hashes)
        counts += is_counted.sum(axis=1)
    is_long = counts + 1 >= 2 * WORDS_OF_A_PASSAGE
    wordings = pl.Series([None] * len(is_phrase), dtype=pl.UInt64)
    return wordings.scatter(np.flatnonzero(is_phrase)[is_long], hashes[is_long])


def with_lines(hits: pl.DataFrame) -> pl.DataFrame:
    """Adds the contexts and `attestation_id` to judged hits that have their passage's `text`."""
    around = hits.with_columns(char_start="core_start").select("doc_id", *cut_lines(IDENTIFYING_CHARACTERS))
    names = [
        hashlib.sha256(f"{doc_id}\n{left}\n{match}{right}".encode()).hexdigest()[:15]
        for doc_id, left, match, right in around.iter_rows()
    ]
    copy = pl.int_range(1, pl.len() + 1).over("name")
    return (
        hits.with_columns(*cut_lines(CONTEXT_CHARACTERS), name=pl.Series(names, dtype=pl.String))
        # The letter keeps a spreadsheet from reading the id as a number.
        .with_columns(
            stripped(),
            attestation_id="h"
            + pl.col("name")
            + pl.when(copy > 1).then(pl.format("-{}", copy)).otherwise(pl.lit("")),
        )
        .drop("text", "name")
    )


def set_aside_repeats(hits: pl.DataFrame) -> pl.DataFrame:
    """Of kept hits in one `wording`, given earliest first, the first stays."""
    wording = pl.when(pl.col("status") == "kept").then("wording")
    is_repeat = wording.is_not_null() & ~wording.is_first_distinct()
    return hits.with_columns(
        status=pl.when(is_repeat).then(pl.lit("set_aside")).otherwise("status"),
        reason=pl.when(is_repeat).then(pl.lit(REPEATED)).otherwise("reason"),
        doubtful=pl.col("doubtful") & ~is_repeat,
    )
