"""A corpus made ready for ranking, and the runs over it with other dates."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from semchange_assets.analyses.ranking.method.contexts import SIZE, Contexts
from semchange_assets.analyses.ranking.method.foreign import is_foreign
from semchange_assets.analyses.ranking.method.movement import Movement, Space
from semchange_assets.analyses.ranking.method.profiles import Material, gather_profiles
from semchange_assets.analyses.ranking.method.text import Texts
from semchange_assets.inference.authors import AUTHOR_ID
from semchange_assets.inference.blocks import Blocks, group_bins, make_blocks

MOST_RANKED, FEWEST_RANKED = 25_000, 20
STRETCHES = 20  # of each text, where there are too few authors to shuffle
BYTES_IN_A_TASK, MOST_DATINGS_IN_A_TASK = 800 << 20, 7
_PLAIN_WORD = r"^\p{L}\p{M}*[\p{L}'-][\p{L}\p{M}'_-]*/[A-Z]+$"


class Dating(NamedTuple):
    within_genre: bool
    shuffle: int  # 0 for the true dates


@dataclass(frozen=True)
class PreparedCorpus:
    texts: Texts
    material: Material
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
        material = Material(Texts(texts.path, spans), contexts, chosen["id"].to_numpy(), counts, len(periods))
        names = plain.filter(uses <= as_name).select("word", "uses")
        foreign = plain.filter(uses > as_name, is_foreign=True).select("word", "uses")
        words = chosen["word"].to_list()
        return cls(texts, material, words, names, foreign, blocks, periods, is_testable, seed)

    def lacking(self) -> str | None:
        if len(self.periods) < 2:
            return "all studied texts lie in one bin"
        if len(self.words) < FEWEST_RANKED:
            return f"fewer than {FEWEST_RANKED} words have `min_uses` uses"
        return None

    @property
    def has_genres(self) -> bool:
        return self.is_testable and self.blocks["genre"].n_unique() > 1

    def tasks(self, shuffles: int) -> Sequence[tuple[list[Dating], Callable[[], list[Movement]]]]:
        """The runs that `rank` needs, in groups that share a reading of the corpus. Each can be sent away."""
        fitting = BYTES_IN_A_TASK // (4 * SIZE * len(self.words) * len(self.periods))
        size, tasks = min(MOST_DATINGS_IN_A_TASK, max(1, fitting)), []
        can_hold_genre = self.has_genres and not Blocks.of(self.blocks, within_genre=True).lacking()
        for within_genre in (True, False) if can_hold_genre else (False,):
            datings = [Dating(within_genre, number) for number in range(not within_genre, shuffles + 1)]
            genres = self.blocks["genre"].rank("dense").to_numpy().astype(int) - 1 if within_genre else None
            for group in (datings[start : start + size] for start in range(0, len(datings), size)):
                periods = list(map(self.periods_under, group))
                tasks.append((group, partial(_move, self.material, periods, genres)))
        return tasks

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


def _move(material: Material, datings: Sequence[np.ndarray], genres: np.ndarray | None) -> list[Movement]:
    with threadpool_limits(1):  # so that the number of cores changes no digit
        profiles = gather_profiles(material, datings, genres)
        return [Space.of(profiles.pop(0)).movement() for _ in datings]
