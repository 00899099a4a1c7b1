"""Ordinary frames: other phrases of a construction's shape and frequency, from the same texts."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import log
from typing import NamedTuple

import numpy as np
import polars as pl

from semchange_assets.analyses.constructions.method.attestations import Search, find_hits
from semchange_assets.inference.lots import lots
from semchange_assets.search.collocates import Slot
from semchange_assets.search.index import Index
from semchange_assets.search.kernel import UNMARKED
from semchange_assets.search.matching import Matches
from semchange_assets.search.query import Series, Value, Word
from semchange_assets.search.slots import find_collocates

MOST_FRAMES, FEWEST_HITS = 120, 30
READ_FRAMES = 32  # of those, the first have their meaning measured, which takes far longer than the rest
BAND = 3  # studies within this factor in frequency share their frames
SHAPING_HITS, MEASURED_HITS = 250, 1500  # from each bin of a study; from all bins of a frame
USABLE_SHARE = 0.25  # of its matches that have a collocate; with fewer, a frame is of another kind
LONGEST = 8
_CONTENT = ("NOUN", "VERB", "ADJ", "ADV")


class Place(NamedTuple):
    """One word of a shape."""

    kind: str  # varied, from frame to frame; fixed; open, to any word in each frame; or collocate
    attribute: str
    value: str


class Shape(NamedTuple):
    places: tuple[Place, ...]
    next_classes: tuple[str, ...]  # if the collocate mostly follows at once, its classes
    hits: int  # roughly


@dataclass(frozen=True)
class Texts:
    indexes: Mapping[str, Index]
    doc_ids: pl.Series

    def find(self, words: Sequence[Word]) -> Iterator[tuple[Index, Matches]]:
        for index in self.indexes.values():
            yield index, find_hits(index, Search([Series(tuple(words))]), self.doc_ids)


def _evenly(count: int, most: int) -> np.ndarray:
    return np.arange(min(count, most)) * count // max(1, min(count, most))


def shape_of(texts: Texts, search: Search) -> tuple[Shape, list[str]] | None:
    """That of the commonest kind of hit, and the study's own words in the places that vary."""
    parts, total = [], 0.0
    for index in texts.indexes.values():
        every = find_hits(index, search, texts.doc_ids)
        matches = every.where(_evenly(len(every.start), SHAPING_HITS))
        if not len(matches.start):
            continue
        chosen = find_collocates(index, matches, search.slot, matches.pattern >= len(search.queries))
        hits = chosen.select(
            "collocate_pos",
            is_next=pl.col("collocate_row") == matches.end,
            length=matches.end - matches.core,
            marked=np.where(matches.marked == UNMARKED, -1, matches.marked - matches.core),
        )
        types = np.column_stack([index.types_at(matches.core), index.beside(matches.core, 1, LONGEST - 1)])
        for at, column in enumerate(types.T):
            hits = hits.hstack(
                [index.lexicon.column(name, column).alias(f"{name}{at}") for name in ("norm", "pos", "tag")]
            )
        parts.append(hits.drop_nulls("collocate_pos"))
        total += len(every.start) * len(parts[-1]) / len(hits)
    if not total:
        return None
    hits = pl.concat(parts)
    (length, marked), _ = Counter(hits.select("length", "marked").rows()).most_common(1)[0]
    if length > LONGEST:
        return None
    hits = hits.filter(length=length, marked=marked)
    places = [_place(hits, at, at == marked) for at in range(length)]
    own = [
        word
        for at, place in enumerate(places)
        if place.kind == "varied"
        for word, count in Counter(hits[f"norm{at}"]).items()
        if count >= len(hits) / 20
    ]
    if places[0].kind == "fixed" and hits["pos0"].mode().min() == "ADP" and length > 1:
        places[0] = Place("varied", "pos", "ADP")  # "to death" is among "at night" and "on foot"
    if not any(place.kind == "varied" for place in places):
        return None
    is_next = hits["is_next"].sum() > len(hits) / 2
    band = BAND ** round(log(total, BAND))
    return Shape(tuple(places), tuple(sorted(search.slot.classes)) if is_next else (), int(band)), own


def _place(hits: pl.DataFrame, at: int, is_marked: bool) -> Place:
    def commonest(name: str, count: int = 1) -> tuple[str, float]:
        found = Counter(hits[f"{name}{at}"]).most_common(count)
        return found[0][0], sum(times for _, times in found) / len(hits)

    pos = commonest("pos")[0].replace("AUX", "VERB").replace("PROPN", "NOUN")
    if is_marked:
        return Place("collocate", "pos", pos)
    if pos in _CONTENT:
        return Place("varied" if commonest("norm", 5)[1] > 0.5 else "open", "pos", pos)
    word, share = commonest("norm")
    if share > 0.8:
        return Place("fixed", "norm", word)
    tag, share = commonest("tag")
    return Place("open", "tag", tag) if share > 0.8 else Place("open", "pos", pos)


