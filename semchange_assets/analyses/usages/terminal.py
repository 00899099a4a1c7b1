"""The usages in the terminal."""

import sys
from collections.abc import Iterator, Sequence

import polars as pl
from rich.console import RenderableType

from semchange_assets.analyses.usages.tables import UsageChange, UsageSenses, UsageSenseShares
from semchange_assets.analyses.usages.wording import (
    USAGE_CAVEAT,
    name_sense,
    notable_events,
    state_history,
    typical_usages,
)
from semchange_assets.engine.scan import Scan
from semchange_assets.foundation.quoting import dated, quote_tokens
from semchange_assets.report.terminal import grid, heading, plain, quoted

TYPICAL, EARLIEST, ESTABLISHED = 2, 2, 0.1
PICTURE_WIDTH = 32


def usages_of(scan: Scan, words: Sequence[str] | None = None) -> Iterator[RenderableType]:
    """Of these words, with sentences, or of every word."""
    events = notable_events(scan)
    for row in scan(UsageChange).collect().iter_rows(named=True):
        if words is None or row["word"] in words:
            senses = scan(UsageSenses).filter(word=row["word"]).sort("sense").collect()
            yield heading(f"Senses of {row['word']}, in {row['uses']:,} sampled uses")
            if row["uses"]:
                yield from _picture(scan(UsageSenseShares).filter(word=row["word"]).collect(), senses)
            yield from map(plain, state_history(row, events))
            if words and row["uses"]:
                yield from _sentences(scan, senses)
    yield f"\n{USAGE_CAVEAT}"


def _picture(shares: pl.DataFrame, senses: pl.DataFrame) -> Iterator[RenderableType]:
    steps = " ▁▂▃▄▅▆▇█" if (sys.stdout.encoding or "").lower().startswith("utf") else " .:-=+*#@"
    by_bin = shares.sort("bin", "sense").partition_by("bin")
    width, top = max(1, PICTURE_WIDTH // len(by_bin)), max(shares["share"])
    yield f"{by_bin[0]['bin'][0][:4]:<{max(5, width * len(by_bin) - 4)}}{by_bin[-1]['bin'][0][-4:]}"
    for place, sense in enumerate(senses.iter_rows(named=True)):
        bars = "".join(steps[round((len(steps) - 1) * own["share"][place] / top)] * width for own in by_bin)
        yield plain(f"{bars}  {name_sense(sense)}")
    yield ""
    yield grid(
        ["bin", "uses", *(f"sense {number}" for number in senses["sense"])],
        [[own["bin"][0], own["uses"].sum(), *(f"{share:4.0%}" for share in own["share"])] for own in by_bin],
    )
    yield ""


def _sentences(scan: Scan, senses: pl.DataFrame) -> Iterator[RenderableType]:
    typical = dated(scan, typical_usages(scan).filter(word=senses["word"][0]))
    # Where a sense is rare, most of its uses may be misread ones.
    shares = scan(UsageSenseShares).select("word", "sense", "bin", "share").collect()
    is_established = pl.col("share") >= pl.col("share").max().over("sense").clip(0, ESTABLISHED)
    place = pl.int_range(pl.len()).over("sense")
    marked = (
        typical.join(shares, on=["word", "sense", "bin"])
        .filter(is_established)
        .sort("year", "doc_id", "position")
        .with_columns(is_early=place < EARLIEST)
        .sort("is_early", -pl.col("typicality"), maintain_order=True)
        .filter(pl.col("is_early") | (place < TYPICAL))
    )
    lines = quote_tokens(scan, marked).sort("year", maintain_order=True)
    for sense in senses.iter_rows(named=True):
        yield plain(f"\nSense {name_sense(sense)}: {sense['uses']:,} uses")
        for is_early, title in ((False, "Typical:"), (True, "Earliest in the sample, once established:")):
            if len(own := lines.filter(sense=sense["sense"], is_early=is_early)):
                yield f" {title}"
                yield from map(quoted, own.iter_rows(named=True))
