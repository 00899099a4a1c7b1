"""The index of one bin: its tokens as numbers of types, and each type's rows.

A type is a form with its norm, lemma and tags. A part holds one shard's tokens and numbers its own types, so
it does not change with the others. The lexicon numbers the types of all parts. Rows run on from part to part.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial, reduce
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from semchange_assets.search.query import AllOf, AnyOf, Not, Test, Value

ATTRIBUTES = ("form", "norm", "lemma", "pos", "tag")
NO_TOKEN = -1

Arrays = Mapping[str, np.ndarray]


class IndexedPart(NamedTuple):
    tokens: pl.DataFrame  # token, char_start, by_type
    passages: pl.DataFrame  # start, passage
    types: pl.DataFrame  # the attributes, and uses
    texts: pl.DataFrame  # doc_id, start, tokens, words


def index_part(tokens: pl.DataFrame) -> IndexedPart:
    """From rows of `tagged_tokens`, whose strings may be categories."""

    def changes(*names: str) -> pl.Expr:
        return pl.any_horizontal(pl.col(name).ne_missing(pl.col(name).shift()) for name in names)

    rows = tokens.with_columns(row=pl.int_range(pl.len(), dtype=pl.Int32))
    types = rows.group_by(ATTRIBUTES, maintain_order=True).agg("row")
    by_type, uses = types["row"].explode().to_numpy(), types["row"].list.len().to_numpy().astype(np.int64)
    numbers = np.empty(len(rows), np.int32)
    numbers[by_type] = np.repeat(2 * np.arange(len(types), dtype=np.int32), uses)
    numbers += rows.select(changes("doc_id", "sentence")).to_series().to_numpy()
    texts = rows.group_by("doc_id", maintain_order=True).agg(
        start=pl.first("row"), tokens=pl.len(), words=(pl.col("pos") != "PUNCT").sum()
    )
    return IndexedPart(
        pl.DataFrame({"token": numbers, "char_start": rows["char_start"], "by_type": by_type}),
        rows.select("row", "passage", is_new=changes("doc_id", "passage"))
        .filter("is_new")
        .select("passage", start="row"),
        types.select(pl.col(ATTRIBUTES).cast(pl.String), uses=uses),
        texts.cast({"doc_id": pl.String}),
    )


class JoinedParts(NamedTuple):
    values: pl.DataFrame  # attribute, value
    types: pl.DataFrame  # for each attribute, its value's number; uses
    part_types: pl.DataFrame  # type; end, of its rows in the part's `by_type`
    texts: pl.DataFrame  # doc_id, part, start, tokens, words, types


def join_parts(types: Sequence[pl.DataFrame], texts: Sequence[pl.DataFrame]) -> JoinedParts:
    every = pl.concat(each.with_columns(end=pl.col("uses").cum_sum()) for each in types).with_row_index("row")
    distinct = (
        every.group_by(ATTRIBUTES, maintain_order=True).agg("row", pl.sum("uses")).with_row_index("type")
    )
    numbered = distinct.select("type", "row").explode("row").sort("row")
    values, codes = [], {}
    for number, name in enumerate(ATTRIBUTES):
        encoded = distinct[name].rechunk().to_arrow().dictionary_encode()
        values.append(pl.DataFrame({"value": pl.Series(encoded.dictionary)}).with_columns(attribute=number))
        codes[name] = pl.Series(encoded.indices)
    placed, start = [], 0
    for part, own in enumerate(texts):
        placed.append(
            own.with_columns(pl.col("start").cast(pl.Int64) + start, part=part, types=len(types[part]))
        )
        start += int(own["tokens"].sum())
    return JoinedParts(
        pl.concat(values),
        distinct.select("uses", **codes),
        every.select("end", type=numbered["type"]),
        pl.concat(placed),
    )


class Lexicon:
    def __init__(self, values: pl.DataFrame, types: Arrays) -> None:
        bounds = values["attribute"].search_sorted(
            pl.Series(range(len(ATTRIBUTES) + 1), dtype=values["attribute"].dtype)
        )
        self.values = {
            name: values["value"][first:end]
            for name, (first, end) in zip(ATTRIBUTES, pairwise(bounds), strict=True)
        }
        self.codes, self.uses = types, types["uses"]

    def passes(self, test: Test) -> np.ndarray:
        """By type."""
        match test:
            case Value(column):
                return test.passed_by(self.values[column]).to_numpy().take(self.codes[column])
            case Not(inner):
                return ~self.passes(inner)
            case AllOf(tests):
                return reduce(np.logical_and, map(self.passes, tests), np.ones(len(self.uses), bool))
            case AnyOf(tests):
                return reduce(np.logical_or, map(self.passes, tests))

    def has(self, attribute: str, values: Collection[str]) -> np.ndarray:
        own = self.values[attribute]
        return (
            (own == next(iter(values)) if len(values) == 1 else own.is_in(list(values)))
            .to_numpy()
            .take(self.codes[attribute])
        )

    def column(self, attribute: str, types: np.ndarray) -> pl.Series:
        """Null for NO_TOKEN."""
        codes = pl.Series(self.codes[attribute][types]).set(pl.Series(types == NO_TOKEN), None)
        return self.values[attribute].gather(codes).alias(attribute)

    def frame(self, types: np.ndarray | None = None, attributes: Sequence[str] = ATTRIBUTES) -> pl.DataFrame:
        chosen = np.arange(len(self.uses)) if types is None else types
        return pl.DataFrame([self.column(name, chosen) for name in attributes])


@dataclass(frozen=True)
class Part:
    start: int
    types: np.ndarray  # the lexicon's number of each of its own
    ends: np.ndarray
    load: Callable[[str], Arrays]  # "tokens" or "passages"

    @property
    def arrays(self) -> Arrays:
        """`token`, `char_start` and `by_type` by row."""
        return self.load("tokens")


class Index:
    def __init__(
        self,
        lexicon: Lexicon,
        part_types: Arrays,
        texts: pl.DataFrame,
        load: Callable[[int, str], Arrays],
    ) -> None:
        self.lexicon, self.texts = lexicon, texts
        self._text_starts = np.append(texts["start"].to_numpy(), int(texts["tokens"].sum()))
        self.parts, first = [], 0
        for number, start, count in (
            texts.unique("part", keep="first", maintain_order=True).select("part", "start", "types").rows()
        ):
            own = slice(first, first := first + count)
            self.parts.append(
                Part(start, part_types["type"][own], part_types["end"][own], partial(load, number))
            )

    @classmethod
    def of(cls, *shards: pl.DataFrame) -> "Index":
        """In memory, of tagged tokens."""

        def arrays(frame: pl.DataFrame, kind: Any = pl.Int32) -> Arrays:
            return {each.name: each.cast(kind).to_numpy() for each in frame}

        parts = list(map(index_part, shards))
        joined = join_parts([part.types for part in parts], [part.texts for part in parts])
        return cls(
            Lexicon(joined.values, arrays(joined.types)),
            arrays(joined.part_types),
            joined.texts,
            cache(lambda number, name: arrays(getattr(parts[number], name))),
        )

    def by_part(self, rows: np.ndarray) -> Iterator[tuple[Part, slice]]:
        """Of sorted rows, each part that has any, and which they are."""
        bounds = np.searchsorted(rows, [*(part.start for part in self.parts), self._text_starts[-1]])
        for part, (first, end) in zip(self.parts, pairwise(bounds.tolist()), strict=True):
            if end > first:
                yield part, slice(first, end)

    def text_of(self, rows: np.ndarray) -> np.ndarray:
        return np.searchsorted(self._text_starts, rows, "right") - 1

    def types_at(self, rows: np.ndarray) -> np.ndarray:
        """Of sorted rows."""
        types = np.empty(len(rows), np.int32)
        for part, own in self.by_part(rows):
            types[own] = part.types[part.arrays["token"][rows[own] - part.start] >> 1]
        return types

    def beside(self, rows: np.ndarray, side: int, count: int, within_sentence: bool = True) -> np.ndarray:
        """For each sorted row, the types of so many tokens to its left (-1) or right (1), nearest first."""
        types, text = np.empty((len(rows), count), np.int32), self.text_of(rows)
        steps = side * np.arange(1, count + 1)
        for part, own in self.by_part(rows):
            tokens, there = part.arrays["token"], rows[own, None] - part.start + np.append(0, steps)
            found = tokens.take(there, mode="clip")
            types[own] = part.types[found[:, 1:] >> 1]
            if within_sentence:
                crossed = np.logical_or.accumulate((found[:, 1:] if side > 0 else found[:, :-1]) & 1, axis=1)
                types[own][crossed] = NO_TOKEN
        room = self._text_starts[text + 1] - rows - 1 if side > 0 else rows - self._text_starts[text]
        types[np.abs(steps) > room[:, None]] = NO_TOKEN
        return types

    def locate(self, rows: np.ndarray, lasts: np.ndarray | None = None) -> pl.DataFrame:
        """`doc_id`, `position`, `passage`, `char_start` and `char_end` of sorted rows, or from them to
        `lasts`.
        """
        lasts, text = rows if lasts is None else lasts, self.text_of(rows)
        passage, char_start, last_start = np.empty((3, len(rows)), np.int32)
        for part, own in self.by_part(rows):
            arrays, passages, local = part.arrays, part.load("passages"), rows[own] - part.start
            passage[own] = passages["passage"][np.searchsorted(passages["start"], local, "right") - 1]
            char_start[own], last_start[own] = (
                arrays["char_start"][each[own] - part.start] for each in (rows, lasts)
            )
        return pl.DataFrame(
            {
                "doc_id": self.texts["doc_id"].gather(text),
                "position": (rows - self._text_starts[text]).astype(np.int32),
                "passage": passage,
                "char_start": char_start,
                "char_end": self.lexicon.column("form", self.types_at(lasts)).str.len_chars().cast(pl.Int32)
                + last_start,
            }
        )

    def rows_of(self, places: pl.DataFrame) -> pl.DataFrame:
        """Those of the `doc_id` and `position` that lie in this bin, with their `row`, and sorted by it."""
        starts = self.texts.select("doc_id", row="start")
        return places.join(starts, on="doc_id").with_columns(pl.col("row") + pl.col("position")).sort("row")

    def in_texts(self, rows: np.ndarray, doc_ids: pl.Series) -> np.ndarray:
        return self.texts["doc_id"].is_in(doc_ids.implode()).to_numpy()[self.text_of(rows)]

    def tokens_by_text(self) -> Iterator[tuple[str, Part, np.ndarray]]:
        for doc_id, number, start, count in self.texts.select(
            "doc_id", "part", "start", "tokens"
        ).iter_rows():
            part = self.parts[number]
            yield doc_id, part, part.arrays["token"][start - part.start :][:count]

    def uses_in(self, doc_ids: pl.Series) -> np.ndarray:
        """By type."""
        wanted = set(doc_ids)
        is_wanted = self.texts["doc_id"].is_in(doc_ids.implode())
        adds = 2 * self.texts["tokens"].filter(is_wanted).sum() < self._text_starts[-1]  # the less to read
        uses = np.zeros_like(self.lexicon.uses) if adds else self.lexicon.uses.copy()
        for doc_id, part, tokens in () if is_wanted.all() else self.tokens_by_text():
            if (doc_id in wanted) == adds:
                counts = np.bincount(tokens >> 1, minlength=len(part.types)).astype(uses.dtype)
                uses[part.types] += counts if adds else -counts
        return uses
