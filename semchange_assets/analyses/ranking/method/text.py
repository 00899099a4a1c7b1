"""Tagged texts as numbers. Every token keeps its place, so that a use can be quoted."""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import polars as pl

from semchange_assets.project.word_classes import LEAST_IN_A_CLASS, UNIVERSAL_POS
from semchange_assets.tagging.names import is_name
from semchange_assets.vectors.text import NUMBER, SENTENCE_END, prepare_word

NAME, PAUSE, RARE = "<NAME>", "<PAUSE>", "<RARE>"
_KINDS = [*sorted(UNIVERSAL_POS), NAME]
FEWEST_USES, MOST_WORDS = 5, 50_000

LEMMA = pl.col("word").str.replace(r"/[A-Z]+$", "")  # a word is a lemma with its class, as in train/NOUN


def number_tokens(tokens: pl.DataFrame, first: int = 0) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The words with their counts, and each text as bytes that index those rows, from `first`."""
    lemmas = tokens["lemma"].rechunk().to_arrow().dictionary_encode()
    tokens = tokens.with_columns(code=lemmas.indices.to_numpy(), text=pl.col("doc_id").rle_id())
    pos = pl.col("pos").replace("AUX", "VERB")
    kinds = pl.when((pos != "PUNCT") & is_name("text", "code")).then(pl.lit(NAME)).otherwise(pos)
    keys = (
        tokens.select(pl.col("code") * len(_KINDS) + kinds.cast(pl.Enum(_KINDS)).to_physical())
        .to_series()
        .to_numpy()
    )
    uses = np.bincount(keys)
    numbers, used = (np.cumsum(uses > 0) - 1 + first).astype("<i4")[keys], np.flatnonzero(uses)
    texts, sentences, start = [], tokens["sentence"].to_numpy(), 0
    for length, doc_id in tokens["doc_id"].rle().struct.unnest().iter_rows():
        own = slice(start, start + length)
        ends = np.append(np.flatnonzero(np.diff(sentences[own])) + 1, length)
        texts.append((doc_id, np.insert(numbers[own], ends, SENTENCE_END).tobytes()))
        start += length
    own_kinds = [_KINDS[kind] for kind in used % len(_KINDS)]
    words = [*map(_word, lemmas.dictionary.take(used // len(_KINDS)).to_pylist(), own_kinds)]
    return (
        pl.DataFrame({"word": words, "name": np.array(own_kinds) == NAME, "uses": uses[used]}),
        pl.DataFrame(texts, schema={"doc_id": pl.String, "numbers": pl.Binary}, orient="row"),
    )


@lru_cache(1 << 17)
def _word(lemma: str, kind: str) -> str:
    """With accents as people type them. A corpus's own lemmas may have parts, as in `plane_nn`."""
    parts = [prepare_word(part) or "" for part in lemma.split("_")]
    if kind == "PUNCT" or not all(parts) or parts == [NUMBER]:
        return PAUSE if kind == "PUNCT" else NUMBER if all(parts) else RARE
    return f"{unicodedata.normalize('NFC', '_'.join(parts))}/{'NOUN' if kind == NAME else kind}"


def choose_vocabulary(lemmas: pl.LazyFrame) -> pl.DataFrame:
    """`word`, `uses` and `as_name`, commonest first. Names are one word, and so are all rare words."""
    uses = pl.col("uses").cast(pl.Int64)
    counted = (
        lemmas.group_by("word")
        .agg(uses=uses.filter(~pl.col("name")).sum(), as_name=uses.filter("name").sum())
        .sort("uses", "word", descending=[True, False])
        .collect(engine="streaming")
    )
    is_minor = (uses < LEAST_IN_A_CLASS * uses.sum().over(LEMMA)) | (uses < FEWEST_USES)
    counted = (
        counted.with_columns(word=pl.when(is_minor).then(pl.first("word").over(LEMMA)).otherwise("word"))
        .group_by("word")
        .sum()
        .sort("uses", "word", descending=[True, False])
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
        for place in range(start, start + length, size):
            yield place, self.read(place, min(size, start + length - place))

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
    commonest = places.select(lemma=LEMMA, usual="id").unique("lemma", keep="first")
    with path.open("wb") as file:
        for lemmas, texts in parts:
            named = lemmas.select(word=pl.when("name").then(pl.lit(NAME)).otherwise("word"))
            found = named.with_columns(lemma=LEMMA).join(places, on="word", how="left", maintain_order="left")
            found = found.join(commonest, on="lemma", how="left", maintain_order="left")
            ids = found.select(pl.coalesce("id", "usual", rare)).to_series()
            lookup = np.append(ids.to_numpy(), SENTENCE_END).astype(np.int32)
            for doc_id, numbers in texts.select("doc_id", "numbers").iter_rows():
                length = file.write(lookup[np.frombuffer(numbers, "<i4")].tobytes()) // 4
                spans.append((doc_id, start, length))
                start += length
    schema = {"doc_id": pl.String, "start": pl.Int64, "length": pl.Int64}
    parted = pl.DataFrame(spans, schema=schema, orient="row").group_by("doc_id", maintain_order=True)
    return Texts(path, parted.agg(pl.min("start"), pl.sum("length")))
