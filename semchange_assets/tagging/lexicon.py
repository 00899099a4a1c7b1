"""The shipped list of modern English words, with what is known of each."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from semchange_assets.tagging.rewriting import Rewriter, Rule


class Capitals(IntEnum):
    """How often modern texts capitalise a word within a sentence."""

    UNATTESTED = 1
    UNATTESTED_NAME = 2
    SELDOM = 3
    SOMETIMES = 4
    OFTEN = 5
    ALWAYS = 6


class Standing(IntEnum):
    CURRENT = 0
    DATED = 1  # in dictionaries, but found mostly in old books, where it may be another word: `prest`
    NAME = 2  # modern only with a capital: `Browne`
    INFLECTED = 3  # an -eth or -est form


@dataclass(frozen=True)
class Lexicon:
    """Columns are indexed by a word's place; place -1 is a blank row that stands for any unknown word."""

    place: dict[str, int]
    word: list[str]
    modern: dict[str, str]  # `vexeth` is `vexes`
    cost: list[float]  # about minus the log of the word's frequency
    standing: list[int]
    tags: list[int]  # a mask of the Penn tags that the word can take
    noun_lemma: dict[str, str]
    verb_lemma: dict[str, str]
    graded_lemma: dict[str, str]
    evidence: np.ndarray  # for the tagger: dictionary tags, usual tag, runner-up, capitals, verbness
    targets: np.ndarray  # the places of the words that the rewriter may propose, then -1
    rewriter: Rewriter
    # For the forms that old books repeat, the words that each may stand for. With None, letters alone decide.
    printed: dict[str, str] | None = None

    def capitals(self, word: str) -> int:
        return int(self.evidence[self.place.get(word, -1), 3])

    @classmethod
    def of(cls, words: pl.DataFrame, rules: pl.DataFrame, printed: pl.DataFrame | None = None) -> "Lexicon":
        def mapping(column: str) -> dict[str, str]:
            return dict(words.select("word", column).drop_nulls().iter_rows())

        spelled = words["word"].to_list()
        targets = words.with_row_index().filter("is_target")
        evidence = words.select("dictionary_tags", "usual_tag", "second_tag", "capitals", "verbness").cast(
            pl.UInt64
        )
        return cls(
            place=dict(zip(spelled, range(len(spelled)), strict=True)),
            word=[*spelled, ""],
            modern=mapping("modern"),
            cost=[*words["cost"].to_list(), np.inf],
            standing=[*words["standing"].to_list(), -1],
            tags=[*(words["dictionary_tags"] | words["seen_tags"]).to_list(), 0],
            noun_lemma=mapping("noun_lemma"),
            verb_lemma=mapping("verb_lemma"),
            graded_lemma=mapping("graded_lemma"),
            evidence=np.vstack([evidence.to_numpy(order="c"), np.zeros((1, evidence.width), np.uint64)]),
            targets=np.append(targets["index"].to_numpy().astype(np.int64), -1),
            rewriter=Rewriter(
                targets["word"].to_list(), targets["cost"].to_numpy(), [Rule(*row) for row in rules.rows()]
            ),
            printed=None
            if printed is None
            else dict(zip(*printed.to_dict(as_series=False).values(), strict=True)),
        )


@cache
def load_lexicon(folder: Path) -> Lexicon:
    return Lexicon.of(
        pl.read_parquet(folder / "words.parquet"),
        pl.read_csv(folder / "rewrites.tsv", separator="\t"),
        pl.read_parquet(folder / "printed.parquet"),
    )
