"""Senses in the terminal."""

from collections.abc import Iterator

import polars as pl
from rich.console import RenderableType

from semchange_assets.analyses.senses.lookup import of_words
from semchange_assets.analyses.senses.tables import Coordinations, SenseEvents, SenseEvidence
from semchange_assets.analyses.senses.wording import (
    CAVEAT,
    company_changes,
    confirmed_events,
    path_shares,
    state_event,
    summarise_paths,
    uses_by_path,
)
from semchange_assets.engine.scan import Scan
from semchange_assets.foundation.questions import WordProfile
from semchange_assets.foundation.quoting import quote_tokens
from semchange_assets.report.lines import spread_over_time
from semchange_assets.report.terminal import grid, heading, plain, quoted

MOST_SENSES, EXAMPLES = 8, 2
MOST_WORDS, SENSES_OF_A_FINDING, MOST_EVENTS = 8, 4, 3


def findings(whole: Scan, words: list[str] | None) -> Iterator[RenderableType]:
    if not words:
        changed = confirmed_events(whole).sort("p_adjusted", "word")["word"].unique(maintain_order=True)
        tracked = whole(SenseEvents).select(pl.col("word").n_unique()).collect().item()
        yield heading(
            f"{len(changed):,} of the {tracked:,} words with clusters have a confirmed change of sense"
        )
        words = changed.head(MOST_WORDS).to_list()
    scan = of_words(whole, words)
    paths, events = summarise_paths(scan), company_changes(scan)
    for word in words:
        if (own := paths.filter(word=word)).is_empty():
            yield f"\nNo senses for {word}: it is in no cluster of nouns listed together."
            continue
        shown = (
            f", the {SENSES_OF_A_FINDING} most used of {len(own)}" if len(own) > SENSES_OF_A_FINDING else ""
        )
        yield heading(f"Senses of {word} from lists{shown}")
        rows = own.head(SENSES_OF_A_FINDING).select(
            "first_year", "last_year", "uses", pl.col("terms").list.join(", ")
        )
        yield grid(["first clustered", "last", "lists", "listed with"], sorted(rows.rows()))
        stated = [
            plain(state_event(event))
            for event in events.filter(word=word).sort(~pl.col("confirmed"), "p_adjusted").to_dicts()
        ]
        yield from stated[:MOST_EVENTS] or ["No change of sense is confirmed."]
        if len(stated) > MOST_EVENTS:
            yield plain(f"`semchange word {word}` shows {len(stated) - MOST_EVENTS} more.")
    yield f"\n{CAVEAT}"


def senses_of(profile: WordProfile, scan: Scan) -> Iterator[RenderableType]:
    word, sketch, texts, everything = profile.word, profile.sketch, profile.texts, profile.everything
    yield heading("Senses from lists")
    paths, nouns = summarise_paths(scan), len(sketch.uses.filter(pos="NOUN"))
    if paths.is_empty():
        listed = scan(Coordinations).filter(term=word).join(texts.lazy(), on="doc_id", how="semi").collect()
        yield plain(f"None for {word}: {_why_none(nouns, len(listed))}")
        return
    covered, events = int(paths["uses"].sum()), company_changes(scan)
    yield (
        f"The senses cover {covered:,} of the {len(sketch.uses):,} uses "
        f"({covered / len(sketch.uses):.1%}). One sense may appear as several."
    )
    is_shown = (pl.int_range(pl.len()) < MOST_SENSES) | pl.col("path_id").is_in(events["path_id"].implode())
    shown = paths if everything else paths.filter(is_shown)
    uses = uses_by_path(scan).join(shown.lazy().select("path_id", "terms"), on="path_id").collect()
    typical = uses.filter(
        "clustered", pl.col("companions").list.set_intersection(pl.col("terms").list.head(3)).list.len() > 0
    )
    examples = quote_tokens(scan, spread_over_time(typical, ["path_id"], EXAMPLES))
    for path in shown.iter_rows(named=True):
        yield plain(f"\n{path['path_id']}  {', '.join(path['terms'])}")
        yield f"  first clustered {path['first_year']}, last {path['last_year']}; {path['uses']:,} lists"
        yield from map(quoted, examples.filter(path_id=path["path_id"]).iter_rows(named=True))
    if len(shown) < len(paths):
        yield f"\n--all shows {len(paths) - len(shown):,} more."

    yield heading("Share of the lists that fit a sense")
    shares, names = path_shares(scan), shown["path_id"].to_list()[: 2 * MOST_SENSES]
    rows = []
    for (bin,), own in sorted(shares.partition_by("bin", as_dict=True).items()):
        share = dict(own.select("path_id", "share").rows())
        rows.append([bin, own["uses"].sum(), *(f"{share.get(name, 0):.0%}" for name in names)])
    yield grid(["bin", "lists", *(name.rpartition(":")[2] for name in names)], rows)

    yield heading("Changes of sense or of company")
    evidence = quote_tokens(scan, spread_over_time(scan(SenseEvidence).collect(), ["event_id"], EXAMPLES))
    for event in events.iter_rows(named=True):
        yield plain(f"{state_event(event)} [{event['path_id']}]")
        yield from map(quoted, evidence.filter(event_id=event["event_id"]).iter_rows(named=True))
    others = len(scan(SenseEvents).filter(~pl.col("company"), pl.col("kind") != "existing").collect())
    yield f"{'None. ' if events.is_empty() else ''}{others:,} other suggested event(s) are not borne out."
    yield f"\n{CAVEAT}"


def _why_none(nouns: int, listed: int) -> str:
    if not nouns:
        return "it is never tagged as a common noun, and senses come from lists of nouns."
    if not listed:
        return "no text lists it with other nouns, as in 'rock, sand and gravel'."
    return (
        f"it is in {listed:,} list(s), but in no slice do its companions form a cluster, which takes three "
        f"terms "
        "that are all listed with each other. A wider `slice` may give one."
    )
