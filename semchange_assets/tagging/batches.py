"""Feeding passages to a tagger in bounded batches, and numbering what comes back."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol

import numpy as np
import polars as pl

from semchange_assets.project.errors import SemchangeError
from semchange_assets.tagging.tagsets import PLAIN_PENN_TAG, UNIVERSAL_OF_PENN
from semchange_assets.tagging.tokens import Tokens, distinct, pieces_of

BATCH_TOKENS = 400_000
_GIVEN_SLICE = 20_000  # tokens; a longer sentence that came tokenised is tagged in slices


class Tagger(Protocol):
    def tokenise(self, texts: list[str]) -> Tokens: ...
    def annotate(self, tokens: Tokens) -> pl.DataFrame: ...
    def lemma(self, norm: str, tag: str, pos: str) -> str: ...


class Piece(NamedTuple):
    row: int
    offset: int  # in characters; for a passage that came tokenised, in tokens
    text: str
    is_given: bool


def tag_in_batches(passages: pl.DataFrame, tagger: Tagger) -> Iterator[pl.DataFrame]:
    if passages.is_empty():
        return
    document = passages["doc_id"].rle_id().to_numpy()
    last_document, last_sentence, last_position = -1, -1, -1
    for pieces in _batches(passages):
        raw = [piece for piece in pieces if not piece.is_given]
        given = [piece for piece in pieces if piece.is_given]
        frames = [_tag_raw(raw, tagger), _tag_given(given, passages, tagger)]
        found = [frame for frame in frames if frame is not None]
        if not found:
            continue
        tokens = found[0] if len(found) == 1 else pl.concat(found).sort("row", maintain_order=True)
        row = tokens["row"].to_numpy()
        owner = document[row].astype(np.int64)
        sentence = _count_within(owner, tokens["opens"].to_numpy(), last_document, last_sentence)
        position = _count_within(owner, np.ones(len(row), dtype=bool), last_document, last_position)
        last_document, last_sentence, last_position = owner[-1], sentence[-1], position[-1]
        yield pl.DataFrame(
            [
                passages["doc_id"].gather(row),
                passages["passage"].cast(pl.Int32).gather(row),
                pl.Series("sentence", sentence, dtype=pl.Int32),
                pl.Series("position", position, dtype=pl.Int32),
                *(tokens[column] for column in ("start", "end", "form", "norm", "lemma", "pos", "tag")),
            ]
        )


def _count_within(
    document: np.ndarray, steps: np.ndarray, last_document: int, last_number: int
) -> np.ndarray:
    """Number the steps from 0 in each document, going on from where the previous batch stopped."""
    total = np.cumsum(steps)
    before = np.maximum.accumulate(np.where(np.diff(document, prepend=-1) != 0, total - steps, 0))
    return total - before + np.where(document == last_document, last_number, -1)


def _batches(passages: pl.DataFrame) -> Iterator[list[Piece]]:
    has_given = "tokens" in passages.columns and passages["tokens"].null_count() < len(passages)
    given_counts = passages["tokens"].list.len().to_list() if has_given else [None] * len(passages)
    batch: list[Piece] = []
    size = 0
    for row, (text, given_count) in enumerate(zip(passages["text"], given_counts, strict=True)):
        if given_count is None:
            pieces = [(Piece(row, at, part, False), len(part) // 4 + 1) for at, part in pieces_of(text or "")]
        else:
            offsets = range(0, given_count, _GIVEN_SLICE)
            pieces = [(Piece(row, at, text, True), min(_GIVEN_SLICE, given_count - at)) for at in offsets]
        for piece, tokens in pieces:
            batch.append(piece)
            size += tokens
            if size >= BATCH_TOKENS:
                yield batch
                batch, size = [], 0
    if batch:
        yield batch


def _placed(tokens: Tokens, pieces: Sequence[Piece], words: pl.DataFrame) -> pl.DataFrame:
    return words.hstack(
        [
            pl.Series("row", np.array([piece.row for piece in pieces])[tokens.piece]),
            pl.Series("opens", tokens.opens_sentence),
            pl.Series("start", tokens.start, dtype=pl.Int32),
            pl.Series("end", tokens.end, dtype=pl.Int32),
            pl.Series("form", tokens.forms, dtype=pl.String).gather(tokens.form_id),
        ]
    )


def _tag_raw(pieces: Sequence[Piece], tagger: Tagger) -> pl.DataFrame | None:
    if not pieces:
        return None
    tokens = tagger.tokenise([piece.text for piece in pieces])
    if not len(tokens.piece):
        return None
    offset = np.array([piece.offset for piece in pieces])[tokens.piece]
    tokens = replace(tokens, start=tokens.start + offset, end=tokens.end + offset)
    return _placed(tokens, pieces, tagger.annotate(tokens))


def _tag_given(pieces: Sequence[Piece], passages: pl.DataFrame, tagger: Tagger) -> pl.DataFrame | None:
    if not pieces:
        return None
    wanted = pl.DataFrame(
        {
            "tokens": passages["tokens"].gather([piece.row for piece in pieces]),
            "offset": [piece.offset for piece in pieces],
        }
    )
    slices = wanted.select(pl.col("tokens").list.slice("offset", _GIVEN_SLICE)).to_series()
    piece_id = np.repeat(np.arange(len(pieces)), slices.list.len().to_numpy().astype(np.int64))
    given = slices.explode().struct.unnest()
    start, end = (given[column].fill_null(-1).to_numpy() for column in ("start", "end"))
    is_outside = (start < 0) | (end <= start) | (end > np.array([len(p.text) for p in pieces])[piece_id])
    if is_outside.any():
        row = pieces[piece_id[is_outside.argmax()]].row
        raise SemchangeError(
            f"A token that came with {passages['doc_id'][row]}, passage {passages['passage'][row]}, "
            "is empty or lies outside its text."
        )
    spans = zip(piece_id.tolist(), start.tolist(), end.tolist(), strict=True)
    forms, form_id = distinct(pl.Series([pieces[piece].text[left:right] for piece, left, right in spans]))
    opens = np.diff(piece_id, prepend=-1) != 0
    tokens = Tokens(forms.to_list(), form_id, piece_id, start, end, opens)
    words = _keep_given(tagger.annotate(tokens), given, tagger)
    is_first_slice = np.array([piece.offset == 0 for piece in pieces])[piece_id]
    return _placed(replace(tokens, opens_sentence=opens & is_first_slice), pieces, words)


def _keep_given(ours: pl.DataFrame, given: pl.DataFrame, tagger: Tagger) -> pl.DataFrame:
    """The corpus's own labels win, and what we add is made to agree with them."""
    theirs = given.select(
        pl.col("lemma", "pos", "tag").cast(pl.String).replace("", None).name.prefix("given_")
    )
    pos_of_tag = pl.col("given_tag").replace_strict(UNIVERSAL_OF_PENN, default=None, return_dtype=pl.String)
    tag_of_pos = pl.col("given_pos").replace_strict(PLAIN_PENN_TAG, default="XX", return_dtype=pl.String)
    our_class = pl.col("tag").replace_strict(UNIVERSAL_OF_PENN, default=None, return_dtype=pl.String)
    our_tag_fits = (
        pl.col("given_pos").is_null()
        | (pl.col("given_pos") == pl.col("pos"))
        | (pl.col("given_pos").replace({"AUX": "VERB", "SCONJ": "ADP"}) == our_class)
    )
    merged = ours.hstack(theirs).select(
        "norm",
        lemma=pl.col("given_lemma").str.to_lowercase(),
        pos=pl.coalesce("given_pos", pl.when(pl.col("given_tag") != pl.col("tag")).then(pos_of_tag), "pos"),
        tag=pl.coalesce("given_tag", pl.when(our_tag_fits).then("tag").otherwise(tag_of_pos)),
    )
    is_ours = (merged["pos"] == ours["pos"]) & (merged["tag"] == ours["tag"])
    lemmas = merged["lemma"].zip_with(merged["lemma"].is_not_null() | ~is_ours, ours["lemma"])
    missing = lemmas.is_null().arg_true()
    if len(missing):
        lemmas.scatter(
            missing, [tagger.lemma(*word) for word in merged[missing].select("norm", "tag", "pos").rows()]
        )
    return merged.with_columns(lemmas)
