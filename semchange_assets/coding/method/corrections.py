"""The researcher's corrections, which overrule every rule."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import polars as pl

BY_HAND = "excluded in the review"
PASSAGE = ("year", "author", "title", "left_context", "match", "right_context")  # all that tells a hit again
REACH = 60  # letters on each side of a match, by which it is known

Row = Mapping[str, Any]


class _Use(NamedTuple):
    """A hit's passage as letters alone, since a spreadsheet may change spaces and quotation marks."""

    name: str
    origin: tuple[str, str]
    title: str
    text: str
    start: int
    end: int
    near: str  # the match and `REACH` on each side

    @classmethod
    def of(cls, row: Row) -> "_Use":
        author, title, left, match, right = (
            re.sub(r"[\W_]", "", str(row.get(part) or "").lower()) for part in PASSAGE[1:]
        )
        origin = str(row.get("year") or "").removesuffix(".0"), author
        text, near = left + match + right, left[-REACH:] + match + right[:REACH]
        return cls(row["attestation_id"], origin, title, text, len(left), len(left + match), near)

    def overlap(self, other: "_Use") -> float:
        """The share of the two matches that is common, where the other's passage holds this one's words."""
        first, best, at = max(0, self.start - REACH), -1.0, -1
        while len(self.near) > self.end - self.start and (at := other.text.find(self.near, at + 1)) >= 0:
            starts, ends = (self.start + at - first, other.start), (self.end + at - first, other.end)
            common, whole = min(ends) - max(starts), max(ends) - min(starts)
            best = max(best, common / whole if whole else 1)  # a match of punctuation has no letters
        return best


def follow_hits(marked: Iterable[Row], hits: Iterable[Row]) -> dict[str, str]:
    """The present id of each marked hit that is still there. Both have `attestation_id` and `PASSAGE`.

    An id holds its text's name and its match. When either changes, a hit is known by its year, its author
    and its words: it stands at the same place in them, though its match may be longer or shorter.
    """
    marked, hits = list(marked), list(hits)
    present = {hit["attestation_id"] for hit in hits}
    followed = {name: name for row in marked if (name := row["attestation_id"]) in present}
    lost = [_Use.of(row) for row in marked if row["attestation_id"] not in present and row.get("match")]
    free = [_Use.of(hit) for hit in hits if lost and hit["attestation_id"] not in followed]
    # Most are as they were, and need not be compared with all of their author's other hits.
    for key in (lambda use: use[1:], lambda use: use.origin):
        alike = defaultdict(list)
        for use in free:
            alike[key(use)].append(use)
        followed |= _best_pairs(
            (old, new)
            for old in lost
            for new in alike[key(old)]
            if old.near in new.text or new.near in old.text
        )
        taken = set(followed.values())
        lost, free = (
            [old for old in lost if old.name not in followed],
            [n for n in free if n.name not in taken],
        )
    return followed


def _best_pairs(pairs: Iterable[tuple[_Use, _Use]]) -> dict[str, str]:
    """A link is made only if neither side has another that is as good."""
    by_likeness = defaultdict(list)
    for old, new in pairs:
        # A passage may have grown, where a paragraph that a page had broken is now whole.
        overlap = old.overlap(new)
        if overlap < 0 and len(new.text) > REACH:  # a long match has shrunk
            overlap = new.overlap(old)
        if overlap > 0:
            is_same_copy = old.name.partition("-")[2] == new.name.partition("-")[2]  # of repeated words
            likeness = old.title == new.title, old.text == new.text, is_same_copy, overlap
            by_likeness[likeness].append((old.name, new.name))
    linked: dict[str, str] = {}
    settled: set[str] = set()
    for likeness in sorted(by_likeness, reverse=True):
        open_pairs = [pair for pair in by_likeness[likeness] if settled.isdisjoint(pair)]
        claims = Counter(name for pair in open_pairs for name in pair)
        linked |= {then: now for then, now in open_pairs if claims[then] == claims[now] == 1}
        settled |= claims.keys()
    return linked


def follow_rows(marked: pl.DataFrame, hits: pl.DataFrame) -> dict[str, str]:
    """As `follow_hits`, for those whose id has changed."""
    lost = marked.join(hits, on="attestation_id", how="anti")
    free = hits.join(marked, on="attestation_id", how="anti") if len(lost) else hits.clear()
    return follow_hits(lost.iter_rows(named=True), free.iter_rows(named=True)) if len(free) else {}


def apply_corrections(hits: pl.DataFrame, corrections: pl.DataFrame) -> pl.DataFrame:
    """`corrections` has `attestation_id`, `collocate`, its `pos`, `exclude` and `reading`.

    A collocate keeps a hit.
    """
    marks = corrections.select("attestation_id", "exclude", "pos", typed="collocate", own_reading="reading")
    is_excluded, is_typed = pl.col("exclude").fill_null(False), pl.col("typed").is_not_null()
    is_new = is_typed & pl.col("typed").ne_missing(pl.col("collocate"))
    return hits.join(marks, on="attestation_id", how="left", maintain_order="left").with_columns(
        collocate=pl.coalesce("typed", "collocate"),
        collocate_pos=pl.when(is_new).then("pos").otherwise("collocate_pos"),
        collocate_position=pl.when(~is_new).then("collocate_position"),
        status=pl.when(is_excluded)
        .then(pl.lit("set_aside"))
        .when(is_typed)
        .then(pl.lit("kept"))
        .otherwise("status"),
        reason=pl.when(is_excluded).then(pl.lit(BY_HAND)).when(~is_typed).then("reason"),
        doubtful=pl.col("doubtful") & ~is_excluded & ~is_typed,
        corrected=is_excluded | is_typed,
        reading=pl.coalesce("own_reading", "reading"),
    )


def excluded_phrase(written: str) -> str:
    return f"excluded: {written}"


def excluded_collocate(lemma: str) -> str:
    return f"excluded collocate: {lemma}"


def own_rules(phrases: Iterable[str], lemmas: Iterable[str]) -> list[str]:
    return [*map(excluded_phrase, phrases), *map(excluded_collocate, lemmas)]
