"""Finding a phrase's hits in tagged text."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from semchange_assets.constructions.collocates import Slot, Token, choose_collocate

CONTEXT_CHARACTERS = 150
IDENTIFYING_CHARACTERS = 40


def find_attestations(
    tokens: pl.DataFrame, passages: pl.DataFrame, phrase: Sequence[str], slot: Slot
) -> Iterator[dict[str, Any]]:
    """A row for each hit. `tokens` holds whole texts in order, and `phrase` is in modern spelling."""
    span = len(phrase) - 1
    matches = pl.all_horizontal(
        *(pl.col("norm").shift(-offset) == word for offset, word in enumerate(phrase)),
        *(pl.col(key).shift(-span) == pl.col(key) for key in ("doc_id", "sentence")),
    )
    hits = tokens.filter(matches).select("doc_id", "sentence", "passage", "position")
    sentences = tokens.join(hits, on=["doc_id", "sentence"], how="semi", maintain_order="left")
    by_sentence = sentences.select("doc_id", "sentence", *Token._fields).rows_by_key(["doc_id", "sentence"])
    wanted = passages.join(hits, on=["doc_id", "passage"], how="semi").select("doc_id", "passage", "text")
    texts = {(doc_id, passage): text for doc_id, passage, text in wanted.iter_rows()}
    seen: Counter[str] = Counter()
    for doc_id, number, passage, position in hits.iter_rows():
        sentence = [Token(*row) for row in by_sentence[doc_id, number]]
        first = position - sentence[0].position
        text, start, end = texts[doc_id, passage], sentence[first].char_start, sentence[first + span].char_end
        around = (
            text[max(0, start - IDENTIFYING_CHARACTERS) : start],
            text[start : end + IDENTIFYING_CHARACTERS],
        )
        name = hashlib.sha256("\n".join([doc_id, *around]).encode()).hexdigest()[:15]
        seen[name] += 1
        collocate, reason = choose_collocate(sentence, first, first + span, slot)
        yield {
            # The letter keeps a spreadsheet from reading the id as a number.
            "attestation_id": f"h{name}" + (f"-{seen[name]}" if seen[name] > 1 else ""),
            "doc_id": doc_id,
            "position": position,
            "left_context": text[max(0, start - CONTEXT_CHARACTERS) : start].strip(),
            "match": text[start:end],
            "right_context": text[end : end + CONTEXT_CHARACTERS].strip(),
            "collocate": collocate and collocate.lemma,
            "collocate_pos": collocate and collocate.pos,
            "status": "kept" if collocate else "set_aside",
            "reason": reason,
        }
