"""Choosing concordance lines for the report, and storing them there."""

from collections.abc import Collection, Sequence

import polars as pl

from semchange_assets.search.lines import QUOTED

TITLE = 120  # characters; an early title can fill a page
SHOWN, SHOWN_BINS = 200, 10  # the lines of a dialog; with more bins, each has fewer


def spread_over_time(rows: pl.DataFrame, by: Sequence[str], most: int) -> pl.DataFrame:
    """At most so many of each group, evenly spaced from its earliest to its latest."""
    place, last = pl.int_range(pl.len()).over(by), pl.len().over(by).cast(pl.Int64) - 1
    step = place * (most - 1) // last.clip(1)
    is_chosen = (place == 0) | (step != (place - 1) * (most - 1) // last.clip(1))
    return rows.sort("year", "doc_id", "position").filter(is_chosen)


def fair_sample(rows: pl.DataFrame, kind: str) -> pl.DataFrame:
    """A systematic sample of each bin, in which each `kind` has its share. It stays in their order."""
    place, size = pl.int_range(pl.len()).over("bin"), pl.len().over("bin").cast(pl.Int64)
    most = pl.max_horizontal(
        SHOWN * size // pl.len() + 1, (SHOWN_BINS * SHOWN // pl.n_unique("bin")).clip(1, SHOWN)
    )
    is_chosen = (place * most + size // 2) % size < most
    return rows.sort("bin", kind, "year", "doc_id", "position").filter(is_chosen)


def span_of(bins: Collection[str] | pl.Series) -> str:
    """Their years together, in the form of one bin's label."""
    return min(bins)[:5] + max(bins)[5:]


def withhold(lines: pl.DataFrame, corpora: Collection[str]) -> pl.DataFrame:
    """The lines of corpora that may not be quoted keep their source, and lose their words."""
    return lines.with_columns(
        pl.when(~pl.col("corpus").is_in(list(corpora))).then(pl.col(*QUOTED)).name.keep()
    )


class Sources:
    """The texts that the report's lines come from, each stored once."""

    def __init__(self) -> None:
        self.numbers: dict[tuple[int, str | None, str], int] = {}

    def lines(self, rows: pl.DataFrame, key: str) -> dict[str, list[list[object]]]:
        """By key, and for each line its source's number, then its words if it has them.

        With `collocate_form` and `collocate_side`, those follow, so that the collocate can be marked.
        """
        lines: dict[str, list[list[object]]] = {}
        described = rows.select(
            key,
            "year",
            "author",
            pl.coalesce("title", "doc_id").str.slice(0, TITLE),
            *QUOTED,
            pl.col("^collocate_(form|side)$"),
        )
        for name, year, author, title, *words in described.iter_rows():
            number = self.numbers.setdefault((year, author, title), len(self.numbers))
            lines.setdefault(name, []).append([number, *words] if words[1] else [number])
        return lines
