"""The usages, summed up for reading."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from semchange_assets.analyses.usages.method.events import BY_GENRE
from semchange_assets.analyses.usages.tables import UsageEvents, UsageSenses, UsageSenseUses
from semchange_assets.engine.scan import Scan
from semchange_assets.report.verdicts import state_word_verdict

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
_NO_EVENT = "No one sense is confirmed to rise or fall."
_UNDATED = "at no time that these texts can fix"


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
    when = f"about {event['year']} ({years})" if event["is_dated"] else _UNDATED
    genre = {
        "fails": " That cannot be told from a change of genre.",
        "untestable": " It could not be tested within genre.",
    }
    return (
        f"Sense {name_sense(event)} {_HAPPENINGS[event['kind']]} "
        f"{when}, from {event['share_before']:.0%} of the earlier uses to "
        f"{event['share_after']:.0%} of the later (adjusted p = "
        f"{event['p_adjusted']:.2g}).{genre.get(event['within_genre'], '')}"
    )


def state_history(row: Mapping[str, Any], events: pl.DataFrame, is_brief: bool = False) -> list[str]:
    """The verdict and the events, of a row of `usage_change`. In brief, the main event without statistics."""
    if not row["uses"]:
        return ["No use of it was found, other than as a name."]
    own = events.filter(word=row["word"]).to_dicts()
    happenings = [*map(_lead_event, own[:1])] if is_brief else [*map(state_event, own)]
    return [*([state_word_verdict(row)] if row["verdict"] else []), *(happenings or [_NO_EVENT])]


def _lead_event(event: Mapping[str, Any]) -> str:
    words = event["name"] or ", ".join(event["keywords"][:NAMED]) or f"number {event['sense']}"
    first, last = event["earliest"], event["latest"]
    when = (
        f"in these texts in {first}" if first == last else f"in these texts mostly between {first} and {last}"
    )
    happening = _HAPPENINGS[event["kind"]].partition(",")[0]
    genre = " That may be a change of genre." * (not event["confirmed"])
    return (
        f"A sense ({words}) {happening} {when if event['is_dated'] else _UNDATED}, "
        f"going from {event['share_before']:.0%} to {event['share_after']:.0%} of the uses.{genre}"
    )


def typical_usages(scan: Scan) -> pl.LazyFrame:
    """The more typical half of each sense's uses."""
    typicality = pl.col("typicality")
    return scan(UsageSenseUses).filter(typicality >= typicality.median().over("word", "group"))
