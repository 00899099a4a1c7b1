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
        return self.measure(name).lacking()

    def measure(self, name: str) -> Measure[Any]:
        if name not in self._measures:
            self._measures[name] = self._make(name)
        return self._measures[name]

    def is_of_rates(self, name: str) -> bool:
        return name not in self.own_measures and measure_named(name).is_of_rates

    def _make(self, name: str, by_genre: bool = True) -> Measure[Any]:
        if name in self.own_measures:
            return Own(self.blocks, self.seed, self.own_measures[name])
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
        return {"hits": int(self.blocks.counts.sum()), "blocks": len(self.blocks.labels)}

    def rows(self, name: str) -> pl.DataFrame:
        """The hits or the texts that the measure's blocks are made of."""
        return self.writers.texts if self.is_of_rates(name) and self.writers else self.hits

    def within(self, column: str) -> "Evidence":
        return replace(self, stratum=column, writers=self.writers and Writers(self.writers.texts, column))

    def without(self, collocate: str) -> "Evidence":
        return replace(self, hits=self.hits.filter(pl.col("collocate") != collocate))
