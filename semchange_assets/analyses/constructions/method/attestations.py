"""Finding a construction's hits in tagged text."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from semchange_assets.analyses.constructions.method.collocates import Choice, Slot, Token, choose_collocate
from semchange_assets.search.matching import UNMARKED, Match, all_matches, find_matches
from semchange_assets.search.query import Pattern

CONTEXT_CHARACTERS = 150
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

    def own_rules(self) -> list[str]:
        return [*map(_excluded, self.exclusions), *map(excluded_collocate, self.excluded_collocates)]


def _excluded(written: str) -> str:
    return f"excluded: {written}"


def excluded_collocate(lemma: str) -> str:
    return f"excluded collocate: {lemma}"


def find_attestations(
    tokens: pl.DataFrame,
    passages: pl.LazyFrame,
    search: Search,
    given: Sequence[Match] | None = None,
    seen: Counter[str] | None = None,
) -> Iterator[dict[str, Any]]:
    """A row for each hit, in order. `tokens` holds whole sentences, and `passages` at least theirs.

    `given` matches, such as a concordance's, take the place of the search's own. `seen` counts ids from
    call to call, where a text comes in parts.
    """
    matches = find_matches(tokens, [*search.queries, *search.phrases]) if given is None else given
    if not matches:
        return
    excluded = {_excluded(rule): _covered(tokens, pattern) for rule, pattern in search.exclusions.items()}
    places = tokens[[match.start for match in matches]].select("doc_id", "passage")
    wanted = passages.join(places.lazy(), on=["doc_id", "passage"], how="semi").select(
        "doc_id", "passage", "text"
    )
    texts = {(doc_id, passage): text for doc_id, passage, text in wanted.collect().iter_rows()}
    columns = tokens.select(Token._fields)
    margin = 2 * max(search.slot.window, WORDS_OF_A_PASSAGE)  # punctuation does not count as words
    seen = Counter() if seen is None else seen
    for match, (doc_id, passage) in zip(matches, places.iter_rows(), strict=True):
        offset = max(0, match.start - margin)
        nearby = [Token(*row) for row in columns[offset : match.end + margin].iter_rows()]
        match = match._replace(
            start=match.start - offset, end=match.end - offset, marked=_moved(match, offset)
        )
        is_explicit = match.pattern < len(search.queries)
        choice = _choose(nearby, match, search.slot, is_explicit)
        rules = [rule for rule, rows in excluded.items() if rows[offset:][match.start : match.end].any()]
        if choice.token and choice.token.lemma in search.excluded_collocates:
            rules.append(excluded_collocate(choice.token.lemma))
        yield (
            _quote(doc_id, texts[doc_id, passage], nearby[match.start], nearby[match.end - 1], seen)
            | _judge(choice, rules)
            | {"wording": None if is_explicit else _wording(nearby, match)}
        )


def _moved(match: Match, offset: int) -> int:
    return UNMARKED if match.marked == UNMARKED else match.marked - offset


def _covered(tokens: pl.DataFrame, pattern: Pattern) -> np.ndarray:
    rows = np.zeros(len(tokens), dtype=bool)
    for start, end, _ in all_matches(tokens, pattern).tolist():
        rows[start:end] = True
    return rows


def _choose(nearby: list[Token], match: Match, slot: Slot, is_explicit: bool) -> Choice:
    if match.marked != UNMARKED:
        return Choice(nearby[match.marked])
    own = nearby[match.start].doc_id, nearby[match.start].sentence
    left, right = (
        [token for token in side if (token.doc_id, token.sentence) == own]
        for side in (nearby[: match.start], nearby[match.end :])
    )
    return choose_collocate(
        left[::-1], nearby[match.start : match.end], right, slot, may_set_aside=not is_explicit
    )


def _quote(doc_id: str, text: str, first: Token, last: Token, seen: Counter[str]) -> dict[str, Any]:
    start, end = first.char_start, last.char_end
    around = text[max(0, start - IDENTIFYING_CHARACTERS) : start], text[start : end + IDENTIFYING_CHARACTERS]
    name = hashlib.sha256("\n".join([doc_id, *around]).encode()).hexdigest()[:15]
    seen[name] += 1
    return {
        # The letter keeps a spreadsheet from reading the id as a number.
        "attestation_id": f"h{name}" + (f"-{seen[name]}" if seen[name] > 1 else ""),
        "doc_id": doc_id,
        "position": first.position,
        "left_context": text[max(0, start - CONTEXT_CHARACTERS) : start].strip(),
        "match": text[start:end],
        "right_context": text[end : end + CONTEXT_CHARACTERS].strip(),
    }


def _judge(choice: Choice, rules: list[str]) -> dict[str, Any]:
    token = choice.token
    is_kept = token is not None and not rules
    return {
        "collocate": token and token.lemma,
        "collocate_pos": token and token.pos,
        "collocate_position": token and token.position,
        "status": "kept" if is_kept else "set_aside",
        "doubtful": choice.is_doubtful and not rules,
        "reason": rules[0] if rules else choice.reason,
    }


def _wording(nearby: list[Token], match: Match) -> str | None:
    doc_id = nearby[match.start].doc_id
    before, after = (
        [token.norm for token in side if token.pos != "PUNCT" and token.doc_id == doc_id]
        for side in (nearby[: match.start], nearby[match.start :])
    )
    words = before[-WORDS_OF_A_PASSAGE:] + after[: match.end - match.start + WORDS_OF_A_PASSAGE]
    return " ".join(words) if len(words) >= 2 * WORDS_OF_A_PASSAGE else None


def set_aside_repeats(hits: Sequence[dict[str, Any]]) -> None:
    """Of hits in one wording, given earliest first, the first stays."""
    seen = set()
    for hit in hits:
        if hit["status"] == "kept" and hit["wording"]:
            if hit["wording"] in seen:
                hit.update(status="set_aside", reason=REPEATED, doubtful=False)
            seen.add(hit["wording"])
