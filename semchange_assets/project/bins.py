"""Time bins: the periods that texts are grouped into, and the partitions of the lineage."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise


@dataclass(frozen=True, order=True)
class Bin:
    first: int
    last: int

    @property
    def label(self) -> str:
        return f"{self.first:04}-{self.last:04}"


def bins_from_edges(edges: Sequence[int]) -> list[Bin]:
    """Each edge opens a bin; the final edge is the first year after the last one."""
    return [Bin(first, following - 1) for first, following in pairwise(edges)]


def bins_touching(bins: Sequence[Bin], earliest: int, latest: int) -> list[Bin]:
    return [period for period in bins if period.first <= latest and earliest <= period.last]


def name_bins(bins: Sequence[str | None], every: Sequence[str]) -> str:
    if bins == [None]:
        return ""
    if len(bins) == len(every) > 1:
        return "all bins"
    shown = ", ".join(filter(None, bins[:8]))
    return f"{shown} and {len(bins) - 8} more" if len(bins) > 8 else shown


def bins_of(labels: Sequence[str]) -> list[Bin]:
    return [Bin(*map(int, label.split("-"))) for label in labels]
