"""Telling a change of spelling from a change of meaning: *dye* once was how *die* was written."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

RIVALS = 3000  # the commonest words
LEAST_USES = 0.3  # of the look-alike, for each use of the word; a rare word lends too few
_ALIKE = (
    ("ph", "f"),
    ("(?<=[aeiou])gh|(?<=g)u(?=[ei])", ""),
    ("wh", "w"),
    ("c(?=[eiy])|z", "s"),
    ("ck?|q", "k"),
    ("(?<=[^aeiouy])([lr])e$", r"e\1"),
    ("(?<=..)e$", ""),
    ("(?<=.)y", "i"),
    ("ai", "a"),
    ("e[ai]|ie", "e"),
    ("o[auw]|ew|u", "o"),
    (r"(.)\1+", r"\1"),
)


def sound(word: str) -> str:
    """The word without the differences that early printers made freely."""
    letters = "".join(sign for sign in unicodedata.normalize("NFKD", word) if sign.isalpha())
    for old, new in _ALIKE:
        letters = re.sub(old, new, letters)
    return letters


def shape(word: str) -> str:
    """With the long s that OCR reads as f, and u for v."""
    return re.sub("s(?=.)", "f", word).replace("v", "u")


def consonants(word: str) -> str:
    return re.sub("[aeio]+", "a", sound(word))


# How much of a word's movement a look-alike must explain. Many words share their consonants by chance.
_LIKENESSES: Sequence[tuple[Callable[[str], str], float]] = ((sound, 0.75), (shape, 0.75), (consonants, 0.99))


def find_twins(words: list[str], uses: np.ndarray, steps: np.ndarray, pooled: np.ndarray) -> list[str | None]:
    """For each word, a look-alike that its step leads to or from, about as much as any other word."""
    twins: list[str | None] = [None] * len(words)
    for likeness, share in _LIKENESSES:
        alike = defaultdict(list)
        for number, word in enumerate(words):
            alike[likeness(word)].append(number)
        for group in alike.values():
            for own in group:
                others = [
                    other
                    for other in group
                    if words[other] != words[own] and uses[other] >= LEAST_USES * uses[own]
                ]
                if others and steps[own].any() and not twins[own]:
                    pulls, rivals = (
                        np.abs(pooled[others] @ steps[own]),
                        np.abs(pooled[:RIVALS] @ steps[own]),
                    )
                    rivals[own : own + 1] = 0
                    if pulls.max() >= share * rivals.max():
                        twins[own] = words[others[int(pulls.argmax())]]
    return twins
