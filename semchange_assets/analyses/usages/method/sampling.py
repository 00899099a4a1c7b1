"""Choosing usages, and writing them in modern spelling, which the model would otherwise take for sense."""

from collections.abc import Sequence

import polars as pl

from semchange_assets.inference.lots import lots
from semchange_assets.tagging.names import is_name

REACH, COMPANY_REACH = 30, 6  # tokens on each side
_SCHEMA = dict.fromkeys(["word", "doc_id", "bin", "before", "target", "after"], pl.String()) | {
    "position": pl.Int32(),
    "company": pl.List(pl.String),
}


def _in_turn(rows: pl.DataFrame, taking_turns: str, most: int, seed: int) -> pl.DataFrame:
    """For each word and bin, one use from each text or author, then a second, and so on."""
    return (
        rows.with_columns(lot=lots(seed, "doc_id", "position"))
        .sort("lot", "doc_id", "position")
        .with_columns(turn=pl.int_range(pl.len()).over("word", "bin", taking_turns))
        # Within a turn by another lot, since a prolific author's first lot is always a low one.
        .sort("turn", lots(seed, taking_turns), maintain_order=True)
        .filter(pl.int_range(pl.len()).over("word", "bin") < most)
        .sort("word", "bin", "doc_id", "position")
    )


def spread_over_authors(candidates: pl.DataFrame, most: int, seed: int) -> pl.DataFrame:
    """Of candidates with `voice`, the author or the anonymous text."""
    return _in_turn(candidates, "voice", most, seed)


def find_usages(
    tokens: pl.DataFrame, words: Sequence[str], most: int, seed: int, keeps_capitals: bool = False
) -> pl.DataFrame:
    """Up to so many of each word in these texts. A word is a lemma, or a lemma and a class: `train/VERB`."""
    wanted = pl.DataFrame(
        [(word, *word.partition("/")[::2]) for word in words], ["word", "lemma", "class"], orient="row"
    )
    uses = (
        tokens.with_row_index("row")
        .join(wanted, on="lemma")
        .filter(
            pl.when(pl.col("class") == "PROPN").then(True).otherwise(~is_name("doc_id", "word")),
            (pl.col("class") == "") | (pl.col("class") == pl.col("pos")),
        )
    )
    chosen, usages = _in_turn(uses, "doc_id", most, seed), []
    for use in chosen.iter_rows(named=True):
        near = tokens[max(0, use["row"] - REACH) : use["row"] + REACH + 1].to_dicts()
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
