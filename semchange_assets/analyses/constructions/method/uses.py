"""The uses of a construction's own word, such as *going* in *going to*, as the encoder reads them."""

from collections.abc import Collection, Mapping

import numpy as np
import polars as pl

from semchange_assets.inference.blocks import FEWEST_BLOCKS
from semchange_assets.search.index import Index
from semchange_assets.search.matching import Matches
from semchange_assets.search.usages import spread_over_authors, write_usages
from semchange_assets.vectors.encoder import Encoder

# Over all bins. A frame needs fewer, since only the frames' median and spread are wanted.
USES_OF_A_STUDY, USES_OF_A_FRAME = 320, 96
REACH = 8  # words on each side; the encoder's time grows with them


def own_word_rows(index: Index, matches: Matches, words: Collection[str]) -> pl.DataFrame:
    """`doc_id` and `position` of each match that has one of the words, and the `row` of its last."""
    lengths = matches.end - matches.start
    types = np.column_stack(
        [index.types_at(matches.start), index.beside(matches.start, 1, int(lengths.max(initial=1)) - 1)]
    )
    rows = matches.start[:, None] + np.arange(types.shape[1])
    is_own = index.lexicon.has("norm", words)[types] & (rows < matches.end[:, None])
    last = np.where(is_own & (rows != matches.marked[:, None]), rows, -1).max(axis=1)
    return index.locate(matches.start).select("doc_id", "position", row=last).filter(pl.col("row") >= 0)


def read_uses(
    indexes: Mapping[str, Index], hits: pl.DataFrame, encoder: Encoder, most: int, seed: int
) -> pl.DataFrame:
    """About `most` of the hits, spread over bins and authors, with the `word` at `row` and its `vector`.

    The hits need `bin`, `doc_id`, `author_id`, `position` and `row`, and there must be some.
    """
    in_a_bin = max(FEWEST_BLOCKS, most // hits["bin"].n_unique())
    sample = spread_over_authors(hits, in_a_bin, seed, by=["bin"]).sort("bin", "row")
    parts = []
    for (bin,), own in sample.group_by("bin", maintain_order=True):
        index, rows = indexes[str(bin)], own["row"].to_numpy()
        tokens = index.lexicon.frame(index.types_at(rows), ["norm", "pos"]).rename({"norm": "word"})
        parts.append(write_usages(index, index.locate(rows).hstack(tokens).hstack(own.select("bin", "row"))))
    usages = pl.concat(parts).with_columns(
        pl.col("before").str.extract(rf"(?:\S+\s+){{0,{REACH}}}\S*$", 0),
        pl.col("after").str.extract(rf"^\S*(?:\s+\S+){{0,{REACH}}}", 0),
    )
    return sample.with_columns(usages["word"], vector=pl.Series(encoder.embed(usages)).arr.to_list())
