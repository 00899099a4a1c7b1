"""Choosing usages, and writing them in modern spelling, which the model would otherwise take for sense."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from semchange_assets.inference.lots import lots, mixed_lots
from semchange_assets.search.index import NO_TOKEN, Index
from semchange_assets.search.matching import find_matches
from semchange_assets.search.query import Value, Word, escaped
from semchange_assets.tagging.names import is_name

REACH, COMPANY_REACH = 30, 6  # tokens on each side


def find_uses(index: Index, words: Sequence[str]) -> pl.DataFrame:
    """Each use's `word`, `row` and place. A word is a lemma, or a lemma and a class: `train/VERB`."""
    wanted = pl.DataFrame(
        [(word, *word.partition("/")[::2]) for word in words], ["word", "lemma", "class"], orient="row"
    )
    rows = find_matches(index, [Word(Value("lemma", "|".join(map(escaped, wanted["lemma"]))))]).start
    tokens = index.locate(rows).hstack(index.lexicon.frame(index.types_at(rows), ["form", "lemma", "pos"]))
    return (
        tokens.with_columns(row=rows)
        .join(wanted, on="lemma")
        .filter(
            pl.when(pl.col("class") == "PROPN").then(True).otherwise(~is_name("doc_id", "word")),
            (pl.col("class") == "") | (pl.col("class") == pl.col("pos")),
        )
    )


def spread_over_authors(
    uses: pl.DataFrame, most: int, seed: int, by: Sequence[str] = ("word", "bin")
) -> pl.DataFrame:
    """For each group, one use from each `author_id`, then a second, and so on."""
    texts = (
        uses.select("doc_id", "author_id")
        .unique()
        .with_columns(lot=lots(seed, "doc_id"), first=lots(seed, "author_id"))
    )
    return (
        uses.join(texts, on=["doc_id", "author_id"])
        .with_columns(lot=mixed_lots(pl.col("lot"), pl.col("position")))
        .sort("lot", "position")
        .with_columns(turn=pl.int_range(pl.len()).over(*by, "author_id"))
        # Within a turn by another lot, since a prolific author's first lot is always a low one.
        .sort("turn", "first", maintain_order=True)
        .filter(pl.int_range(pl.len()).over(by) < most)
        .drop("lot", "first", "turn")
        .sort(*by, "doc_id", "position")
    )


def write_usages(index: Index, uses: pl.DataFrame, keeps_capitals: bool = False) -> pl.DataFrame:
    """Of uses with `word`, `bin`, `pos`, `row` and their place, in the same order.

    Each is written within its passage, from the row `first` to `last` if it has those, or else to `REACH`.
    English nouns lose their capitals, which were the habit of one century.
    """
    row, size = pl.col("row"), int(index.texts["tokens"].sum())
    first, last = (pl.col("first"), pl.col("last")) if "first" in uses else (row - REACH, row + REACH)
    near = (
        uses.with_row_index("use")
        .select(
            "use",
            "doc_id",
            "passage",
            centre=row,
            row=pl.int_ranges(first.clip(0), last.clip(0, size - 1) + 1),
        )
        .explode("row")
    )
    tokens = _spelt_out(index, near["row"].unique().sort().to_numpy(), keeps_capitals)
    word, distance = pl.col("written"), row - pl.col("centre")
    is_company = distance.abs().is_between(1, COMPANY_REACH) & pl.col("pos").is_in(["NOUN", "VERB", "ADJ"])
    written = (
        near.join(tokens, on=["row", "doc_id", "passage"], maintain_order="left")
        .with_columns(
            space=pl.when(pl.col("is_apart") & ~pl.col("use").is_first_distinct())
            .then(pl.lit(" "))
            .otherwise(pl.lit(""))
        )
        .select(
            "use",
            before=pl.when(distance < 0).then(pl.col("space") + word).when(distance == 0).then("space"),
            target=pl.when(distance == 0).then(word),
            after=pl.when(distance > 0).then(pl.col("space") + word),
            company=pl.when(is_company).then("lemma"),
        )
        .group_by("use", maintain_order=True)
        .agg(pl.all())
        .select(
            pl.col("before", "target", "after").list.join(""),
            pl.col("company").list.drop_nulls().list.unique().list.sort(),
        )
    )
    return uses.select("word", "doc_id", "bin", "pos", "position").hstack(written)


def _spelt_out(index: Index, rows: np.ndarray, keeps_capitals: bool) -> pl.DataFrame:
    """The tokens at sorted rows, each as it is `written`, and whether it `is_apart` from the one before."""
    norm, pos = pl.col("norm"), pl.col("pos")
    opens = pl.Series(index.beside(rows, -1, 1)[:, 0] == NO_TOKEN)
    needs_capital = (
        pl.lit(opens | keeps_capitals) | (pos == "PROPN") | (norm == "i") | (pl.col("char_start") == 0)
    )
    capitalised = norm.str.head(1).str.to_uppercase() + norm.str.slice(1)
    # A fused form, such as 'tis, is two words in modern spelling.
    is_fused = norm.str.contains(r"^\p{L}+$") & (pos.shift() != "PUNCT")
    return (
        index.locate(rows)
        .hstack(index.lexicon.frame(index.types_at(rows)))
        .select(
            "doc_id",
            "passage",
            "lemma",
            "pos",
            row=rows,
            written=pl.when(needs_capital & pl.col("form").str.contains(r"^\p{Lu}"))
            .then(capitalised)
            .otherwise(norm),
            is_apart=(pl.col("char_start") > pl.col("char_end").shift()) | is_fused,
        )
    )
