"""The reading aid: a text in which words are marked if their senses have changed since it was written."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import polars as pl

from semchange_assets.analyses.senses.method.events import RISES
from semchange_assets.analyses.senses.tables import SenseEvidence, SenseUses
from semchange_assets.analyses.senses.wording import commonest_companions, confirmed_events, state_event
from semchange_assets.engine.scan import Scan
from semchange_assets.foundation.quoting import quote_tokens
from semchange_assets.report.lines import withhold

LISTS_OF_A_PERIOD = 40  # the nearest in time, so that a rare word's period is wider


def nouns_of(tokens: pl.DataFrame) -> pl.DataFrame:
    """Each noun as a `word`, and each pair of nouns too, with its `passage`, `start` and `end`."""
    is_noun = pl.col("pos") == "NOUN"
    pairs = tokens.select(
        "passage",
        pl.col("start").shift(),
        "end",
        word=pl.when(is_noun & is_noun.shift() & (pl.col("passage").diff() == 0)).then(
            pl.concat_str(pl.col("norm").shift(), "lemma", separator=" ")
        ),
    )
    return pl.concat(
        [pairs.drop_nulls(), tokens.filter(is_noun).select("passage", "start", "end", word="lemma")]
    )


def gloss_words(scan: Scan, year: int, unquoted: Collection[str]) -> dict[str, dict[str, Any]]:
    """An entry for each word with a confirmed event after the year."""
    events = confirmed_events(scan).filter(pl.col("year") > year)
    if events.is_empty():
        return {}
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
    return {
        str(word): {"then": lines.get(word), "since": [state_event(event) for event in own.to_dicts()]}
        for (word,), own in events.partition_by("word", as_dict=True).items()
    }


def mark_passages(passages: Sequence[str], marked: pl.DataFrame) -> Iterator[list[tuple[str, str | None]]]:
    """Each passage as stretches of text, each with the word that it is, if it is marked."""
    by_passage = marked.sort("start", -pl.col("end")).rows_by_key("passage")
    for number, text in enumerate(passages):
        stretches: list[tuple[str, str | None]] = []
        done = 0
        for start, end, word in by_passage.get(number, []):
            if start >= done:
                stretches += [(text[done:start], None), (text[start:end], word)]
                done = end
        yield [*stretches, (text[done:], None)]
