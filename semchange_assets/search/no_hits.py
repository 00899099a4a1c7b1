"""Why a search found nothing, and a nearby search that finds something."""

import re
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from itertools import chain

import polars as pl

from semchange_assets.project.text import shorten
from semchange_assets.search.index import Index
from semchange_assets.search.matching import find_every_match
from semchange_assets.search.query import (
    AllOf,
    Pattern,
    QueryError,
    Series,
    Test,
    Value,
    Word,
    escaped,
    parse_query,
    words_in,
)

_NAMES = {"norm": "modern spelling", "form": "printed form", "pos": "class"}
MOST_TRIED = 8  # words


def occurs(indexes: Collection[Index], test: Test) -> bool:
    return any(index.lexicon.passes(test).any() for index in indexes)


def why_no_hits(indexes: Collection[Index], pattern: Pattern) -> str:
    if elsewhere := _count(indexes, pattern):
        return f"It has {elsewhere:,} hit(s) in texts that are outside the limits, or not studied."
    said, others = "Each of its words occurs, but never in this way within one sentence.", _looser(pattern)
    words = words_in(pattern)
    if absent := next((word.test for word in words if not occurs(indexes, word.test)), None):
        tests = absent.tests if isinstance(absent, AllOf) else [absent]
        said = "No token fits all the conditions in one of its brackets."
        if value := next((own for own in tests if isinstance(own, Value) and not occurs(indexes, own)), None):
            name = _NAMES.get(value.column, value.column)
            said, others = (
                f"No searched text has the {name} “{shorten(value.text)}”.",
                chain(others, _instead(indexes, value)),
            )
    other = next((each for each in others if _finds(indexes, each)), None)
    return f"{said} Try {other}" if other else said


def _count(indexes: Collection[Index], pattern: Pattern) -> int:
    return sum(len(find_every_match(index, pattern).start) for index in indexes)


def _finds(indexes: Collection[Index], query: str) -> bool:
    try:
        return _count(indexes, parse_query(query)) > 0
    except QueryError:  # the user's own regular expression went into it
        return False


def _instead(indexes: Collection[Index], value: Value) -> Iterator[str]:
    if value.column in ("pos", "tag") or not re.fullmatch(
        r"(?:[\w'’|,;:!-]|\w\?|\.[*+]?|\w[*+])+", value.text
    ):
        return
    text, name = value.text, "word" if value.column == "norm" else value.column
    if (wild := re.sub(r"(?<!\.)([*+])", r".\1", text).replace("?", ".")) != text:
        yield f'[{name}="{wild}"]'
    yield from (f'[form="{text}"%c]', f'[lemma="{text}"]', f'[form="{text}"%cd]', f'[word="{text}"]')
    values = pl.concat(index.lexicon.values[value.column] for index in indexes)
    lengths = values.str.len_chars().is_between(max(1, len(text) - 2), len(text) + 2)
    alike = values.filter(values.str.starts_with(text[0].lower()) & lengths & ~values.str.contains('"'))
    if close := get_close_matches(text.lower(), alike.unique().sort().to_list(), 3, 0.75):
        yield f'[{name}="{"|".join(map(escaped, close))}"]'


def _looser(pattern: Pattern) -> Iterator[str]:
    """For a row of plain words: in any inflection, as one word, or with others between them."""
    parts = pattern.parts if isinstance(pattern, Series) else ()
    tests = [part.test for part in parts if isinstance(part, Word)]
    words = [each.text for each in tests if isinstance(each, Value) and each.column == "norm"]
    if 1 < len(words) == len(parts) <= MOST_TRIED and not any('"' in word for word in words):
        plain = [f'"{word}"' for word in words]
        for at, word in enumerate(words):
            yield " ".join([*plain[:at], f'[lemma="{word}"]', *plain[at + 1 :]])
        yield f'"{"-?".join(f"({word})" if "|" in word else word for word in words)}"'
        yield " []{0,2} ".join(plain)
