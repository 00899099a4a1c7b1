"""An installed spaCy pipeline in the place of our tagger."""

import re
from collections.abc import Mapping

import numpy as np
import polars as pl

from semchange_assets.project.errors import SettingsError
from semchange_assets.tagging.lemmas import lemma_of
from semchange_assets.tagging.lexicon import Lexicon
from semchange_assets.tagging.spelling import is_illegible
from semchange_assets.tagging.tagger import MOST_FORMS
from semchange_assets.tagging.tagsets import PLAIN_PENN_TAG, UNIVERSAL_OF_PENN, UNIVERSAL_TAGS
from semchange_assets.tagging.tokens import BARE_GAP, Tokens, distinct, tokenise
from semchange_assets.tagging.vocabulary import Vocabulary


class SpacyTagger:
    """English is cut and respelt our way before spaCy sees it; other languages are cut spaCy's way."""

    def __init__(self, name: str, lexicon: Lexicon | None, own_spellings: Mapping[str, str]) -> None:
        import spacy

        try:
            self._pipeline = spacy.load(name, exclude=["ner"])
        except (OSError, ValueError, ImportError) as error:
            raise SettingsError(f"The spaCy pipeline {name!r} cannot be loaded: {error}") from error
        self._name = name
        self._lexicon = lexicon
        self._vocabulary = Vocabulary(lexicon, own_spellings)

    def tokenise(self, texts: list[str]) -> Tokens:
        if self._lexicon:
            return tokenise(texts)
        from spacy.pipeline import Sentencizer

        split_sentences = Sentencizer()
        rows = []
        for piece, text in enumerate(texts):
            for sentence in split_sentences(self._pipeline.make_doc(text)).sents:
                words = [word for word in sentence if not word.is_space]
                rows += [
                    (word.text, piece, word.idx, word.idx + len(word), word == words[0]) for word in words
                ]
        forms, form_id = distinct(pl.Series([row[0] for row in rows], dtype=pl.String))
        piece_id, start, end, opens = np.array([row[1:] for row in rows], dtype=np.int64).reshape(-1, 4).T
        return Tokens(forms.to_list(), form_id, piece_id, start, end, opens.astype(bool))

    def annotate(self, tokens: Tokens) -> pl.DataFrame:
        from spacy.tokens import Doc

        vocabulary = self._vocabulary
        if len(vocabulary.forms) > MOST_FORMS:
            vocabulary.forget()
        typed = vocabulary.types_of(tokens)
        shown = [self._modern_word(entry) for entry in typed.entry.tolist()]
        rows = []
        # One piece at a time: in a shared batch, rounding could make one text's tags depend on another.
        for places in np.split(np.arange(len(tokens.piece)), np.flatnonzero(np.diff(tokens.piece)) + 1):
            type_ids = typed.type_id[places].tolist()
            words = [shown[type_id] for type_id in type_ids]
            doc = Doc(self._pipeline.vocab, words=words, sent_starts=tokens.opens_sentence[places].tolist())
            doc = self._pipeline(doc)
            if not (doc.has_annotation("POS") or doc.has_annotation("TAG")):
                raise SettingsError(f"The spaCy pipeline {self._name!r} gives no tags; name one that does.")
            for word, type_id in zip(doc, type_ids, strict=True):
                pos = word.pos_ if word.pos_ in UNIVERSAL_TAGS else UNIVERSAL_OF_PENN.get(word.tag_, "X")
                tag = word.tag_ or PLAIN_PENN_TAG[pos]
                if re.match(BARE_GAP, word.text):
                    tag, pos = "XX", "X"
                norm = vocabulary.norm(int(typed.entry[type_id]), tag)
                is_usable = word.lemma_.strip() and norm == word.lower_ and not is_illegible(norm)
                rows.append(
                    (norm, word.lemma_.lower() if is_usable else self.lemma(norm, tag, pos), pos, tag)
                )
        return pl.DataFrame(rows, schema=["norm", "lemma", "pos", "tag"], orient="row")

    def _modern_word(self, entry: int) -> str:
        """The best guess before there is a tag: the boldest in old text, else the safest, as for a name."""
        form = self._vocabulary.forms[entry >> 1]
        is_bold = entry & 1 and not form[0].isupper()
        return cased_like(form, self._vocabulary.norm(entry, "" if is_bold else "NNP"))

    def lemma(self, norm: str, tag: str, pos: str) -> str:
        return lemma_of(norm, tag, pos, self._lexicon) if self._lexicon else norm


def cased_like(form: str, norm: str) -> str:
    if form.lower() == norm:
        return form
    return norm.capitalize() if form[0].isupper() else norm