def _any_of(attribute: str, values: Sequence[str], is_collocate: bool = False) -> Word:
    return Word(Value(attribute, "|".join(map(pl.escape_regex, values))), is_collocate)


def _words(shape: Shape) -> list[Word]:
    return [_any_of(place.attribute, [place.value], place.kind == "collocate") for place in shape.places]


def _varied(shape: Shape) -> list[int]:
    return [at for at, place in enumerate(shape.places) if place.kind == "varied"]


def _named(shape: Shape, index: Index, matches: Matches) -> tuple[pl.DataFrame, np.ndarray]:
    """The frames that the matches are of, with their `hits`, and each match's row there."""
    types = [index.types_at(matches.start + at) for at in _varied(shape)]
    codes = pl.DataFrame(
        [pl.Series(str(at), index.lexicon.codes["norm"][own]) for at, own in enumerate(types)]
    )
    groups = codes.with_row_index("match").group_by(codes.columns, maintain_order=True).agg("match")
    sizes, rows = groups["match"].list.len().cast(pl.Int64), np.empty(len(codes), np.int64)
    if len(codes):
        rows[groups["match"].explode().to_numpy()] = np.arange(len(groups)).repeat(sizes.to_numpy())
    words = {
        f"word{at}": index.lexicon.values["norm"].gather(groups[name])
        for at, name in zip(_varied(shape), codes.columns, strict=True)
    }
    shown = (
        f"word{at}" if kind == "varied" else pl.lit(value if kind == "fixed" else "…")
        for at, (kind, _, value) in enumerate(shape.places)
    )
    return pl.DataFrame(words).with_columns(phrase=pl.concat_str(shown, separator=" "), hits=sizes), rows


def choose_frames(texts: Texts, shape: Shape, seed: int) -> pl.DataFrame:
    """Those nearest in frequency, of the frames that are in use all through the corpus."""
    sought = _words(shape) + ([_any_of("pos", shape.next_classes)] if shape.next_classes else [])
    counts = [_named(shape, index, matches)[0] for index, matches in texts.find(sought)]
    bins, words = sum(not each.is_empty() for each in counts), pl.col(r"^word\d+$")
    frames = (
        pl.concat(counts)
        .group_by("phrase")
        .agg(words.first(), pl.sum("hits"), bins=pl.len())
        .filter(pl.col("hits") >= FEWEST_HITS, pl.all_horizontal(words.str.contains(r"^\p{L}{2,}$|^a$")))
        .filter(_is_lasting(bins))
    )
    remoteness = (pl.col("hits") / shape.hits).log(BAND).abs().clip(0.5)
    return frames.sort(remoteness, lots(seed, "phrase")).head(MOST_FRAMES)


def _is_lasting(bins: int) -> pl.Expr:
    return pl.col("bins") >= 0.85 * pl.min_horizontal(bins, pl.col("hits") / 5)


def frame_hits(texts: Texts, shape: Shape, frames: pl.DataFrame, slot: Slot) -> pl.DataFrame:
    """`phrase`, `doc_id`, `collocate` and `collocate_pos`, for an even sample of each frame's hits.

    `row` and `position` are those of its last word that varies.
    A frame is searched for as a phrase is: by its words, whatever their tags.
    """
    sought = _words(shape)
    for at in _varied(shape):
        sought[at] = _any_of("norm", frames[f"word{at}"].unique().sort().to_list())
    numbers, found = frames.select("phrase").with_row_index("number"), []
    for index, matches in texts.find(sought):
        named, rows = _named(shape, index, matches)
        own = named.join(numbers, on="phrase", how="left", maintain_order="left")["number"]
        own_numbers = own.cast(pl.Int32).fill_null(-1).to_numpy()[rows]
        found.append((index, matches.where(own_numbers >= 0), own_numbers[own_numbers >= 0]))
    every = pl.DataFrame({"number": np.concatenate([own for _, _, own in found])})
    turn, count = pl.int_range(pl.len()).over("number"), pl.len().over("number").cast(pl.Int64)
    is_drawn = every.select(turn * MEASURED_HITS % count < MEASURED_HITS).to_series().to_numpy()
    parts, first = [], 0
    for index, matches, own_numbers in found:
        drawn = is_drawn[first : (first := first + len(own_numbers))]
        matches = matches.where(drawn)
        parts.append(
            find_collocates(index, matches, slot, matches.marked == UNMARKED).select(
                "collocate",
                "collocate_pos",
                *index.locate(rows := matches.start + _varied(shape)[-1]).select("doc_id", "position"),
                phrase=frames["phrase"].gather(own_numbers[drawn]),
                row=rows,
            )
        )
    is_usable = pl.col("collocate").is_not_null()
    return pl.concat(parts).filter(is_usable, is_usable.mean().over("phrase") >= USABLE_SHARE)
