"""`semchange word`."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl
from rich.console import RenderableType

from semchange_assets.cli.quoting import printed_forms, quoted
from semchange_assets.cli.terminal import console, grid, heading, plain
from semchange_assets.cli.word_change import place_in_ranking, usages_of
from semchange_assets.pipeline.build import Files
from semchange_assets.pipeline.lineage import Lineage
from semchange_assets.pipeline.lookup import look_up_senses
from semchange_assets.project.errors import SettingsError
from semchange_assets.project.folder import Project
from semchange_assets.report.lines import quote, quote_terms, spread_over_time
from semchange_assets.report.senses import (
    CAVEAT,
    confirmed_events,
    path_shares,
    state_event,
    summarise_paths,
    uses_by_path,
)
from semchange_assets.senses.sketch import RELATIONS, Sketch, sketch_word
from semchange_assets.warehouse.table import Scan
from semchange_assets.warehouse.tables.corpus import CleanedCorpus, Documents, TaggedTokens
from semchange_assets.warehouse.tables.senses import Coordinations, SenseEvents, SenseEvidence
from semchange_assets.warehouse.token_batches import token_batches

MOST_SENSES, MOST_COMPANIONS, EXAMPLES = 8, 5, 2


def print_word(project: Project, word: str, everything: bool) -> None:
    lineage = Lineage(project)
    files = lineage.published(Documents, CleanedCorpus, TaggedTokens)
    if not files.paths[TaggedTokens]:
        raise SettingsError("This project has no tagged text. Add a corpus to semchange.toml.")
    texts = files(Documents).filter(status="kept", studied=True).collect()
    frames = (each for path in files.paths[TaggedTokens] for each in _read_tokens(path, texts["doc_id"]))
    sketch, out = sketch_word(word, frames, texts), console()
    if sketch.uses.is_empty():
        hint = f" It is a form of {' and '.join(sketch.lemmas[:3])}." if sketch.lemmas else ""
        out.print(
            plain(f"The lemma '{word}' does not occur in the studied texts, so it has no senses.{hint}")
        )
        return
    for part in _profile(word, sketch, files, texts):
        out.print(part)
    if project.settings.discovery:
        out.print(*place_in_ranking(lineage, word), sep="\n")
    if project.settings.usages:
        out.print(*usages_of(lineage, word), sep="\n")
    out.print(heading("Senses"))
    if not project.settings.senses:
        out.print("Senses are not tracked. Add a line [senses] to semchange.toml, and use `semchange run`.")
        return
    for part in _senses(word, sketch, look_up_senses(lineage, [word]), texts, everything):
        out.print(part)


def _read_tokens(path: Path, texts: pl.Series) -> Iterator[pl.DataFrame]:
    """With text as categories, which is how the file holds it and several times faster than strings."""
    for tokens in token_batches(path, as_categories=["doc_id", "bin", "form", "norm", "lemma", "pos", "tag"]):
        others = set(tokens["doc_id"].unique()).difference(texts)
        yield tokens.filter(~pl.col("doc_id").is_in(others)) if others else tokens


def _profile(word: str, sketch: Sketch, files: Files, texts: pl.DataFrame) -> Iterator[RenderableType]:
    classes = ", ".join(
        f"{count:,} {pos}" for pos, count in sketch.uses["pos"].value_counts(sort=True).rows()
    )
    yield heading(f"{word}: {len(sketch.uses):,} uses ({classes})")
    yield printed_forms(sketch.uses["form"])
    by_bin = sketch.by_bin.with_columns(pl.col("per_million").round(1), pl.col("dispersion").round(2))
    yield grid(
        ["bin", "uses", "per million", "texts", "authors", "dispersion (DP; 0 is even)"], by_bin.rows()
    )
    is_name = pl.col("pos") == "PROPN"  # Nice is no attestation of nice, unless the word is mostly a name
    uses = sketch.uses.filter(~is_name | (is_name.mean() > 0.5))
    earliest = uses.join(texts.select("doc_id", "year"), on="doc_id").sort("year", "doc_id", "position")
    yield "\nEarliest attestation:"
    yield quoted(quote(files, earliest.head(1)).row(0, named=True))

    def typical(bin: str, relation: str) -> str:
        top = sketch.company.filter(bin=bin, relation=relation).head(MOST_COMPANIONS)
        return ", ".join(f"{shown} {score:.1f}" for shown, score in top.select("shown", "log_dice").rows())

    yield heading("Typical company, by log-Dice")
    rows = [
        [bin, *(typical(bin, name) for name in RELATIONS)] for bin in sketch.company["bin"].unique().sort()
    ]
    yield (
        grid(["bin", "modifiers", "compounds", f"{word} of …"], rows)
        if rows
        else "None occurs twice in a bin."
    )


def _senses(
    word: str, sketch: Sketch, scan: Scan, texts: pl.DataFrame, everything: bool
) -> Iterator[RenderableType]:
    paths, nouns = summarise_paths(scan), len(sketch.uses.filter(pos="NOUN"))
    if paths.is_empty():
        listed = scan(Coordinations).filter(term=word).join(texts.lazy(), on="doc_id", how="semi").collect()
        yield plain(f"No senses for {word}: {_why_none(nouns, len(listed))}")
        return
    covered, events = int(paths["uses"].sum()), confirmed_events(scan)
    yield (
        f"The senses cover {covered:,} of the {len(sketch.uses):,} uses "
        f"({covered / len(sketch.uses):.1%}). One sense may appear as several."
    )
    is_shown = (pl.int_range(pl.len()) < MOST_SENSES) | pl.col("path_id").is_in(events["path_id"].implode())
    shown = paths if everything else paths.filter(is_shown)
    uses = uses_by_path(scan).join(shown.lazy().select("path_id", "terms"), on="path_id").collect()
    typical = uses.filter(
        pl.col("companions").list.set_intersection(pl.col("terms").list.head(3)).list.len() > 0
    )
    examples = quote_terms(scan, spread_over_time(typical, ["path_id"], EXAMPLES))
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

    yield heading("Confirmed events")
    evidence = quote_terms(scan, spread_over_time(scan(SenseEvidence).collect(), ["event_id"], EXAMPLES))
    for event in events.iter_rows(named=True):
        yield plain(f"{state_event(event)} [{event['path_id']}]")
        yield from map(quoted, evidence.filter(event_id=event["event_id"]).iter_rows(named=True))
    others = len(scan(SenseEvents).filter(~pl.col("confirmed"), pl.col("kind") != "existing").collect())
    yield f"{'None. ' if events.is_empty() else ''}{others:,} suggested event(s) are not confirmed."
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
