"""The researcher's corrections, which overrule every rule."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl

BY_HAND = "excluded in the review"
PASSAGE = ("year", "author", "title", "left_context", "match", "right_context")  # all that tells a hit again

Row = Mapping[str, Any]


def follow_hits(marked: Iterable[Row], hits: Iterable[Row]) -> dict[str, str]:
    """The present id of each marked hit that is still there. Both have `attestation_id` and `PASSAGE`.

    An id holds its text's name. Under a new name, a hit is known by its year, its author and its words.
    """
    marked, hits = list(marked), list(hits)
    present = {hit["attestation_id"] for hit in hits}
    followed = {name: name for row in marked if (name := row["attestation_id"]) in present}
    lost = [row for row in marked if row["attestation_id"] not in present and row.get("match")]
    alike: dict[tuple[str, ...], list[Row]] = defaultdict(list)
    for hit in hits if lost else ():
        if hit["attestation_id"] not in followed:
            alike[_origin(hit)].append(hit)
    claims: dict[str, list[str]] = defaultdict(list)
    for row in lost:
        fitting = [hit for hit in alike[_origin(row)] if _has_the_context(hit, row)]
        for tells_apart in (_title, _whole_context, _copy_number):
            if len(fitting) > 1:
                fitting = [hit for hit in fitting if tells_apart(hit) == tells_apart(row)]
        if len(fitting) == 1:
            claims[fitting[0]["attestation_id"]].append(row["attestation_id"])
    return followed | {names[0]: now for now, names in claims.items() if len(names) == 1}


def _letters(cell: object) -> str:
    """A spreadsheet may change spaces and quotation marks."""
    return re.sub(r"[\W_]", "", str(cell or "").lower())


def _origin(row: Row) -> tuple[str, ...]:
    year = str(row.get("year") or "").removesuffix(".0")
    return year, _letters(row.get("author")), _letters(row.get("match"))


def _title(row: Row) -> str:
    return _letters(row.get("title"))


def _whole_context(row: Row) -> tuple[str, str]:
    return _letters(row.get("left_context")), _letters(row.get("right_context"))


def _copy_number(row: Row) -> str:
    """Of the same words twice in one text."""
    return row["attestation_id"].partition("-")[2]


def _has_the_context(hit: Row, row: Row) -> bool:
    """The hit's may reach further, where a paragraph that a page had broken is now whole."""
    (left, right), (old_left, old_right) = _whole_context(hit), _whole_context(row)
    return bool(old_left + old_right) and left.endswith(old_left[-100:]) and right.startswith(old_right[:100])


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
