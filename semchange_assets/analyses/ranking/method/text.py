"""Tagged texts as numbers. Every token keeps its place, so that a use can be quoted."""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import polars as pl

from semchange_assets.tagging.names import is_name
from semchange_assets.vectors.text import SENTENCE_END, prepare_word

NAME, PAUSE, RARE = "<NAME>", "<PAUSE>", "<RARE>"
_WORD, _NAME, _PAUSE, _KINDS = range(4)
FEWEST_USES, MOST_WORDS = 5, 40_000


def number_tokens(tokens: pl.DataFrame, first: int = 0) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The words with their counts, and each text as bytes that index those rows, from `first`."""
    lemmas = tokens["lemma"].rechunk().to_arrow().dictionary_encode()
    tokens = tokens.with_columns(code=lemmas.indices.to_numpy(), text=pl.col("doc_id").rle_id())
    kinds = pl.when(pl.col("pos") == "PUNCT").then(_PAUSE).when(is_name("text", "code")).then(_NAME)
    keys = tokens.select(pl.col("code") * _KINDS + kinds.otherwise(_WORD)).to_series().to_numpy()
    uses = np.bincount(keys)
    numbers, used = (np.cumsum(uses > 0) - 1 + first).astype("<i4")[keys], np.flatnonzero(uses)
    texts, sentences, start = [], tokens["sentence"].to_numpy(), 0
    for length, doc_id in tokens["doc_id"].rle().struct.unnest().iter_rows():
        own = slice(start, start + length)
        ends = np.append(np.flatnonzero(np.diff(sentences[own])) + 1, length)
        texts.append((doc_id, np.insert(numbers[own], ends, SENTENCE_END).tobytes()))
        start += length
    words = [
        PAUSE if kind == _PAUSE else _prepared(lemma)
        for lemma, kind in zip(lemmas.dictionary.take(used // _KINDS).to_pylist(), used % _KINDS, strict=True)
    ]
    return (
        pl.DataFrame({"word": words, "name": used % _KINDS == _NAME, "uses": uses[used]}),
        pl.DataFrame(texts, schema={"doc_id": pl.String, "numbers": pl.Binary}, orient="row"),
    )


@lru_cache(1 << 17)
def _prepared(lemma: str) -> str:
    """With accents as people type them. A corpus's own lemmas may have parts, as in `plane_nn`."""
    parts = [prepare_word(part) or "" for part in lemma.split("_")]
    return unicodedata.normalize("NFC", "_".join(parts)) if all(parts) else RARE


def choose_vocabulary(lemmas: pl.LazyFrame) -> pl.DataFrame:
    """`word`, `uses` and `as_name`, commonest first. Names are one word, and so are all rare words."""
    uses = pl.col("uses").cast(pl.Int64)
    counted = (
        lemmas.group_by("word")
        .agg(uses=uses.filter(~pl.col("name")).sum(), as_name=uses.filter("name").sum())
        .sort("uses", "word", descending=[True, False])
        .collect(engine="streaming")
    )
    kept = counted.filter(uses >= FEWEST_USES, pl.col("word") != RARE).head(MOST_WORDS)
    others = [
        (NAME, counted["as_name"].sum(), 0),
        (RARE, int(counted["uses"].sum()) - int(kept["uses"].sum()), 0),
    ]
    together = pl.concat([kept, pl.DataFrame(others, schema=kept.schema, orient="row")])
    return together.sort("uses", "word", descending=[True, False])


@dataclass(frozen=True)
class Texts:
    """A file of 32-bit word ids, and `spans`: each text's `doc_id`, `start` and `length` in it."""

    path: Path
    spans: pl.DataFrame

    def read(self, start: int, length: int) -> np.ndarray:
        return np.fromfile(self.path, dtype=np.int32, count=length, offset=4 * start)

    def pieces(self, start: int, length: int, size: int = 1 << 22) -> Iterator[tuple[int, np.ndarray]]:
        for offset in range(0, length, size):
            yield offset, self.read(start + offset, min(size, length - offset))

    def locate(self, places: np.ndarray) -> pl.DataFrame:
        """The `doc_id` and `position` of the token at each place in the file."""
        texts = np.searchsorted(self.spans["start"].to_numpy(), places, "right") - 1
        positions = np.zeros(len(places), np.int64)
        for text in np.unique(texts).tolist():
            start, length = self.spans.select("start", "length").row(text)
            ends = np.flatnonzero(self.read(start, length) == SENTENCE_END)
            offsets = places[texts == text] - start
            positions[texts == text] = offsets - np.searchsorted(ends, offsets)
        return pl.DataFrame({"doc_id": self.spans["doc_id"].gather(texts), "position": positions})


def write_texts(parts: Iterable[tuple[pl.DataFrame, pl.DataFrame]], words: list[str], path: Path) -> Texts:
    """Joins the results of `number_tokens`, with each word numbered by its place in `words`."""
    spans, start, rare = [], 0, words.index(RARE)
    places = pl.DataFrame({"word": words}).with_row_index("id")
    with path.open("wb") as file:
        for lemmas, texts in parts:
            named = lemmas.select(word=pl.when("name").then(pl.lit(NAME)).otherwise("word"))
            ids = named.join(places, on="word", how="left", maintain_order="left")["id"].fill_null(rare)
            lookup = np.append(ids.to_numpy(), SENTENCE_END).astype(np.int32)
            for doc_id, numbers in texts.select("doc_id", "numbers").iter_rows():
                length = file.write(lookup[np.frombuffer(numbers, "<i4")].tobytes()) // 4
                spans.append((doc_id, start, length))
                start += length
    schema = {"doc_id": pl.String, "start": pl.Int64, "length": pl.Int64}
    parted = pl.DataFrame(spans, schema=schema, orient="row").group_by("doc_id", maintain_order=True)
    return Texts(path, parted.agg(pl.min("start"), pl.sum("length")))
