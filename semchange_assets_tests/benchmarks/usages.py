"""Senses from all uses: DWUG, senses that cannot be older than a year, stable words, and the cost."""

import resource
import shutil
from itertools import product
from statistics import mean

import polars as pl

from semchange_assets import open_project
from semchange_assets.analyses.usages.evaluation import print_usage_evaluation
from semchange_assets.analyses.usages.lookup import CACHE, look_up
from semchange_assets.analyses.usages.method.dating import date_change
from semchange_assets.analyses.usages.method.events import RISES
from semchange_assets.analyses.usages.settings import UsageSettings
from semchange_assets.analyses.usages.tables import (
    UsageEvents,
    UsageSamples,
    UsageSenses,
    UsageSenseShares,
    UsageSenseUses,
)
from semchange_assets.corpus.gold_change import read_dwug
from semchange_assets.foundation.tables.corpus import Documents
from semchange_assets.inference.authors import AUTHOR_ID
from semchange_assets.inference.lots import lots
from semchange_assets.vectors.encoder import EnglishEncoder
from semchange_assets_tests.benchmarks.histories import write_histories
from semchange_assets_tests.benchmarks.queries import command_seconds
from semchange_assets_tests.benchmarks.vectors import timed
from semchange_assets_tests.small_project import build, semchange

SETTINGS = UsageSettings.model_validate({})
DRAWN_WORDS, DRAWN_EVENTS, SPLITS = 50, 40, 10


def built_corpus(folder, reference, corpus, *tables):
    if not (project := folder / corpus).exists():
        settings = write_histories(project, reference, corpus) / "semchange.toml"
        settings.write_text(settings.read_text().split("[constructions")[0] + '[senses]\nwords = "music"\n')
    build(project, "token_index", *tables)
    return project


def with_examples(scan, senses):
    uses = scan(UsageSenseUses).join(scan(UsageSamples), on=["word", "doc_id", "position"]).sort("typicality")
    line = pl.format("{}[{}]{}", pl.col("before").str.tail(40), "target", pl.col("after").str.head(30))
    examples = (
        uses.group_by("word", "sense")
        .agg(examples=line.tail(3))
        .join(scan(UsageSenses), on=["word", "sense"])
    )
    return senses.join(examples.collect(), on=["word", "sense"], maintain_order="left").to_dicts()


def listed_words(project, listed):
    """Alternate rows of the reference corpus's are the half that choices were made on."""
    scan = look_up(open_project(project).lineage(), SETTINGS, listed["word"].to_list(), print)
    is_early = (pl.col("bin").str.tail(4).cast(int) < pl.col("not_before")) & (pl.col("all") >= 20)
    later = (
        scan(UsageSenseShares)
        .collect()
        .join(listed.drop_nulls("not_before").drop("sense"), on="word")
        .with_columns(all=pl.sum("uses").over("word", "bin"))
        .group_by("word", "sense")
        .agg(
            early=pl.col("share").filter(is_early).max().fill_null(0),
            last=pl.col("share").sort_by("bin").last(),
        )
        .filter(pl.col("last") >= 0.15)
        .sort("word", "early")
        .filter((pl.col("early") <= 0.05) | pl.col("word").is_first_distinct())
    )
    for row in with_examples(scan, later):
        print(
            f"{row['word']} {row['early']:.0%} to {row['last']:.0%}",
            row["keywords"],
            *row["examples"],
            sep="\n   ",
        )
    events = scan(UsageEvents).filter("confirmed").collect().join(listed, on="word")
    print("with a confirmed event:", events.select("word", "sense_right").unique().sort("word").rows())
    dated_by_halves(scan)


def dated_by_halves(scan):
    """How often the range from half of the authors holds the year from the others."""
    uses = (
        scan(UsageSenseUses)
        .join(scan(Documents).select("doc_id", "bin", "year", AUTHOR_ID), on="doc_id")
        .collect()
    )
    events, held = scan(UsageEvents).filter("confirmed").collect(), []
    for (word, sense, kind), seed in product(events.select("word", "sense", "kind").rows(), range(SPLITS)):
        own = uses.filter(word=word).with_columns(has=pl.col("sense") == sense)
        side = lots(seed, "author_id").rank("dense") % 2
        one, other = (date_change(own.filter(side == half), 1 if kind in RISES else -1) for half in (0, 1))
        held.append(one["earliest"] <= other["year"] <= one["latest"])
    print(f"Of {len(events)} events, the range holds the other half's year in {mean(held):.0%} of the splits")


def drawn_events(project, seed):
    """Of words that the ranking calls changed, for reading and labelling."""
    own = open_project(project)
    ranked = own.sql(
        "select word || '/' || pos as entry from word_change where verdict = 'changed' and pos in ('NOUN', "
        "'VERB', 'ADJ', 'ADV') order by rank"
    )
    scan = look_up(
        own.lineage(), SETTINGS, ranked["entry"].sample(DRAWN_WORDS, random_state=seed).tolist(), print
    )
    events = scan(UsageEvents).filter("confirmed").collect().sample(fraction=1, shuffle=True, seed=seed)
    for row in with_examples(scan, events.head(DRAWN_EVENTS)):
        print(row["word"], row["kind"], row["year"], row["keywords"], *row["examples"], sep=" | ")


def cost(project, reference):
    uses = pl.concat(word.usages.head(20) for word in read_dwug(reference / "gold" / "dwug_en"))
    print(f"{len(uses) / timed(lambda: EnglishEncoder().embed(uses))[2]:.0f} uses in a CPU second")
    shutil.rmtree(project / "data" / CACHE, ignore_errors=True)
    least = command_seconds(project, ["sql", "select 1"])
    for word in ("train", "train", "nice", "the"):
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        semchange(project, "word", word)
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        print(f"word {word}: {seconds:.1f} CPU s, {seconds / least:.0f} times a query")


def run(folder, reference, seed):
    print_usage_evaluation(None, reference / "gold" / "dwug_en", None, None, None)
    listed = pl.read_csv(reference / "gold" / "histories" / "words.tsv", separator="\t")
    for corpus in ("court", "english"):
        listed_words(
            project := built_corpus(folder, reference, corpus, "sense_events"), listed.filter(corpus=corpus)
        )
    cost(project, reference)
    if "[discovery]" not in (settings := (project / "semchange.toml").read_text()):
        (project / "semchange.toml").write_text(f"{settings}[discovery]\n")
    build(project, "word_change")
    drawn_events(project, seed)
