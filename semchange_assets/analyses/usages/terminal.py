"""The usages in the terminal."""

from collections.abc import Iterator

from rich.console import RenderableType

from semchange_assets.analyses.usages.tables import UsageChange, UsageSenses, UsageSenseShares
from semchange_assets.analyses.usages.wording import (
    USAGE_CAVEAT,
    name_sense,
    state_usage_change,
    typical_usages,
)
from semchange_assets.engine.scan import Scan
from semchange_assets.foundation.quoting import dated, quote_tokens
from semchange_assets.report.lines import spread_over_time
from semchange_assets.report.terminal import grid, heading, plain, quoted

EXAMPLES = 3


def usages_of(scan: Scan, lemma: str | None = None) -> Iterator[RenderableType]:
    """Of one lemma, with sentences, or of every word in the settings."""
    changes = scan(UsageChange).collect().to_dicts()
    chosen = [row for row in changes if lemma in (None, row["word"].partition("/")[0])]
    for row in chosen:
        yield heading(f"Usages of {row['word']}")
        yield plain(state_usage_change(row))
        if row["uses"]:
            yield from _senses(scan, row["word"], with_sentences=bool(lemma))
    yield (
        f"\n{USAGE_CAVEAT}" if chosen else plain(f"\nFor its usages, add {lemma} to `words` under [usages].")
    )


def _senses(scan: Scan, word: str, with_sentences: bool) -> Iterator[RenderableType]:
    senses = scan(UsageSenses).filter(word=word).sort("sense").collect()
    if with_sentences:
        typical = dated(scan, typical_usages(scan).filter(word=word))
        examples = quote_tokens(scan, spread_over_time(typical, ["sense"], EXAMPLES))
    for sense in senses.iter_rows(named=True):
        yield plain(f"Sense {name_sense(sense)} ({sense['uses']:,} uses)")
        if with_sentences:
            yield from map(quoted, examples.filter(sense=sense["sense"]).iter_rows(named=True))
    shares = scan(UsageSenseShares).filter(word=word).sort("bin", "sense").collect()
    yield ""
    yield grid(
        ["bin", "uses", *(f"sense {number}" for number in senses["sense"])],
        [
            [own["bin"][0], own["uses"].sum(), *(f"{share:.0%}" for share in own["share"])]
            for own in shares.partition_by("bin")
        ],
    )
