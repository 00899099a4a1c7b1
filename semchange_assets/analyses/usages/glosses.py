"""The usages' part of the reading aid."""

from collections.abc import Collection, Iterator

import polars as pl

from semchange_assets.analyses.usages.tables import UsageSenses, UsageSenseUses
from semchange_assets.analyses.usages.wording import name_sense, notable_events, state_event, typical_usages
from semchange_assets.engine.scan import Scan
from semchange_assets.foundation.quoting import dated, quote_tokens
from semchange_assets.report.lines import withhold
from semchange_assets.report.parts import Gloss

USES_OF_A_PERIOD = 40  # the nearest in time


def gloss_words(scan: Scan, words: Collection[str], year: int, unquoted: Collection[str]) -> Iterator[Gloss]:
    events = notable_events(scan).filter(
        "confirmed", pl.col("year") > year, pl.col("word").is_in(list(words))
    )
    for own in events.sort("word", "year", "sense").partition_by("word"):
        word, nearest = own["word"][0], ((pl.col("year") - year).abs(), "doc_id", "position")
        uses = dated(scan, scan(UsageSenseUses).filter(word=word)).filter(pl.col("year") < own["year"][0])
        period = uses.sort(nearest).head(USES_OF_A_PERIOD)
        sense, count = period["sense"].value_counts().sort("count", "sense", descending=[True, False]).row(0)
        described = scan(UsageSenses).filter(word=word, sense=sense).collect().row(0, named=True)
        example = dated(scan, typical_usages(scan).filter(word=word, sense=sense)).sort(nearest).head(1)
        first, last = period["year"].sort().gather([0, -1])
        yield Gloss(
            word,
            f"From {first} to {last}, {count} of its {len(period)} sampled uses have sense "
            f"{name_sense(described)}.",
            withhold(quote_tokens(scan, example), unquoted).row(0, named=True),
            [state_event(event) for event in own.iter_rows(named=True)],
        )
