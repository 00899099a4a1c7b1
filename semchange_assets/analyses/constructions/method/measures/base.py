"""What a measure of change is. It can be taken with any bin labels, and any weights, for its blocks."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

import numpy as np
import polars as pl

from semchange_assets.analyses.constructions.method.blocks import CollocateBlocks, DatedBlocks

RESAMPLES, MOST_EXAMPLES = 200, 12

OwnBlocks = TypeVar("OwnBlocks", bound=DatedBlocks)
Row = Mapping[str, Any]


class Words(NamedTuple):
    """How the findings, the figures and the methods text speak of a measure."""

    title: str
    axis: str
    finding: str = "it goes {direction} by"  # and then its size
    rising: str = "its {title} rises"
    falling: str = "its {title} falls"
    size: str = ""  # for the lead, of the effect without its sign
    method: str = ""
    file: str = ""  # of its figure, if not its name


class Examples(NamedTuple):
    """What a measure chooses its lines from."""

    collocates: pl.DataFrame  # collocate, hits, sentiment, is_of_another_class; late, its later hits' share
    drivers: Sequence[Row]
    bins: Sequence[str]
    commonest_in: str  # the bin with the highest rate


class Reading(NamedTuple):
    """One value for a trend, and one for each cut in time for the shift."""

    effect: np.ndarray
    statistic: np.ndarray
    curve: np.ndarray  # the measure in each bin, or at each cut


class Measure(Generic[OwnBlocks]):
    """A value for each bin, whose trend is the effect."""

    words: ClassVar[Words]
    is_of_rates: ClassVar[bool] = False  # its blocks are all who could have used it, and not its collocates
    is_of_uses: ClassVar[bool] = False  # its blocks hold the vectors of the construction's own word
    is_at_a_cut: ClassVar[bool] = False  # a distance across each cut between bins, and no trend
    is_relative: ClassVar[bool] = False  # its effects compare between constructions only as shares of it
    directions: ClassVar[tuple[str | None, str | None]] = ("down", "up")

    def __init__(self, blocks: OwnBlocks, seed: int = 1) -> None:
        self.blocks, self.seed = blocks, seed

    def lacking(self) -> str | None:
        return self.blocks.lacking()

    def curve(self, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def read(self, labels: np.ndarray, weights: np.ndarray, rng: np.random.Generator) -> Reading:
        return self._trend(self.curve(labels, weights))

    def _trend(self, curve: np.ndarray) -> Reading:
        effect = np.array([self.blocks.contrast @ curve])
        return Reading(effect, effect, curve)

    @cached_property
    def observed(self) -> Reading:
        labels = self.blocks.labels
        return self.read(labels, np.ones(len(labels)), np.random.default_rng(self.seed))

    def movement(self) -> float:
        """The effect, on a scale on which constructions can be compared."""
        effect, _, curve = self.observed
        level = np.average(curve, weights=self.blocks.sizes) if self.is_relative else 1
        return float(effect[0] / level)

    def values(self) -> np.ndarray:
        """Each block's own part: jackknife pseudo-values, whose mean in a bin is the measure there."""
        labels, sizes = self.blocks.labels, self.blocks.sizes
        turns = np.arange(len(labels)) - np.searchsorted(labels, labels)
        without = np.array([self.curve(labels, 1.0 * (turns != turn)) for turn in range(sizes.max())])
        return self._pseudo_values(without[turns, labels])

    def _pseudo_values(self, without: np.ndarray) -> np.ndarray:
        labels, sizes = self.blocks.labels, self.blocks.sizes
        usual = (np.bincount(labels, without) / sizes)[labels]
        return self.observed.curve[labels] + (sizes[labels] - 1) * (usual - without)

    def _membership(self, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
        table = np.zeros((len(labels), len(self.blocks.periods)))
        table[np.arange(len(labels)), labels] = weights
        return table

    def standard_error(self, cut: int) -> tuple[float, float]:
        """Of the effect, by the jackknife, and its degrees of freedom, by Welch and Satterthwaite."""
        labels, sizes, values = self.blocks.labels, self.blocks.sizes, self.values()
        squares = np.bincount(labels, (values - (np.bincount(labels, values) / sizes)[labels]) ** 2)
        parts = self.blocks.contrast**2 * squares / (sizes - 1) / sizes + 1e-30
        return np.sqrt(parts.sum()), parts.sum() ** 2 / (parts**2 / (sizes - 1)).sum()

    def _bootstrap_error(self, cut: int) -> float:
        blocks, rng = self.blocks, np.random.default_rng([self.seed, 2])
        effects = [self.read(blocks.labels, blocks.resampled(rng), rng).effect[cut] for _ in range(RESAMPLES)]
        return float(np.nanstd(effects, ddof=1))

    @classmethod
    def state(cls, test: Row, drivers: Sequence[Row]) -> str:
        """What happened and how large it is, for a row of `change_tests` that is beyond chance."""
        said = cls.plainly(test, drivers)
        if test["lower"] is not None and test["direction"]:
            least, most = sorted(abs(test[limit]) for limit in ("lower", "upper"))
            size = f"{abs(test['effect']):.3g} (95% interval {least:.3g} to {most:.3g})"
            said += f": {cls.words.finding.format_map(test)} {size}"
        return f"{said}.{cls.details(drivers)}"

    @classmethod
    def details(cls, drivers: Sequence[Row]) -> str:
        """Sentences that follow that, from rows of `shift_drivers`."""
        return ""

    @classmethod
    def plainly(cls, test: Row, drivers: Sequence[Row]) -> str:
        """What happened, without statistics."""
        said = cls.words.falling if test["direction"] == "down" else cls.words.rising
        return said.format(title=cls.words.title.lower())

    @classmethod
    def briefly(cls, test: Row, drivers: Sequence[Row]) -> str:
        """The same with its size, where that has a unit that needs no explaining."""
        size = cls.words.size and f" ({cls.words.size.format(abs(test['effect']))})"
        return cls.plainly(test, drivers) + size

    @classmethod
    def evidence(cls, test: Row, found: Examples) -> tuple[list[str] | None, list[str]]:
        """The collocates whose lines show the finding, or None for all; and their bins, if not all."""
        telling = cls.telling(-1 if test["direction"] == "down" else 1)
        ranked = found.collocates.sort(*telling, "hits", "collocate", descending=True, nulls_last=True)
        own = ranked.filter(telling) if len(ranked.filter(telling)) else ranked
        return own["collocate"].head(MOST_EXAMPLES).to_list(), []

    @classmethod
    def telling(cls, sign: int) -> list[pl.Expr]:
        """Conditions on `Examples.collocates`. By default, those of the end at which the measure is high."""
        return [pl.col("late") > 0.9 if sign > 0 else pl.col("late") < 0.1]


class MeanOfBlocks(Measure[CollocateBlocks]):
    def values(self) -> np.ndarray:
        raise NotImplementedError

    @cached_property
    def _values(self) -> np.ndarray:
        return self.values()

    def curve(self, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.bincount(labels, weights * self._values) / np.bincount(labels, weights)
