"""A construction's hits, made ready for every measure."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import polars as pl

from semchange_assets.analyses.constructions.method.blocks import CollocateBlocks, Vocabulary, make_blocks
from semchange_assets.analyses.constructions.method.frequency import Writers
from semchange_assets.analyses.constructions.method.measures import (
    OF_COLLOCATES,
    Frequency,
    Measure,
    Own,
    OwnMeasure,
)


@dataclass(frozen=True)
class Evidence:
    hits: pl.DataFrame  # the sample, as for `make_blocks`
    vocabulary: Vocabulary
    writers: Writers | None = None  # a concordance has none
    hit_texts: pl.Series | None = None  # the `doc_id` of every hit, sampled or not
    seed: int = 1
    own_measures: Mapping[str, OwnMeasure] = field(default_factory=dict)
    stratum: str | None = None
    _measures: dict[str, Measure[Any]] = field(default_factory=dict, init=False)

    @property
    def names(self) -> list[str]:
        return [*dict.fromkeys([*OF_COLLOCATES, "frequency", *self.own_measures])]

    @cached_property
    def blocks(self) -> CollocateBlocks:
        return make_blocks(self.hits, self.vocabulary, self.stratum)

    def lacking(self, name: str) -> str | None:
        if name == "frequency" and not self.writers:
            return "the hits alone do not say how much each author wrote"
        return self.measure(name).lacking()

    def measure(self, name: str) -> Measure[Any]:
        if name not in self._measures:
            self._measures[name] = self._make(name)
        return self._measures[name]

    def _make(self, name: str) -> Measure[Any]:
        if name in self.own_measures:
            return Own(self.blocks, self.seed, self.own_measures[name])
        if name != "frequency":
            return OF_COLLOCATES[name](self.blocks, self.seed)
        assert self.writers and self.hit_texts is not None
        return Frequency(self.writers.rates(self.hit_texts), self.seed)

    def for_posteriors(self, name: str) -> Measure[Any]:
        """Those allow for genre themselves."""
        if name == "frequency" and self.writers and self.hit_texts is not None:
            return Frequency(self.writers.rates(self.hit_texts, by_genre=False), self.seed)
        return self.measure(name)

    def rows(self, name: str) -> pl.DataFrame:
        """The hits or the texts that the measure's blocks are made of."""
        return self.writers.texts if name == "frequency" and self.writers else self.hits

    def within(self, column: str) -> "Evidence":
        return replace(self, stratum=column, writers=self.writers and Writers(self.writers.texts, column))

    def without(self, collocate: str) -> "Evidence":
        return replace(self, hits=self.hits.filter(pl.col("collocate") != collocate))
