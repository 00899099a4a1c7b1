"""What all of a word's uses show, in lists or not: frequency, dispersion and typical company."""

from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

import polars as pl

from semchange_assets.inference.blocks import VOICE

RELATIONS = ("modifier", "compound", "of")
LONGEST_OF_PHRASE = 4
FEWEST_TOGETHER = 2
_AS_TEXT: Any = {pl.Categorical: pl.String}


class Sketch(NamedTuple):
    uses: pl.DataFrame  # doc_id, bin, position, form, pos, passage, char_start, char_end
    by_bin: pl.DataFrame  # bin, uses, per_million, texts, authors, dispersion
    company: pl.DataFrame  # bin, relation, shown, together, log_dice
    lemmas: list[str]  # of the tokens that are spelt like the word, commonest first


def sketch_word(word: str, frames: Iterable[pl.DataFrame], texts: pl.DataFrame) -> Sketch:
    """One or more `frames` hold whole tagged sentences. `texts` has `doc_id` and `author`."""
    parts = [[part.cast(_AS_TEXT) for part in _inspect(word, tokens)] for tokens in frames]
    uses, lengths, pairs, counts, spelt = (pl.concat(each) for each in zip(*parts, strict=True))
    by_text = (
        lengths.group_by("doc_id", "bin")
        .sum()
        .join(uses.group_by("doc_id").len("uses"), on="doc_id", how="left")
        .fill_null(0)
        .join(texts.select("doc_id", VOICE), on="doc_id")
    )
    used, words = pl.col("uses"), pl.col("words")
    by_bin = by_text.group_by("bin").agg(
        used.sum(),
        per_million=1e6 * used.sum() / words.sum(),
        texts=(used > 0).sum(),
        authors=pl.col("voice").filter(used > 0).n_unique(),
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
    lemmas = spelt["lemma"].value_counts(sort=True)["lemma"].to_list()
    return Sketch(uses, by_bin.sort("bin"), company, lemmas)


def _inspect(word: str, tokens: pl.DataFrame) -> tuple[pl.DataFrame, ...]:
    *first, head = word.split(" ")
    is_word = pl.col("lemma") == head
    for distance, part in enumerate(reversed(first), start=1):
        is_word &= pl.col("norm").shift(distance) == part
    rows = tokens.select(is_word.arg_true().cast(pl.Int64)).to_series()
    uses = tokens[rows].cast(_AS_TEXT)

    @cache
    def neighbours(distance: int) -> pl.DataFrame:
        there = tokens[(rows + distance).clip(0, len(tokens) - 1)].cast(_AS_TEXT)
        is_same = (there["sentence"] == uses["sentence"]) & (there["position"] == uses["position"] + distance)
        return there.select(
            pl.when(pl.lit(is_same & (there["doc_id"] == uses["doc_id"]))).then(pl.all()).name.keep()
        )

    def at(distance: int, column: str) -> pl.Expr:
        return pl.lit(neighbours(distance)[column])

    before, is_noun = -1 - len(first), pl.col("pos") == "NOUN"
    complement = pl.lit(None, pl.String)
    for distance in range(1 + LONGEST_OF_PHRASE, 1, -1):
        pos = at(distance, "pos")
        is_head = pos.is_in(["NOUN", "PROPN"]) & at(distance + 1, "pos").ne_missing("NOUN")
        goes_on = pos.is_in(["DET", "ADJ", "NUM", "NOUN"]) | (at(distance, "tag") == "PRP$")
        complement = pl.when(is_head).then(at(distance, "lemma")).when(goes_on).then(complement)
    modifies = at(before, "pos") == pl.when(is_noun).then(pl.lit("ADJ")).otherwise(pl.lit("ADV"))
    pairs = [
        uses.select("bin", relation=pl.lit(relation), lemma=pl.when(holds).then(other))
        .drop_nulls()
        .with_columns(shown=pl.concat_str(pl.lit(left), "lemma", pl.lit(right)))
        for relation, holds, other, left, right in (
            ("modifier", modifies, at(before, "lemma"), "", ""),
            ("compound", is_noun & (at(before, "pos") == "NOUN"), at(before, "lemma"), "", f" {word}"),
            ("compound", is_noun & (at(1, "pos") == "NOUN"), at(1, "lemma"), f"{word} ", ""),
            ("of", at(1, "norm") == "of", complement, "", ""),
        )
    ]
    return (
        uses.select("doc_id", "bin", "position", "form", "pos", "passage", "char_start", "char_end"),
        tokens.group_by("doc_id", "bin").agg(words=(pl.col("pos") != "PUNCT").sum()),
        pl.concat(pairs),
        tokens.group_by("bin", "lemma").len(),
        tokens.filter((pl.col("norm") == word) | (pl.col("form") == word)).select("lemma"),
    )
