"""The perceptron tagger at work: tokens in; norms, lemmas and tags out."""

import gc
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import numpy as np
import polars as pl

from semchange_assets.tagging.lemmas import lemma_of
from semchange_assets.tagging.lexicon import Lexicon
from semchange_assets.tagging.model import Model, lemma_key
from semchange_assets.tagging.perceptron import Perceptron
from semchange_assets.tagging.tokens import BARE_GAP, Tokens, tokenise
from semchange_assets.tagging.vocabulary import Vocabulary, ranks

MOST_FORMS = 400_000  # what is remembered of forms is dropped beyond this, which bounds memory


@contextmanager
def _without_collection() -> Iterator[None]:
    """New forms make many small tuples and no cycles, so the collector would only rescan the word list."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class PerceptronTagger:
    def __init__(self, model: Model, lexicon: Lexicon | None, own_spellings: Mapping[str, str]) -> None:
        self._model = model
        self._perceptron = Perceptron(model.weights, model.labels)
        self._lexicon = lexicon
        self._vocabulary = Vocabulary(lexicon, own_spellings)
        self._labels = [*model.labels, ("XX", "X"), ("NFP", "PUNCT")]
        self._label_frame = pl.DataFrame(self._labels, schema=["tag", "pos"], orient="row")
        self._words: dict[int, tuple[str, str]] = {}

    def tokenise(self, texts: list[str]) -> Tokens:
        return tokenise(texts, english=self._lexicon is not None)

    @_without_collection()
    def annotate(self, tokens: Tokens) -> pl.DataFrame:
        """A row of norm, lemma, pos and tag for each token."""
        if len(self._vocabulary.forms) > MOST_FORMS:
            self._vocabulary.forget()
            self._words.clear()
        typed = self._vocabulary.types_of(tokens)
        labels = self._perceptron.predict(typed.rows, typed.type_id, tokens.opens_sentence)
        self._overrule(tokens, labels)
        self._find_names(tokens, labels)

        count = len(self._labels)
        pairs, pair_id = ranks(typed.type_id * count + labels, len(typed.entry) * count)
        keys = (typed.entry[pairs // count] * count + pairs % count).tolist()
        words = [self._words.get(key) or self._work_out(key) for key in keys]
        return pl.DataFrame(
            {
                "norm": pl.Series([norm for norm, _ in words], dtype=pl.String).gather(pair_id),
                "lemma": pl.Series([lemma for _, lemma in words], dtype=pl.String).gather(pair_id),
                "pos": self._label_frame["pos"].gather(labels),
                "tag": self._label_frame["tag"].gather(labels),
            }
        )

    def lemma(self, norm: str, tag: str, pos: str) -> str:
        if self._lexicon:
            return lemma_of(norm, tag, pos, self._lexicon)
        return self._model.lemmas.get(lemma_key(norm, pos), norm)

    def _work_out(self, key: int) -> tuple[str, str]:
        entry, label = divmod(key, len(self._labels))
        tag, pos = self._labels[label]
        norm = self._vocabulary.norm(entry, tag)
        self._words[key] = word = norm, self.lemma(norm, tag, pos)
        return word

    def _overrule(self, tokens: Tokens, labels: np.ndarray) -> None:
        """Whatever the context, a bare gap has no class, a word is not punctuation, nor a mark a word."""
        unknown, mark = len(self._labels) - 2, len(self._labels) - 1
        forms = pl.Series(tokens.forms, dtype=pl.String)

        def matching(pattern: str) -> np.ndarray:
            return forms.str.contains(pattern).to_numpy()[tokens.form_id]

        pos = self._label_frame["pos"]
        is_content = pos.is_in(["NOUN", "PROPN", "VERB", "AUX", "ADJ", "ADV"]).to_numpy()[labels]
        labels[matching(r"^[^\p{L}\p{N}%]+$") & is_content] = mark
        labels[matching(r"\p{L}") & (pos == "PUNCT").to_numpy()[labels]] = unknown
        labels[matching(BARE_GAP)] = unknown

    def _find_names(self, tokens: Tokens, labels: np.ndarray) -> None:
        """An adjective with a capital that is alone after `of` or `at` is a name: the council of Nice."""
        if not self._lexicon or ("NNP", "PROPN") not in self._labels:
            return
        pos, forms = self._label_frame["pos"], pl.Series(tokens.forms, dtype=pl.String)
        is_adjective = (pos == "ADJ").to_numpy()[labels]
        goes_on = pos.is_in(["NOUN", "PROPN", "ADJ", "ADV", "NUM", "X"]).to_numpy()[labels]
        has_capital = forms.str.contains(r"^\p{Lu}\p{Ll}").to_numpy()[tokens.form_id]
        is_of_place = forms.is_in(["of", "at", "to", "from", "vnto", "unto"]).to_numpy()[tokens.form_id]
        is_name = is_adjective & has_capital & np.roll(is_of_place, 1) & ~tokens.opens_sentence
        is_name &= ~np.roll(goes_on, -1) | np.roll(tokens.opens_sentence, -1)
        labels[is_name] = self._labels.index(("NNP", "PROPN"))
