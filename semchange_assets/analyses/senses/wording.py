"""A word's senses and events, summed up for reading."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from semchange_assets.analyses.senses.method.events import FALLS
from semchange_assets.analyses.senses.tables import SenseEvents, SensePaths, SenseUnits, SenseUses
from semchange_assets.engine.scan import Scan

MOST_TERMS = 6
CAVEAT = (
    "Lists of nouns are a small part of a word's uses, and an event's date is when it showed as a cluster. "
    "A change of company may be one in what people wrote about."
)

_HAPPENINGS = {
    "novel_unrelated": "a new sense",
    "novel_related": "a new sense, related to an earlier one",
    "broadening": "a sense broadens",
    "narrowing": "a sense narrows",
    "split": "a sense splits",
    "merge": "two senses merge",
    "lost": "a sense is lost",
}


def commonest_companions(uses: pl.LazyFrame, by: str) -> pl.LazyFrame:
    """For each group of uses, the `terms` that the most texts list the word with."""
    return (
        uses.select(by, "doc_id", term="companions")
        .explode("term")
        .group_by(by, "term")
        .agg(texts=pl.col("doc_id").n_unique())
        .sort("texts", "term", descending=[True, False])
        .group_by(by)
        .agg(terms=pl.col("term").head(MOST_TERMS))
    )


def uses_by_path(scan: Scan) -> pl.LazyFrame:
    return scan(SenseUses).join(scan(SensePaths).drop("word"), on="unit_id")


def summarise_paths(scan: Scan) -> pl.DataFrame:
    """Each path that has uses, by word and with the most used first."""
    uses = uses_by_path(scan)
    return (
        scan(SenseUnits)
        .join(scan(SensePaths).drop("word"), on="unit_id")
        .group_by("word", "path_id")
        .agg(pl.min("first_year"), pl.max("last_year"), units=pl.len())
        .join(uses.group_by("path_id").len("uses"), on="path_id")
        .join(commonest_companions(uses, "path_id"), on="path_id")
        .sort("word", "uses", "path_id", descending=[False, True, False])
        .collect()
    )


def path_shares(scan: Scan) -> pl.DataFrame:
    """Each path's share of the word's lists in a bin, of those that fit some sense."""
    counts = uses_by_path(scan).group_by("word", "path_id", "bin").len("uses")
    return counts.with_columns(share=pl.col("uses") / pl.sum("uses").over("word", "bin")).collect()


def confirmed_events(scan: Scan) -> pl.DataFrame:
    return scan(SenseEvents).filter("confirmed").sort("word", "year", "event_id").collect()


def company_changes(scan: Scan) -> pl.DataFrame:
    """The confirmed events among them."""
    return scan(SenseEvents).filter("company").sort("word", "year", "event_id").collect()


def lead_event(event: Mapping[str, Any]) -> str:
    """A confirmed one, with no statistics."""
    when = (
        f"is last listed before {event['year']}"
        if event["kind"] in FALLS
        else f"is listed from {event['year']} on"
    )
    return f"{_HAPPENINGS[event['kind']].capitalize()}: it {when} with {', '.join(event['terms'][:4])}."


def state_event(event: Mapping[str, Any]) -> str:
    """With the controls that could not be run."""
    is_lost = event["kind"] in FALLS
    when = f"Last clustered before {event['year']}" if is_lost else f"First clustered {event['year']}"
    terms = ", ".join(event["terms"][:MOST_TERMS])
    if event["partners"]:
        terms += f" together with {', '.join(event['partners'][:MOST_TERMS])}"
    untested = [name for name in ("genre", "corpus") if event[f"within_{name}"] == "untestable"]
    caveat = f" It could not be tested within {' or within '.join(untested)}." if untested else ""
    company = f"{'lost' if is_lost else 'new'} company"
    what = _HAPPENINGS[event["kind"]] if event["confirmed"] else company
    others = (
        "Its other uses move with it"
        if event["confirmed"]
        else f"No change of sense is shown, since {event['reason']}"
    )
    return (
        f"{when}: {what} ({terms}). Listed so by {event['with_terms_before']} of {event['authors_before']} "
        f"authors up to {event['before_until']} and {event['with_terms_after']} of "
        f"{event['authors_after']} from {event['after_from']} on (adjusted p = {event['p_adjusted']:.2g}). "
        f"{others}.{caveat}"
    )
