"""The researcher's names for senses. A name follows its example sentences, since numbers do not last."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from semchange_assets.vectors.geometry import unit
from semchange_assets.vectors.ordinary import centres_of

MARKED = re.compile(r"([^\[\]]*)\[([^\[\]]*\w[^\[\]]*)\]([^\[\]]*)")
LEAST_TYPICAL, SLACK = 0.1, 1.5  # an example may lie so many times as far out as this tail of a sense's uses
SAME_USE = 0.9999


class Name(NamedTuple):
    word: str
    name: str
    examples: Sequence[str]  # with the word in [brackets]

    def usages(self) -> pl.DataFrame:
        parts = [found.groups() for each in self.examples if (found := MARKED.fullmatch(each))]
        usages = pl.DataFrame(parts, ["before", "target", "after"], orient="row")
        return usages.with_columns(
            company=pl.format("{} {}", "before", "after").str.to_lowercase().str.extract_all(r"\w+")
        )


def as_example(before: str, target: str, after: str) -> str:
    return "{}[{}]{}".format(
        *(part.replace("[", "(").replace("]", ")") for part in (before, target, after))
    ).strip()


def match_names(
    vectors: np.ndarray, labels: np.ndarray, named: Sequence[tuple[Name, np.ndarray]]
) -> dict[int, str]:
    """By sense. Each name comes with its examples' vectors, and needs most of them. A later one wins."""
    centres, names = unit(centres_of(vectors, labels)), dict[int, str]()
    fits = (
        np.quantile(vectors[labels == sense] @ centre, LEAST_TYPICAL) for sense, centre in enumerate(centres)
    )
    least = [1 - SLACK * (1 - fit) for fit in fits]
    for name, examples in named:
        votes = Counter[int]()
        for to_uses, to_centres in zip(examples @ vectors.T, examples @ centres.T, strict=True):
            if to_uses.max() > SAME_USE:  # it is in the sample, wherever in its sense it lies
                votes[int(labels[to_uses.argmax()])] += 1
            elif to_centres.max() >= least[to_centres.argmax()] - 1e-6:
                votes[int(to_centres.argmax())] += 1
        names |= {sense: name.name for sense, count in votes.items() if 2 * count > len(examples)}
    return names


def merged(labels: np.ndarray, names: dict[int, str]) -> tuple[np.ndarray, dict[int, str]]:
    """Each sense's new number, commonest first, once those of one name are one; and the names by it."""
    first = {name.casefold(): sense for sense, name in sorted(names.items(), reverse=True)}
    joined = np.array([first[names[at].casefold()] if at in names else at for at in range(labels.max() + 1)])
    numbers = np.argsort(np.argsort(-np.bincount(joined[labels], minlength=len(joined)), kind="stable"))[
        joined
    ]
    return numbers, {int(numbers[sense]): name for sense, name in names.items()}
