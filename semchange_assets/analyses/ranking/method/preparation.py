"""A corpus made ready for ranking, and the runs over it with other dates."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from math import prod
from typing import NamedTuple

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from semchange_assets.analyses.ranking.method.contexts import Contexts
from semchange_assets.analyses.ranking.method.foreign import is_foreign
from semchange_assets.analyses.ranking.method.movement import Space
from semchange_assets.analyses.ranking.method.profiles import gather_profiles
from semchange_assets.analyses.ranking.method.text import LEMMA, Texts
from semchange_assets.analyses.ranking.method.views import Company, Meanings, View
from semchange_assets.inference.authors import AUTHOR_ID
from semchange_assets.inference.blocks import Blocks, group_bins, make_blocks

MOST_RANKED, FEWEST_RANKED = 25_000, 20
STRETCHES = 20  # of each text, where there are too few authors to shuffle
BYTES_IN_A_TASK, MOST_DATINGS_IN_A_TASK = 1300 << 20, 11
_PLAIN_WORD = r"^\p{L}\p{M}*[\p{L}'-][\p{L}\p{M}'_-]*/[A-Z]+$"


class Dating(NamedTuple):
    within_genre: bool
    shuffle: int  # 0 for the true dates


@dataclass(frozen=True)
class PreparedCorpus:
    texts: Texts
    company: Company
    meanings: Meanings | None  # if enough of the words are in `use_vectors`
    vocabulary: pl.Series
    words: list[str]  # those to rank
    names: pl.DataFrame  # frequent enough, but mostly names
    foreign: pl.DataFrame
    blocks: pl.DataFrame
    periods: pl.DataFrame  # `bin`, the first of each, and `years`
    is_testable: bool
    seed: int

    @classmethod
    def of(
        cls,
        texts: Texts,
        documents: pl.DataFrame,
        vocabulary: pl.DataFrame,
        use_vectors: pl.LazyFrame,
        min_uses: int,
        seed: int,
        is_english: bool = True,
    ) -> "PreparedCorpus":
        """`documents` has `doc_id`, `bin`, `year`, `author` and `genre`; `vocabulary` has its vectors."""
        dated, periods = group_bins(texts.spans.join(documents, on="doc_id", maintain_order="left"))
        spans, blocks = make_blocks(dated.with_columns(AUTHOR_ID), "length")
        if not (is_testable := not Blocks.of(blocks).lacking()):
            spans, blocks = make_blocks(_stretches(dated), "length")
        uses, as_name = pl.col("uses"), pl.col("as_name")
        counts = vocabulary["uses"].to_numpy()
        vectors = vocabulary["vector"].explode().to_numpy().reshape(len(vocabulary), -1)
        plain = (
            vocabulary.with_row_index("id")
            .with_columns(is_foreign=is_foreign(vocabulary, vectors) & is_english)
            .filter(pl.col("word").str.contains(_PLAIN_WORD), uses >= min_uses)
        )
        chosen = plain.filter(uses > as_name, is_foreign=False).head(MOST_RANKED)
        with threadpool_limits(1):
            contexts = Contexts.of(vectors, counts)
        company = Company(Texts(texts.path, spans), contexts, chosen["id"].to_numpy(), counts)
        meanings = _meanings(use_vectors, chosen["word"], spans)
        names = plain.filter(uses <= as_name).select("word", "uses")
        foreign = plain.filter(uses > as_name, is_foreign=True).select("word", "uses")
        words = chosen["word"].to_list()
        return cls(
            texts,
            company,
            meanings,
            vocabulary["word"],
            words,
            names,
            foreign,
            blocks,
            periods,
            is_testable,
            seed,
        )

    def lacking(self) -> str | None:
        if len(self.periods) < 2:
            return "all studied texts lie in one bin"
        if len(self.words) < FEWEST_RANKED:
            return f"fewer than {FEWEST_RANKED} words have `min_uses` uses"
        return None

    @property
    def has_genres(self) -> bool:
        return self.is_testable and self.blocks["genre"].n_unique() > 1

    def tasks(self, shuffles: int) -> Sequence[tuple[list[Dating], Callable[[], np.ndarray]]]:
        """The runs that `rank` needs, in groups that share a reading of the corpus. Each can be sent away."""
        fitting = BYTES_IN_A_TASK // (4 * prod(self.company.shape) * len(self.periods))
        size = min(MOST_DATINGS_IN_A_TASK, max(1, fitting))
        datings = [Dating(False, number) for number in range(shuffles + 1)]
        if self.has_genres and not Blocks.of(self.blocks, within_genre=True).lacking():
            datings += [Dating(True, number + 1) for number in range(shuffles)]
        return [
            (group, partial(_move, self.company, self.meanings, list(map(self.periods_under, group))))
            for group in (datings[start : start + size] for start in range(0, len(datings), size))
        ]

    def periods_under(self, dating: Dating) -> np.ndarray:
        blocks, rng = Blocks.of(self.blocks, dating.within_genre), np.random.default_rng([self.seed, *dating])
        return blocks.shuffles(1, rng)[0] if dating.shuffle else blocks.labels


def _stretches(texts: pl.DataFrame) -> pl.DataFrame:
    def edge(number: pl.Expr) -> pl.Expr:
        return pl.col("length") * number // STRETCHES

    part = pl.col("part")
    return (
        texts.with_columns(part=pl.lit(list(range(STRETCHES))))
        .explode("part")
        .with_columns(
            start=pl.col("start") + edge(part),
            length=edge(part + 1) - edge(part),
            author_id=pl.format("{} {}", "doc_id", "part"),
        )
    )


def _meanings(use_vectors: pl.LazyFrame, words: pl.Series, spans: pl.DataFrame) -> Meanings | None:
    # Where a text is cut into stretches, a use belongs to the one as far into the text.
    stretches = spans.group_by("doc_id").agg(blocks="block", length=pl.sum("length"))
    place = pl.col("position").cast(pl.Int64) * pl.col("blocks").list.len() // pl.col("length")
    uses = use_vectors.with_columns(
        word=LEMMA.str.to_lowercase().str.normalize() + pl.col("word").str.extract("(/[A-Z]+)$")
    )
    is_read = words.is_in(uses.select(pl.col("word").unique()).collect()["word"].implode())
    if is_read.sum() < FEWEST_RANKED:
        return None
    rows = (
        uses.join(
            words.filter(is_read).to_frame().with_row_index("row").lazy(), on="word", maintain_order="left"
        )
        .join(stretches.lazy(), on="doc_id", maintain_order="left")
        .select("row", "vector", block=pl.col("blocks").list.get(place))
    )
    return Meanings(rows, np.flatnonzero(is_read), len(uses.head(1).collect()["vector"][0]))


def _move(company: Company, meanings: Meanings | None, datings: Sequence[np.ndarray]) -> np.ndarray:
    """By dating and view, the result of `Space.movement`."""

    def move(view: View) -> np.ndarray:
        profiles = gather_profiles(view, datings)
        return np.array([Space.of(profiles.pop(0)).movement() for _ in datings])

    with threadpool_limits(1):  # so that the number of cores changes no digit
        of_company = move(company)
        of_meanings = np.full_like(of_company, np.nan)
        if meanings:
            of_meanings[..., meanings.words] = move(meanings)
    return np.stack([of_company, of_meanings], axis=1)
