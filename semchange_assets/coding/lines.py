"""A study's hits as lines to read, with the collocate marked."""

import re

import polars as pl

from semchange_assets.engine.scan import Scan
from semchange_assets.foundation.stored_index import open_indexes
from semchange_assets.foundation.tables.index import TokenIndex
from semchange_assets.search.lines import CONTEXT_CHARACTERS, spaced, whole_words

SHORTEST_STEM = 3


def readable(scan: Scan, hits: pl.DataFrame) -> pl.DataFrame:
    """Adds `collocate_form` and `collocate_side` to rows of `attestations`."""
    places = hits.select("attestation_id", "doc_id", position="collocate_position").drop_nulls()
    forms: dict[str, str] = {}
    for index in open_indexes(scan).values() if TokenIndex in scan.paths else ():
        own = index.rows_of(places)
        forms |= zip(
            own["attestation_id"],
            index.lexicon.column("form", index.types_at(own["row"].to_numpy())),
            strict=True,
        )
    marks = [_mark(hit, forms.get(hit["attestation_id"])) for hit in hits.iter_rows(named=True)]
    marked = pl.DataFrame(marks, {"collocate_form": pl.String, "collocate_side": pl.Int32}, orient="row")
    return hits.hstack(marked).with_columns(whole_words(CONTEXT_CHARACTERS)).with_columns(spaced())


def _mark(hit: dict, form: str | None) -> tuple[str | None, int | None]:
    if form:
        is_left, is_within = (
            hit["collocate_position"] < hit["position"],
            form in re.findall(r"\w+", hit["match"]),
        )
        return form, -1 if is_left else 0 if is_within else 1
    # A collocate that was typed, or comes from a concordance, has no place: the nearest word like it will do.
    lemma = hit["collocate"] or ""
    stem = re.compile(rf"(?i)\b{re.escape(lemma[: max(SHORTEST_STEM, len(lemma) - 1)])}\w*")
    near = [
        (len(text) - found.end() if side < 0 else side * found.start(), found[0], side)
        for side, text in ((0, hit["match"]), (-1, hit["left_context"]), (1, hit["right_context"]))
        for found in stem.finditer(text if lemma else "")
    ]
    return min(near)[1:] if near else (None, None)
