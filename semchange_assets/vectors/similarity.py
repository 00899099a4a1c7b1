"""Scoring vectors against people's ratings of word pairs (table 2 of Fonteyn & Manjavacas 2021)."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import gensim
import numpy as np
from gensim.models import KeyedVectors
from scipy.stats import spearmanr

from semchange_assets.project.errors import SettingsError
from semchange_assets.vectors.text import prepare_word

_GENSIM_DATA = Path(gensim.__file__).parent / "test" / "test_data"
ENGLISH_SETS = {"WordSim-353": _GENSIM_DATA / "wordsim353.tsv", "SimLex-999": _GENSIM_DATA / "simlex999.txt"}
FEWEST_PAIRS = 3

_RATED_PAIR = re.compile(r"""["']?([^\s,;"]+)"?[\s,;]+"?([^\s,;"]+)"?[\s,;]+"?(-?\d+(?:[.,]\d+)?)"?[\s,;]*""")


class Pair(NamedTuple):
    first: str
    second: str
    rating: float


def read_pairs(text: str, name: str) -> list[Pair]:
    """Lines of two words and a rating. Comments, and a heading above the first pair, are passed over."""
    pairs: list[Pair] = []
    for number, line in enumerate(text.splitlines(), start=1):
        if line.startswith("#") or not line.strip(" \t,;"):
            continue
        if found := _RATED_PAIR.fullmatch(line.strip()):
            first, second = (prepare_word(word) or word for word in found.group(1, 2))
            pairs.append(Pair(first, second, float(found[3].replace(",", "."))))
        elif pairs:
            raise SettingsError(f"Line {number} of {name} should be two words and a rating: {line[:80]}")
    if not pairs:
        raise SettingsError(f"{name} has no line of two words and a rating, such as: cup mug 8.5")
    return pairs


def score_spaces(pairs: Sequence[Pair], spaces: Mapping[str, KeyedVectors]) -> Iterator[dict[str, Any]]:
    """Each space's Spearman on the pairs that all of them cover. No word is given a stand-in vector."""
    covers = {
        name: [pair.first in space and pair.second in space for pair in pairs]
        for name, space in spaces.items()
    }
    shared = [pair for pair, *covered in zip(pairs, *covers.values(), strict=True) if all(covered)]
    ratings = [pair.rating for pair in shared]
    for name, space in spaces.items():
        cosines = [float(space.similarity(pair.first, pair.second)) for pair in shared]
        is_scorable = len(shared) >= FEWEST_PAIRS and np.ptp(ratings) > 0 and np.ptp(cosines) > 0
        yield {
            "vectors": name,
            "spearman": float(spearmanr(ratings, cosines).statistic) if is_scorable else None,
            "coverage": sum(covers[name]) / len(pairs),
            "pairs": len(shared),
        }
