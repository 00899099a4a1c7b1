"""What all of a word's uses show, in lists or not: frequency, dispersion and typical company."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl

from semchange_assets.inference.authors import AUTHOR_ID
from semchange_assets.search.index import Index
from semchange_assets.search.matching import find_matches
from semchange_assets.search.query import Series, Value, Word, escaped

RELATIONS = ("modifier", "compound", "of")
LONGEST_OF_PHRASE = 4
FEWEST_TOGETHER = 2


class Sketch(NamedTuple):
    uses: pl.DataFrame  # doc_id, bin, position, form, pos, passage, char_start, char_end
    by_bin: pl.DataFrame  # bin, uses, per_million, texts, authors, dispersion
    company: pl.DataFrame  # bin, relation, shown, together, log_dice
    lemmas: list[str]  # of the tokens that are spelt like the word, commonest first


def sketch_word(word: str, indexes: Mapping[str, Index], texts: pl.DataFrame) -> Sketch:
    """`indexes` are by bin, and not empty. `texts`, rows of `documents`, are those that count."""
    parts = [
        [part.with_columns(bin=pl.lit(bin)) for part in _inspect(word, index, texts["doc_id"])]
        for bin, index in indexes.items()
    ]
    uses, lengths, pairs, counts, spelt = (pl.concat(each) for each in zip(*parts, strict=True))
    by_text = (
        lengths.join(uses.group_by("doc_id").len("uses"), on="doc_id", how="left")
        .fill_null(0)
        .join(texts.select("doc_id", AUTHOR_ID), on="doc_id")
    )
    used, words = pl.col("uses"), pl.col("words")
    by_bin = by_text.group_by("bin").agg(
        used.sum(),
        per_million=1e6 * used.sum() / words.sum(),
        texts=(used > 0).sum(),
        authors=pl.col("author_id").filter(used > 0).n_unique(),
        # Gries's DP: 0 if the uses are spread as the words are, near 1 if they crowd into a small text.
        dispersion=((used / used.sum() - words / words.sum()).abs().sum() / 2).fill_nan(None),
    )
    company = (
        pairs.group_by("bin", "relation", "lemma", "shown")
        .len("together")
        .filter(pl.col("together") >= FEWEST_TOGETHER)
        .join(counts.group_by("bin", "lemma").agg(alone=pl.sum("len")), on=["bin", "lemma"])
        .join(by_bin.select("bin", "uses"), on="bin")
        .with_columns(log_dice=14 + (2 * pl.col("together") / (used + pl.col("alone"))).log(2))
        .sort("bin", "relation", -pl.col("log_dice"), "shown")
    )
    lemmas = (
        spelt.group_by("lemma")
        .agg(pl.sum("len"))
        .sort("len", "lemma", descending=[True, False])["lemma"]
        .to_list()
    )
    return Sketch(uses, by_bin.sort("bin"), company, lemmas)


def query_of(word: str, test: str = "") -> str:
    """That finds a sketch's uses, or those of them that pass a further test."""
    *first, head = map(escaped, word.split(" "))
    return " ".join([*(f'"{part}"' for part in first), f'[lemma="{head}"{test and f" & {test}"}]'])


def query_of_company(word: str, relation: str, lemma: str, shown: str) -> str:
    """That finds the uses behind a row of a sketch's company."""

    def other(classes: str) -> str:
        return query_of(lemma, f'pos="{classes}"')

    noun, not_noun = query_of(word, 'pos="NOUN"'), query_of(word, 'pos!="NOUN"')
    if relation == "modifier":
        return f"{other('ADJ')} {noun} | {other('ADV')} {not_noun}"
    if relation == "compound":
        return f"{other('NOUN')} {noun}" if shown == f"{lemma} {word}" else f"{noun} {other('NOUN')}"
    between = rf'[pos="DET|ADJ|NUM|NOUN" | tag="PRP\$"]{{0,{LONGEST_OF_PHRASE - 1}}}'
    return f'{query_of(word)} "of" {between} {other("NOUN|PROPN")}'


def _inspect(word: str, index: Index, doc_ids: pl.Series) -> tuple[pl.DataFrame, ...]:
    *first, head = word.split(" ")
    words = [Word(Value("norm", escaped(part))) for part in first] + [Word(Value("lemma", escaped(head)))]
    rows, lexicon = find_matches(index, [Series(tuple(words))]).end - 1, index.lexicon
    rows = rows[index.in_texts(rows, doc_ids)]
    uses = index.locate(rows).hstack(lexicon.frame(index.types_at(rows), ["form", "pos"]))
    left, right = index.beside(rows, -1, len(first) + 1), index.beside(rows, 1, LONGEST_OF_PHRASE + 2)

    @cache
    def at(distance: int, column: str) -> pl.Expr:
        return pl.lit(lexicon.column(column, (right if distance > 0 else left)[:, abs(distance) - 1]))

    before, is_noun = -1 - len(first), pl.col("pos") == "NOUN"
    complement = pl.lit(None, pl.String)
    for distance in range(1 + LONGEST_OF_PHRASE, 1, -1):
        pos = at(distance, "pos")
        is_head = pos.is_in(["NOUN", "PROPN"]) & at(distance + 1, "pos").ne_missing("NOUN")
        goes_on = pos.is_in(["DET", "ADJ", "NUM", "NOUN"]) | (at(distance, "tag") == "PRP$")
        complement = pl.when(is_head).then(at(distance, "lemma")).when(goes_on).then(complement)
    modifies = at(before, "pos") == pl.when(is_noun).then(pl.lit("ADJ")).otherwise(pl.lit("ADV"))
    pairs = [
        uses.with_columns(relation=pl.lit(relation), lemma=pl.when(holds).then(other))
        .select("relation", "lemma")
        .drop_nulls()
        .with_columns(shown=pl.concat_str(pl.lit(opening), "lemma", pl.lit(closing)))
        for relation, holds, other, opening, closing in (
            ("modifier", modifies, at(before, "lemma"), "", ""),
            ("compound", is_noun & (at(before, "pos") == "NOUN"), at(before, "lemma"), "", f" {word}"),
            ("compound", is_noun & (at(1, "pos") == "NOUN"), at(1, "lemma"), f"{word} ", ""),
            ("of", at(1, "norm") == "of", complement, "", ""),
        )
    ]
    company, counts = pl.concat(pairs), index.uses_in(doc_ids)

    def lemmas(is_wanted: np.ndarray) -> pl.DataFrame:
        types = np.flatnonzero(is_wanted & (counts > 0))
        return lexicon.frame(types, ["lemma"]).with_columns(len=counts[types])

    return (
        uses,
        index.texts.filter(pl.col("doc_id").is_in(doc_ids.implode())).select("doc_id", "words"),
        company,
        lemmas(lexicon.has("lemma", company["lemma"].unique())),
        lemmas(lexicon.has("norm", [word]) | lexicon.has("form", [word])),
    )
