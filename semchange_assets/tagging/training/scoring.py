"""Scoring a tagger on gold, over five classes and on the lemmas of verbs."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from semchange_assets.project.errors import SettingsError
from semchange_assets.tagging.annotate import TaggerChoice, tag_passages
from semchange_assets.tagging.tagsets import word_set
from semchange_assets.tagging.training.sentences import Sentence, Word

FIVE_CLASSES = {
    "NOUN": "noun",
    "PROPN": "noun",
    "VERB": "verb",
    "AUX": "verb",
    "ADJ": "adjective",
    "ADV": "adverb",
}
_QUANTIFIERS = word_set("such other many much more most less least few several own same divers little")


@dataclass(frozen=True)
class Score:
    words: int  # without punctuation
    classes: float  # the share in the right one of noun, verb, adjective, adverb and other
    classes_across_schemes: float  # the same, where a difference between the tagsets is not an error
    verbs: int  # with a gold lemma, and without the modals, whose lemmas differ between schemes
    verb_lemmas: float | None


def _class_under_universal_rules(word: Word, norm: str) -> str | None:
    """The class that Universal Dependencies gives a word which NUPOS files elsewhere."""
    tag = word.source_tag
    if tag == "ord" or (tag.split("-")[0] in ("d", "pi_d", "pi2_d") and norm in _QUANTIFIERS):
        return "adjective"
    if tag.startswith("crq") and (norm.startswith(("when", "where", "how", "why", "whither"))):
        return "adverb"
    return "adverb" if tag == "acp-av" else None


def compare(sentences: Sequence[Sentence], choice: TaggerChoice, retokenise: bool = False) -> pl.DataFrame:
    """A row for each gold word but punctuation, beside the token of ours that starts where it does."""
    passages, rows = [], []
    for number, sentence in enumerate(sentences):
        start, tokens = 0, []
        for word in sentence:
            tokens.append(
                {"start": start, "end": start + len(word.form), "lemma": None, "pos": None, "tag": None}
            )
            if word.pos not in ("", "PUNCT"):
                rows.append((number, start, word))
            start += len(word.form) + 1
        passages.append(("gold", number, " ".join(word.form for word in sentence), tokens))
    token = pl.Struct(
        {"start": pl.Int32, "end": pl.Int32, "lemma": pl.String, "pos": pl.String, "tag": pl.String}
    )
    schema = {"doc_id": pl.String(), "passage": pl.Int32(), "text": pl.String(), "tokens": pl.List(token)}
    frame = pl.DataFrame(passages, schema=schema, orient="row")
    ours = {
        (passage, start): rest
        for batch in tag_passages(frame.drop("tokens") if retokenise else frame, choice)
        for passage, start, *rest in batch.select("passage", "start", "norm", "lemma", "pos").iter_rows()
    }
    compared = []
    for number, start, word in rows:
        norm, lemma, pos = ours.get((number, start), ("", "", ""))
        gold_class, our_class = (
            FIVE_CLASSES.get(word.pos, "other"),
            FIVE_CLASSES.get(pos, "other") if pos else "",
        )
        is_allowed = our_class in (gold_class, _class_under_universal_rules(word, norm))
        compared.append(
            (number, word.form, word.tag, gold_class, word.lemma.lower(), our_class, lemma, is_allowed)
        )
    columns = ["sentence", "form", "gold_tag", "gold_class", "gold_lemma", "class", "lemma", "is_allowed"]
    return pl.DataFrame(compared, schema=columns, orient="row")


def score(sentences: Sequence[Sentence], choice: TaggerChoice, retokenise: bool = False) -> Score:
    words = compare(sentences, choice, retokenise)
    if words.is_empty():
        raise SettingsError("The gold has nothing but punctuation to score.")
    verbs = words.filter(
        pl.col("gold_class") == "verb", pl.col("gold_tag") != "MD", pl.col("gold_lemma") != ""
    )
    return Score(
        words=len(words),
        classes=len(words.filter(pl.col("class") == pl.col("gold_class"))) / len(words),
        classes_across_schemes=len(words.filter("is_allowed")) / len(words),
        verbs=len(verbs),
        verb_lemmas=len(verbs.filter(pl.col("lemma") == pl.col("gold_lemma"))) / len(verbs)
        if len(verbs)
        else None,
    )
