"""The lists' part of the reading aid."""

from collections.abc import Collection, Iterator

import polars as pl

from semchange_assets.analyses.senses.method.events import RISES
from semchange_assets.analyses.senses.tables import SenseEvidence, SenseUses
from semchange_assets.analyses.senses.wording import commonest_companions, confirmed_events, state_event
from semchange_assets.engine.scan import Scan
from semchange_assets.foundation.quoting import quote_tokens
from semchange_assets.report.lines import withhold
from semchange_assets.report.parts import Gloss

LISTS_OF_A_PERIOD = 40  # the nearest in time, so that a rare word's period is wider


def gloss_words(scan: Scan, year: int, unquoted: Collection[str]) -> Iterator[Gloss]:
    """An entry for each word with a confirmed event after the year."""
    events = confirmed_events(scan).filter(pl.col("year") > year)
    if events.is_empty():
        return
    last_year_before = pl.col("year").filter(pl.col("kind").is_in(RISES)).min().fill_null(9999)
    limits = events.lazy().group_by("word").agg(until=last_year_before)
    gained = scan(SenseEvidence).join(
        events.lazy().filter(pl.col("kind").is_in(RISES)), on="event_id", how="semi"
    )
    period = (
        scan(SenseUses)
        .join(limits, on="word")
        .filter(pl.col("year") < pl.col("until"))
        .join(gained, on=["doc_id", "position"], how="anti")
        .sort((pl.col("year") - year).abs(), "doc_id", "position")
        .group_by("word", maintain_order=True)
        .head(LISTS_OF_A_PERIOD)
    )
    then = (
        period.group_by("word")
        .agg(first=pl.min("year"), last=pl.max("year"))
        .join(commonest_companions(period, "word"), on="word")
    )
    examples = (
        period.join(then, on="word", maintain_order="left")
        .filter(pl.col("companions").list.set_intersection("terms").list.len() > 0)
        .unique("word", keep="first", maintain_order=True)
    )
    lines = withhold(quote_tokens(scan, examples.collect()), unquoted).rows_by_key(
        "word", named=True, unique=True
    )
    for (word,), own in events.partition_by("word", as_dict=True).items():
        line = lines.get(word)
        said = (
            f"From {line['first']} to {line['last']} it is listed with {', '.join(line['terms'])}."
            if line
            else ""
        )
        yield Gloss(f"{word}/NOUN", said, line, [state_event(event) for event in own.to_dicts()])
