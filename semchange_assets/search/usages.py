"""Choosing usages, and writing them in modern spelling, which the model would otherwise take for sense."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from semchange_assets.inference.lots import lots
from semchange_assets.search.index import NO_TOKEN, Index
from semchange_assets.search.matching import find_matches
from semchange_assets.search.query import Value, Word, escaped
from semchange_assets.tagging.names import is_name

_MIXER = 0x9E3779B97F4A7C15
REACH, COMPANY_REACH = 30, 6  # tokens on each side
_SCHEMA = dict.fromkeys(["word", "doc_id", "bin", "pos", "before", "target", "after"], pl.String()) | {
    "position": pl.Int32(),
    "company": pl.List(pl.String),
}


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
    # A lot for each of a common word's million uses would be slow, so it is mixed from the text's.
    texts = (
        uses.select("doc_id", "author_id")
        .unique()
        .with_columns(lot=lots(seed, "doc_id"), first=lots(seed, "author_id"))
    )
    mixed = (pl.col("lot") + pl.col("position").cast(pl.UInt64)) * pl.lit(_MIXER, pl.UInt64)
    return (
        uses.join(texts, on=["doc_id", "author_id"])
        .with_columns(lot=mixed.xor(mixed // 2**32) * pl.lit(_MIXER, pl.UInt64))
        .sort("lot", "position")
        .with_columns(turn=pl.int_range(pl.len()).over(*by, "author_id"))
        # Within a turn by another lot, since a prolific author's first lot is always a low one.
        .sort("turn", "first", maintain_order=True)
        .filter(pl.int_range(pl.len()).over(by) < most)
        .drop("lot", "first", "turn")
        .sort(*by, "doc_id", "position")
    )


def write_usages(index: Index, uses: pl.DataFrame, keeps_capitals: bool = False) -> pl.DataFrame:
    """Of uses with `word`, `bin`, `row` and their place, in the same order."""
    size = int(index.texts["tokens"].sum())
    rows = np.unique((uses["row"].to_numpy()[:, None] + np.arange(-REACH, REACH + 1)).clip(0, size - 1))
    opens = pl.Series(index.beside(rows, -1, 1)[:, 0] == NO_TOKEN)
    tokens = (
        index.locate(rows)
        .hstack(index.lexicon.frame(index.types_at(rows)))
        .with_columns(sentence=opens.cum_sum())
    )
    usages = []
    for use, at in zip(uses.iter_rows(named=True), np.searchsorted(rows, uses["row"]).tolist(), strict=True):
        near = tokens[max(0, at - REACH) : at + REACH + 1].to_dicts()
        near = [each for each in near if (each["doc_id"], each["passage"]) == (use["doc_id"], use["passage"])]
        usages.append(use | _write_out(near, use["position"], keeps_capitals))
    return pl.DataFrame([{name: usage[name] for name in _SCHEMA} for usage in usages], schema=_SCHEMA)


def _write_out(tokens: list[dict], position: int, keeps_capitals: bool) -> dict[str, object]:
    """English nouns lose their capitals, which were the habit of one century."""
    parts, company = {"before": "", "target": "", "after": ""}, set()
    for last, token in zip([tokens[0], *tokens], tokens, strict=False):
        word, distance = token["norm"], token["position"] - position
        opens = token["sentence"] != last["sentence"] or token["char_start"] == 0
        if token["form"][0].isupper() and (keeps_capitals or opens or token["pos"] == "PROPN" or word == "i"):
            word = word[0].upper() + word[1:]
        # A fused form, such as 'tis, is two words in modern spelling.
        is_apart = token["char_start"] > last["char_end"] or (
            token is not last and word.isalpha() and last["pos"] != "PUNCT"
        )
        parts["before" if distance <= 0 else "after"] += " " * is_apart
        parts["before" if distance < 0 else "after" if distance else "target"] += word
        if 0 < abs(distance) <= COMPANY_REACH and token["pos"] in ("NOUN", "VERB", "ADJ"):
            company.add(token["lemma"])
    return {**parts, "company": sorted(company)}
