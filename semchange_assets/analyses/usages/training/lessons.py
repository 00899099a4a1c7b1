"""Sentences in which some words have a right sense and wrong ones."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from semchange_assets.analyses.usages.training.wordnet import WordNet
from semchange_assets.project.errors import SettingsError
from semchange_assets.search.index import NO_TOKEN, Index

MASK, MASKED_LABELLED = "[MASK]", 0.1
OLD_WINDOW, HIDDEN_SHARE, MEANT_SENSES = 32, 0.4, 3
RENAMED_SHARE = 0.05  # of those hidden; with more, a word of one sense varies as much as its contexts
_SEMCOR_WORD = re.compile(r"<(?:wf|punc)([^>]*)>([^<]*)<")


class Target(NamedTuple):
    place: int
    right: Sequence[int]  # any of these synsets
    wrong: Sequence[int] = ()
    weight: float = 1.0


class Lesson(NamedTuple):
    words: Sequence[str]
    targets: Sequence[Target]


def semcor_lessons(folder: Path, wordnet: WordNet) -> Iterator[Lesson]:
    if not (files := sorted(folder.glob("brown[12]/tagfiles/*"))):
        raise SettingsError(f"{folder} is not SemCor 3.0 unpacked: it has no brown1/tagfiles.")
    for sentence in (each for path in files for each in path.read_text(encoding="latin-1").split("<s ")[1:]):
        words, targets = list[str](), []
        for written, word in _SEMCOR_WORD.findall(sentence):
            given = dict(re.findall(r"(\w+)=([^ ;]+)", written))
            if "pn" not in given and (
                known := wordnet.keys.get(f"{given.get('lemma')}%{given.get('lexsn')}")
            ):
                targets.append(Target(len(words), [known[1]], wordnet.senses[known[0]]))
            words.append(word.replace("_", " ").replace("``", '"').replace("''", '"'))
        if targets:
            yield Lesson(words, targets)


def example_lessons(wordnet: WordNet) -> Iterator[Lesson]:
    for number, synset in enumerate(wordnet.synsets):
        entries = {
            form: (lemma, synset.pos)
            for lemma in synset.lemmas
            for form in (*_regular_forms(lemma), *wordnet.inflections.get(lemma, ()))
        }
        for words in (re.findall(r"\w+|\S", example.lower()) for example in synset.examples):
            if (place := next((at for at, word in enumerate(words) if word in entries), None)) is not None:
                yield Lesson(words, [Target(place, [number], wordnet.senses[entries[words[place]]])])


def _regular_forms(lemma: str) -> list[str]:
    stems = (lemma, lemma.removesuffix("e"), re.sub("y$", "i", lemma))
    return [lemma, f"{lemma}s", *(stem + end for stem in stems for end in ("es", "ed", "ing", "er", "est"))]


def balanced(lessons: Sequence[Lesson]) -> list[Lesson]:
    """A common sense's uses weigh less, or the model would learn only each word's commonest."""
    uses = Counter(target.right[0] for lesson in lessons for target in lesson.targets)
    return [
        lesson._replace(
            targets=[each._replace(weight=uses[each.right[0]] ** -0.35) for each in lesson.targets]
        )
        for lesson in lessons
    ]


def partly_masked(lessons: Iterable[Lesson], seed: int) -> Iterator[Lesson]:
    rng = np.random.default_rng(seed)
    for words, targets in lessons:
        masked = {each.place for each in targets if rng.random() < MASKED_LABELLED}
        yield Lesson([MASK if place in masked else word for place, word in enumerate(words)], targets)


def old_lessons(indexes: Iterable[Index], wordnet: WordNet, count: int, seed: int) -> Iterator[Lesson]:
    """So many windows from each bin, with words masked or renamed, which must be read by context."""
    rng = np.random.default_rng(seed)
    for index in indexes:
        rows = np.sort(rng.choice(int(index.texts["tokens"].sum()), count))
        types = index.beside(rows, 1, OLD_WINDOW, within_sentence=False)
        types = types[(types != NO_TOKEN).all(axis=1)]
        tokens = index.lexicon.frame(types.ravel()).with_columns(uses=pl.len().over("lemma", "pos"))
        names = dict(tokens.group_by("tag").agg(pl.col("norm").unique().sort()).rows())
        for window in tokens.select("norm", "lemma", "pos", "tag", "uses").iter_slices(OLD_WINDOW):
            words, targets = window["norm"].to_list(), []
            for place, (_, lemma, pos, tag, uses) in enumerate(window.iter_rows()):
                is_chosen = rng.random() < HIDDEN_SHARE * min(1, (0.012 * count / uses) ** 0.5)
                if is_chosen and pos != "ADV" and (senses := wordnet.senses.get((lemma, pos))):
                    is_renamed = rng.random() < RENAMED_SHARE
                    words[place] = names[tag][rng.integers(len(names[tag]))] if is_renamed else MASK
                    targets.append(Target(place, senses[:MEANT_SENSES]))
            if targets:
                yield Lesson(words, targets)
