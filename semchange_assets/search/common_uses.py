"""A sample of the uses of many words at once, chosen so that one pass of the encoder reads several.

Sentences are cut into tiles, each tile draws one lot, and every word takes the uses with the lowest lots. So
words agree on the tiles that they take. Preferring those with many rare words would favour verse.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl

from semchange_assets.inference.lots import lots, mixed_lots
from semchange_assets.search.index import Index, Part
from semchange_assets.tagging.names import is_name

CONTENT_CLASSES = ("NOUN", "VERB", "ADJ", "ADV")
TILE, REACH = 24, 5  # tokens; the encoder's time follows them, and a longer reach finds hardly more


def commonest_words(counts: pl.DataFrame, count: int) -> pl.Series:
    """Content words, as in `train/NOUN`, from rows with `lemma`, `pos` and `uses`."""
    return (
        counts.filter(
            pl.col("pos").is_in(CONTENT_CLASSES), pl.col("lemma").str.contains(r"^\p{L}[\p{L}\p{M}_-]+$")
        )
        .group_by(word=pl.format("{}/{}", "lemma", "pos"))
        .agg(pl.sum("uses"))
        .sort("uses", "word", descending=[True, False])
        .head(count)["word"]
    )


def choose_uses(
    indexes: dict[str, Index], texts: pl.DataFrame, words: pl.Series, most: int, seed: int
) -> pl.DataFrame:
    """Up to `most` uses of each word, with `bin`, `row`, and the `first` and `last` row to read with it.

    `texts` has `doc_id` and `author_id`.
    """
    texts = texts.with_columns(lot=lots(seed, "doc_id"), author=pl.col("author_id").rank("dense"))
    offered = [
        _lowest(candidates, most).with_columns(bin=pl.lit(bin))
        for bin, index in indexes.items()
        for candidates in _candidates(index, texts, words)
    ]
    row, tile = pl.col("row"), ("bin", "tile")
    return (
        _lowest(pl.concat(offered), most)
        .sort("bin", "row")
        .select(
            "bin",
            "row",
            word=pl.lit(words).gather(pl.col("number")),
            first=pl.max_horizontal(row.min().over(tile) - REACH, "opening"),
            last=pl.min_horizontal(row.max().over(tile) + REACH, "closing"),
        )
    )


def _candidates(index: Index, texts: pl.DataFrame, words: pl.Series) -> Iterator[pl.DataFrame]:
    types = (
        index.lexicon.frame(attributes=["form", "lemma", "pos"])
        .with_columns(word=pl.format("{}/{}", "lemma", "pos"))
        .join(words.to_frame("word").with_row_index("number"), on="word", how="left", maintain_order="left")
        .select("form", "pos", "number", lemma=index.lexicon.codes["lemma"])
    )
    is_wanted = types.select(pl.col("number").is_not_null().any().over("lemma")).to_series().to_numpy()
    own = index.texts.join(texts, on="doc_id", how="left", maintain_order="left").select(
        "start", "lot", "author"
    )
    for part in index.parts:
        tokens = _tiled(part, is_wanted)
        text = index.text_of(tokens["row"].to_numpy())
        lot = mixed_lots(pl.col("lot"), pl.col("tile") - pl.col("start"))
        yield (
            tokens.hstack(types[tokens["type"]])
            .hstack(own[text])
            .filter(~is_name("start", "lemma"))
            .drop_nulls(["number", "author"])
            .select("number", "author", "row", "tile", "opening", "closing", lot=lot)
        )


def _tiled(part: Part, is_wanted: np.ndarray) -> pl.DataFrame:
    """The tokens of wanted types, with the first rows of their tile and sentence, and the sentence's last."""
    tokens = part.arrays["token"]
    types, edges = part.types[tokens >> 1], np.append(np.flatnonzero(tokens & 1), len(tokens))
    rows = np.flatnonzero(is_wanted[types])
    sentence = np.searchsorted(edges, rows, "right")
    opening = edges[sentence - 1]
    places = {
        "row": rows,
        "tile": rows - (rows - opening) % TILE,
        "opening": opening,
        "closing": edges[sentence] - 1,
    }
    return pl.DataFrame({name: own + part.start for name, own in places.items()} | {"type": types[rows]})


def _lowest(uses: pl.DataFrame, most: int) -> pl.DataFrame:
    """One use from each author, then a second, and so on."""
    place = pl.int_range(pl.len())
    return (
        uses.sort("lot", maintain_order=True)
        .sort(place.over("number", "author"), maintain_order=True)
        .filter(place.over("number") < most)
    )
