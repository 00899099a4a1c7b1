"""Labelled sentences, as training and scoring pass them around."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from semchange_assets.tagging.tokens import Tokens, distinct


class Word(NamedTuple):
    form: str
    tag: str
    pos: str  # empty for a word that is context only
    lemma: str = ""
    source_tag: str = ""  # as the gold has it, where that was translated
    norm: str = ""  # known only in the teachers' sentences


Sentence = list[Word]


def as_tokens(sentences: Sequence[Sentence]) -> Tokens:
    """Each sentence as a passage of its own. Offsets are not needed to tag, and are left at zero."""
    forms, form_id = distinct(
        pl.Series([word.form for words in sentences for word in words], dtype=pl.String)
    )
    piece = np.repeat(np.arange(len(sentences)), [len(words) for words in sentences])
    offsets = np.zeros_like(piece)
    return Tokens(forms.to_list(), form_id, piece, offsets, offsets, np.diff(piece, prepend=-1) != 0)
