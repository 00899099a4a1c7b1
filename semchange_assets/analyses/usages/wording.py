"""The usages, summed up for reading."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from semchange_assets.analyses.usages.method.events import BY_GENRE
from semchange_assets.analyses.usages.tables import UsageEvents, UsageSenses, UsageSenseUses
from semchange_assets.engine.scan import Scan
from semchange_assets.inference.verdicts import (
    DRIFT,
    NO_EVIDENCE,
    TOO_LITTLE_DATA,
)

NAMED = 4
USAGE_CAVEAT = (
    "A model finds these senses in a sample. One may be a construction or a topic, and a few uses are "
    "misread, so read the sentences before you cite a date."
)
_HAPPENINGS = {
    "novel_unrelated": "arises",
    "novel_related": "arises, near to another sense,",
    "broadening": "spreads",
    "narrowing": "recedes",
    "lost": "dies out",
}
_WITHOUT_EVENTS = {
    DRIFT: "Its uses differ by period beyond chance, but no sense is confirmed to rise or fall.",
    NO_EVIDENCE: "No sense is confirmed to rise or fall.",
    TOO_LITTLE_DATA: "There are too few authors or bins for a test.",
}


def name_sense(row: Mapping[str, Any]) -> str:
    form = f"the form “{row['form']}”" if row["form"] else ""
    words = row["name"] or ", ".join(filter(None, [form, *row["keywords"][:NAMED]]))
    return f"{row['sense']} ({words})" if words else str(row["sense"])


def notable_events(scan: Scan) -> pl.DataFrame:
    """Those that are confirmed, or would be but for genre, with their senses. New senses come first."""
    return (
        scan(UsageEvents)
        .filter(pl.col("confirmed") | (pl.col("reason") == BY_GENRE))
        .join(scan(UsageSenses), on=["word", "sense"])
        .sort(
            "confirmed",
            pl.col("kind").str.starts_with("novel"),
            pl.col("kind") == "broadening",
            "shift",
            "sense",
            descending=True,
        )
        .collect()
    )


def state_event(event: Mapping[str, Any]) -> str:
    years = "–".join(map(str, dict.fromkeys([event["earliest"], event["latest"]])))
    genre = {
        "fails": " That cannot be told from a change of genre.",
        "untestable": " It could not be tested within genre.",
    }
    return (
        f"Sense {name_sense(event)} {_HAPPENINGS[event['kind']]} "
        f"about {event['year']} ({years}), from {event['share_before']:.0%} of the uses before to "
        f"{event['share_after']:.0%} after (adjusted p = "
        f"{event['p_adjusted']:.2g}).{genre.get(event['within_genre'], '')}"
    )


def state_history(row: Mapping[str, Any], events: pl.DataFrame) -> list[str]:
    """Of a row of `usage_change`, and `notable_events`."""
    if not row["uses"]:
        return ["No use of it was found, other than as a name."]
    return [*map(state_event, events.filter(word=row["word"]).to_dicts())] or [
        _WITHOUT_EVENTS[row["verdict"]]
    ]


def lead_history(row: Mapping[str, Any], events: pl.DataFrame) -> str:
    """The main event, with no statistics."""
    if not len(own := events.filter(word=row["word"])):
        return state_history(row, events)[0]
    event = own.row(0, named=True)
    words = event["name"] or ", ".join(event["keywords"][:NAMED]) or f"number {event['sense']}"
    genre = " That may be a change of genre." * (not event["confirmed"])
    return (
        f"A sense ({words}) {_HAPPENINGS[event['kind']].partition(',')[0]} in these texts mostly between "
        f"{event['earliest']} and "
        f"{event['latest']}, going from {event['share_before']:.0%} to {event['share_after']:.0%} of the "
        f"uses.{genre}"
    ).replace(f"mostly between {event['year']} and {event['year']}", f"in {event['year']}")


def typical_usages(scan: Scan) -> pl.LazyFrame:
    """The more typical half of each sense's uses."""
    typicality = pl.col("typicality")
    return scan(UsageSenseUses).filter(typicality >= typicality.median().over("word", "group"))
