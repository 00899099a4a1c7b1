"""Dressing labelled sentences up as private letters, for which we have no gold to learn from.

Letter writers abbreviate, spell by ear, capitalise at whim and hardly punctuate. The labels stay right
through all of that, so these sentences teach which word `ye`, `yt`, `then` or `there` stands for.
"""

import math
import random
from collections import defaultdict
from collections.abc import Sequence

import polars as pl

from semchange_assets.tagging.old_spellings import ANYWHERE, IN_OLD_TEXT
from semchange_assets.tagging.tagsets import TAG_BIT, word_set
from semchange_assets.tagging.training.sentences import Sentence, Word

_FAVOURITES = {
    "the": "ye", "you": "ye", "that": "yt", "it": "yt", "than": "then", "be": "bee", "do": "doe", "we": "wee",
}  # fmt: skip
# The modern words that those look like are too rare to be learnt from, so they stand in for others.
_LOOK_ALIKES = {"NN": ("bee", "doe"), "JJ": ("wee",)}
_RARE_CONFUSIONS = word_set("off too on or there their here hear by no new right tell see")
_RUN_ON = 0.25  # the share of sentences that follow the one before without a break


class Respeller:
    def __init__(self, rules: pl.DataFrame, seed: int) -> None:
        self._chance = random.Random(seed)
        self._rewrites: defaultdict[str, list[tuple[str, float]]] = defaultdict(list)
        for printed, modern, cost in rules.filter(~pl.col("printed").str.contains("~")).iter_rows():
            self._rewrites[modern].append((printed, math.exp(-cost)))
        self._listed: defaultdict[str, list[tuple[str, int]]] = defaultdict(list)
        for spelling, choices in (IN_OLD_TEXT | ANYWHERE).items():
            for word, tags in choices:
                if spelling != word and spelling[0] != "'":
                    self._listed[word].append((spelling, tags))

    def respell(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        letters: list[Sentence] = []
        for respelt in filter(None, map(self._sentence, sentences)):
            if letters and self._chance.random() < _RUN_ON:
                letters[-1] += respelt
            else:
                letters.append(respelt)
        return letters

    def _sentence(self, sentence: Sentence) -> Sentence:
        chance = self._chance.random
        wildness, unpunctuated, lower_names = chance(), chance() ** 2, chance() < 0.2
        respelt: Sentence = []
        for word in sentence:
            if word.pos == "PUNCT" and chance() < unpunctuated:
                continue
            if word.tag == "POS" and respelt:  # the kings men
                ending = "" if respelt[-1].form.endswith("s") else "s"
                respelt[-1] = respelt[-1]._replace(form=respelt[-1].form + ending)
                continue
            form = self._spelling(word, wildness) if word.form.isalpha() else word.form
            if word.pos == "PROPN":
                form = form.lower() if lower_names and chance() < 0.5 else form.capitalize()
            elif form.lower() == "i":
                form = "I"
            elif not respelt or word.pos in ("NOUN", "ADJ", "VERB"):
                share = 0.5 if not respelt else 0.15 if word.pos == "NOUN" else 0.04
                form = form.capitalize() if chance() < share else form.lower()
            respelt.append(word._replace(form=form))
        return respelt

    def _spelling(self, word: Word, wildness: float) -> str:
        chance, norm = self._chance, word.norm or word.form.lower()
        if word.tag in _LOOK_ALIKES and word.pos != "PRON" and chance.random() < 0.006:
            return chance.choice(_LOOK_ALIKES[word.tag])
        if norm in _FAVOURITES and chance.random() < (0.8 if norm == "than" else 0.35 * wildness):
            return _FAVOURITES[norm]
        if norm in self._listed and chance.random() < 0.3 * wildness:
            spelling, tags = chance.choice(self._listed[norm])
            is_rare = spelling in _RARE_CONFUSIONS and chance.random() < 0.85
            if not is_rare and (not tags or tags & TAG_BIT[word.tag]):
                return spelling
        if len(norm) < 4 or word.form.lower() != norm or chance.random() > 0.7 * wildness:
            return word.form
        for _ in range(chance.choice([1, 1, 2])):
            norm = self._rewritten(norm)
        return norm

    def _rewritten(self, word: str) -> str:
        bounded = f"^{word}$"
        options, weights = [word], [0.05]
        for start in range(len(bounded)):
            for end in range(start + 1, min(start + 4, len(bounded)) + 1):
                for printed, weight in self._rewrites.get(bounded[start:end], ()):
                    options.append((bounded[:start] + printed + bounded[end:])[1:-1] or word)
                    weights.append(weight)
        return self._chance.choices(options, weights)[0]
