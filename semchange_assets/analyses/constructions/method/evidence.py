"""A construction's hits, made ready for every measure."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import polars as pl

from semchange_assets.analyses.constructions.method.blocks import (
    CollocateBlocks,
    Vocabulary,
    collocate_blocks,
    use_blocks,
)
from semchange_assets.analyses.constructions.method.measures import MEASURES, measure_named
from semchange_assets.analyses.constructions.method.measures.base import Measure
from semchange_assets.analyses.constructions.method.measures.own import Own, OwnMeasure
from semchange_assets.analyses.constructions.method.rates import Writers


@dataclass(frozen=True)
class Evidence:
    hits: pl.DataFrame  # the sample, as for `collocate_blocks`
    vocabulary: Vocabulary
    writers: Writers | None = None  # a concordance has none
    hit_texts: pl.Series | None = None  # the `doc_id` of every hit, sampled or not
    seed: int = 1
    own_measures: Mapping[str, OwnMeasure] = field(default_factory=dict)
    uses: pl.DataFrame | None = None  # some of the hits, as for `use_blocks`; a concordance has none
    stratum: str | None = None
    _measures: dict[str, Measure[Any]] = field(default_factory=dict, init=False)

    @property
    def names(self) -> list[str]:
        return [*dict.fromkeys([*MEASURES, *self.own_measures])]

    @cached_property
    def blocks(self) -> CollocateBlocks:
        return collocate_blocks(self.hits, self.vocabulary, self.stratum)

    def lacking(self, name: str) -> str | None:
        if self.is_of_rates(name) and not self.writers:
            return "the hits alone do not say how much each author wrote"
        if self.is_of_uses(name) and self.uses is None:
            return "the encoder reads a corpus's modern spelling, which the hits alone do not give"
        if self.is_of_uses(name) and self.rows(name).is_empty():
            return "no sampled hit has a content word that is the construction's own"
        return self.measure(name).lacking()

    def measure(self, name: str) -> Measure[Any]:
        if name not in self._measures:
            self._measures[name] = self._make(name)
        return self._measures[name]

    def is_of_rates(self, name: str) -> bool:
        return name not in self.own_measures and measure_named(name).is_of_rates

    def is_of_uses(self, name: str) -> bool:
        return name not in self.own_measures and measure_named(name).is_of_uses

    def _make(self, name: str, by_genre: bool = True) -> Measure[Any]:
        if name in self.own_measures:
            return Own(self.blocks, self.seed, self.own_measures[name])
        if self.is_of_uses(name):
            return measure_named(name)(use_blocks(self.rows(name), self.stratum), self.seed)
        if not self.is_of_rates(name):
            return measure_named(name)(self.blocks, self.seed)
        assert self.writers and self.hit_texts is not None
        return measure_named(name)(self.writers.rates(self.hit_texts, by_genre), self.seed)

    def for_posteriors(self, name: str) -> Measure[Any]:
        """Those allow for genre themselves."""
        return self._make(name, by_genre=False) if self.is_of_rates(name) else self.measure(name)

    def size(self, name: str) -> dict[str, int]:
        """The `hits` and `blocks` that take part."""
        if self.is_of_rates(name) and self.hit_texts is not None:
            return {"hits": len(self.hit_texts), "blocks": len(self.measure(name).blocks.labels)}
        if self.is_of_uses(name) and self.uses is None:
            return {"hits": 0, "blocks": 0}
        blocks = self.measure(name).blocks if self.is_of_uses(name) else self.blocks
        return {"hits": int(blocks.hits.sum()), "blocks": len(blocks.labels)}

    def rows(self, name: str) -> pl.DataFrame:
        """The hits or the texts that the measure's blocks are made of."""
        if self.is_of_uses(name) and self.uses is not None:
            return self.uses
        return self.writers.texts if self.is_of_rates(name) and self.writers else self.hits

    def within(self, column: str) -> "Evidence":
        return replace(self, stratum=column, writers=self.writers and Writers(self.writers.texts, column))

    def without(self, collocate: str) -> "Evidence":
        is_other = pl.col("collocate") != collocate
        uses = None if self.uses is None else self.uses.filter(is_other)
        return replace(self, hits=self.hits.filter(is_other), uses=uses)
