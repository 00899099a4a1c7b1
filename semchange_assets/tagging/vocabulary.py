"""The work done once for each distinct form: its readings, and its row of features."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from semchange_assets.tagging.features import COLUMNS, describe_types
from semchange_assets.tagging.lexicon import Lexicon
from semchange_assets.tagging.spelling import Speller, Spelling
from semchange_assets.tagging.tokens import Tokens

OLD_SHARE = 0.012  # a passage is in old spelling when this share of its tokens, and at least one, show it


class Typed(NamedTuple):
    """Tokens by type. A type is a form as read in one kind of passage."""

    rows: np.ndarray  # each type's features
    entry: np.ndarray  # twice the form's place in the vocabulary, plus one in an old passage
    type_id: np.ndarray  # each token's type


def ranks(keys: np.ndarray, limit: int) -> tuple[np.ndarray, np.ndarray]:
    """As `np.unique` with the inverse, without sorting, for keys known to lie below a limit."""
    is_used = np.zeros(limit, dtype=bool)
    is_used[keys] = True
    used = np.flatnonzero(is_used)
    rank = np.empty(limit, dtype=np.int32)
    rank[used] = np.arange(len(used))
    return used, rank[keys].astype(np.int64)


class Vocabulary:
    def __init__(self, lexicon: Lexicon | None, own_spellings: Mapping[str, str] | None = None) -> None:
        self.lexicon = lexicon
        self.speller = Speller(lexicon, own_spellings)
        self.forget()

    def forget(self) -> None:
        self.forms: list[str] = []
        self.spellings: list[Spelling] = []
        self._place: dict[str, int] = {}
        self._rows = np.zeros((0, 2, COLUMNS), np.uint64)
        self._oldness = np.zeros(0)

    def types_of(self, tokens: Tokens) -> Typed:
        self._learn([form for form in dict.fromkeys(tokens.forms) if form not in self._place])
        place = np.fromiter(map(self._place.__getitem__, tokens.forms), np.int64, len(tokens.forms))
        token_place = place[tokens.form_id]
        old_tokens = np.bincount(tokens.piece, weights=self._oldness[token_place])
        is_old_piece = old_tokens >= np.maximum(1, OLD_SHARE * np.bincount(tokens.piece))
        entry, type_id = ranks(2 * token_place + is_old_piece[tokens.piece], 2 * len(self.forms))
        return Typed(self._rows.reshape(-1, COLUMNS)[entry], entry, type_id)

    def norm(self, entry: int, tag: str) -> str:
        return self.speller.choose(self.forms[entry >> 1], self.spellings[entry >> 1], entry & 1 == 1, tag)

    def _learn(self, forms: list[str]) -> None:
        if not forms:
            return
        first, end = len(self.forms), len(self.forms) + len(forms)
        spellings = self.speller.spell(forms)
        if end > len(self._rows):
            grown = np.empty((2 * end, 2, COLUMNS), np.uint64)
            grown[:first] = self._rows[:first]
            self._rows = grown
        self._rows[first:end] = describe_types(forms, spellings, self.lexicon)
        self._oldness = np.append(self._oldness, [spelling.oldness for spelling in spellings])
        self._place.update(zip(forms, range(first, end), strict=True))
        self.forms += forms
        self.spellings += spellings
