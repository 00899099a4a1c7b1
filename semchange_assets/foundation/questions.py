"""What a researcher asks of the tokens themselves: a concordance, and a word's profile."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl

from semchange_assets.engine.lineage import Lineage
from semchange_assets.engine.table import Scan
from semchange_assets.foundation.quoting import quote
from semchange_assets.foundation.tables.corpus import CleanedCorpus, Documents, TaggedTokens
from semchange_assets.foundation.token_batches import token_batches
from semchange_assets.project.errors import SettingsError
from semchange_assets.search.matching import UNMARKED, find_matches
from semchange_assets.search.query import Pattern
from semchange_assets.search.sketch import Sketch, sketch_word


class WordProfile(NamedTuple):
    word: str
    sketch: Sketch
    texts: pl.DataFrame  # the studied rows of `documents`
    scan: Scan
    everything: bool = False  # whether long lists are wanted whole


def concordance(lineage: Lineage, pattern: Pattern, bins: Sequence[str] = ()) -> pl.DataFrame:
    lineage.graph.require_bins(bins)
    files = lineage.published(Documents, CleanedCorpus, TaggedTokens, bins=bins)
    found = [pl.DataFrame(schema=_PLACES)]
    for tokens in (batch for path in files.paths[TaggedTokens] for batch in token_batches(path)):
        if matches := find_matches(tokens, [pattern]):
            first, end, marked, _ = map(list, zip(*matches, strict=True))
            lemmas = tokens["lemma"].gather(pl.Series(marked).replace(UNMARKED, None))
            ends = tokens["char_end"].gather([row - 1 for row in end])
            found.append(tokens[first].with_columns(ends, collocate=lemmas).select(list(_PLACES)))
    texts = files(Documents).filter("studied").select("doc_id", "year").collect()
    hits = quote(files, pl.concat(found).join(texts, on="doc_id"), REACH).sort("year", "doc_id", "position")
    return hits.select(
        "year", "author", "title", "doc_id", "left_context", "match", "right_context", "collocate"
    )


REACH = 150
_PLACES = {
    "doc_id": pl.String,
    "passage": pl.Int32,
    "position": pl.Int32,
    "char_start": pl.Int32,
    "char_end": pl.Int32,
    "collocate": pl.String,
}


def word_profile(lineage: Lineage, word: str) -> WordProfile:
    files = lineage.published(Documents, CleanedCorpus, TaggedTokens)
    if not files.paths[TaggedTokens]:
        raise SettingsError("This project has no tagged text. Add a corpus to semchange.toml.")
    texts = files(Documents).filter(status="kept", studied=True).collect()
    frames = (each for path in files.paths[TaggedTokens] for each in _read_tokens(path, texts["doc_id"]))
    word = " ".join(word.lower().split())
    return WordProfile(word, sketch_word(word, frames, texts), texts, files)


def _read_tokens(path: Path, texts: pl.Series) -> Iterator[pl.DataFrame]:
    """With text as categories, which is how the file holds it and several times faster than strings."""
    for tokens in token_batches(path, as_categories=["doc_id", "bin", "form", "norm", "lemma", "pos", "tag"]):
        others = set(tokens["doc_id"].unique()).difference(texts)
        yield tokens.filter(~pl.col("doc_id").is_in(others)) if others else tokens
