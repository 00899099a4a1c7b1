"""Sense tracking on the reference corpus: planted senses, stable words, shuffled dates, and its cost."""

import shutil
from copy import copy
from statistics import mean, median
from unittest.mock import patch

import numpy as np
import polars as pl

from semchange_assets.analyses.senses.method.curvature import cluster_slices
from semchange_assets.analyses.senses.method.graph import count_edges
from semchange_assets.analyses.senses.stages.histories import sources, track_words
from semchange_assets.analyses.senses.tables import Coordinations, SenseClusters, SenseEvents, SenseEvidence
from semchange_assets.analysis import Lineage
from semchange_assets.engine.build import Declared
from semchange_assets.engine.scan import Scan
from semchange_assets.foundation.stages.uses import USES_OF_A_WORD, read_uses
from semchange_assets.foundation.stored_index import open_indexes
from semchange_assets.foundation.tables.corpus import Documents
from semchange_assets.foundation.tables.index import TokenIndex
from semchange_assets.foundation.tables.uses import UseVectors
from semchange_assets.foundation.tables.vectors import Embeddings
from semchange_assets.inference.authors import AUTHOR_ID
from semchange_assets.registry import load_project
from semchange_assets_tests.benchmarks.measuring import count, measure, spacy_rate, write_project

STABLE = [
    "deer",
    "export",
    "mirror",
    "symptom",
    "horse",
    "ship",
    "paper",
    "newspaper",
    "bank",
    "founder",
    "music",
]
ROUNDS, PAIRS_IN_A_ROUND = 4, 25  # few at once, so that the rest of the graph stays as it is
MOST_COSINE = 0.3  # of an unrelated pair


class Corpus:
    """The reference corpus's lists, which can be tracked again with words renamed or dates shuffled."""

    def __init__(self, project, **settings):
        lineage = Lineage(load_project(project))
        self.settings = Declared(lineage.project.settings.senses.model_dump() | settings)
        self.files = files = lineage.published(*sources(self.settings), Embeddings, TokenIndex)
        self.texts = files(Documents).filter(status="kept").collect()
        self.lists, self.vectors = files(Coordinations).collect(), files(Embeddings).collect()
        author_ids = self.texts.select("doc_id", "year", AUTHOR_ID)
        self.listers = self.lists.join(author_ids, on="doc_id").select("term", "year", "author_id").unique()

    def track(self, words, lists=None, texts=None, uses=None):
        lists, texts = self.lists if lists is None else lists, self.texts if texts is None else texts
        years = self.settings.slice or 10
        edges = count_edges(lists.join(texts.select("doc_id", "year"), on="doc_id"))
        rules = {name: self.settings[name] for name in ("curvature", "min_edge_count")}
        clusters = cluster_slices(edges, start=1550, slice_years=years, **rules)
        tables = {
            SenseClusters: clusters.with_columns(slice_end=pl.col("slice_start") + years - 1),
            Coordinations: lists,
            Documents: texts,
        }
        tables[UseVectors] = self.files(UseVectors) if uses is None else uses
        scan = track_words(
            self.settings, self.files.with_rows({table: rows.lazy() for table, rows in tables.items()}), words
        )
        return scan(SenseEvents).collect(), scan(SenseEvidence).collect()

    def listed_by(self, authors, when=True):
        counts = self.listers.filter(when).group_by("term").agg(pl.col("author_id").n_unique())
        return sorted(counts.filter(pl.col("author_id") >= authors)["term"])

    def cosine(self, *pair):
        one, other = (np.array(self.vectors.filter(word=word)["vector"][0]) for word in pair)
        return one @ other / np.linalg.norm(one) / np.linalg.norm(other)

    def draw_pairs(self, rng):
        pairs, used = [], set()
        while len(pairs) < PAIRS_IN_A_ROUND:
            year = int(rng.choice([1650, 1700, 1750, 1800]))
            target = str(rng.choice(self.listed_by(100, pl.col("year") < year)))
            donor = str(rng.choice(self.listed_by(150, pl.col("year") >= year)))
            if (
                " " not in target + donor
                and not used & {target, donor}
                and self.cosine(target, donor) < MOST_COSINE
            ):
                pairs.append((target, donor, year))
                used |= {target, donor}
        return pairs


def renamed_in_the_text(indexes, pairs):
    """From each pair's bin on, every use of the donor is spelt as the target."""
    renamed = {bin: copy(index) for bin, index in indexes.items()}
    for bin, index in renamed.items():
        names = dict(pairs.filter(pl.col("since") <= int(bin[:4])).select("term", "target").rows())
        types = index.lexicon.frame().with_columns(new=pl.col("lemma").replace_strict(names, default=None))
        ending = pl.when(pl.col("tag") == "NNS").then(pl.lit("s")).otherwise(pl.lit(""))
        types = types.with_columns(
            lemma=pl.coalesce("new", "lemma"), norm=pl.coalesce(pl.col("new") + ending, "norm")
        )
        index.lexicon = lexicon = copy(index.lexicon)
        lexicon.values = lexicon.values | {name: types[name] for name in ("lemma", "norm")}
        lexicon.codes = lexicon.codes | dict.fromkeys(("lemma", "norm"), np.arange(len(types)))
    return renamed


def read_anew(corpus, indexes, words):
    """`use_vectors`, with these words' uses drawn from the renamed texts."""
    texts, settings = corpus.texts.select("doc_id", "bin", AUTHOR_ID), Declared(seed=1, language="en")
    most, earlier = USES_OF_A_WORD // len(indexes), Scan({UseVectors: []})
    with patch("semchange_assets.foundation.stages.uses.open_indexes", return_value=indexes):
        drawn = [
            UseVectors.checked(rows).lazy()
            for own in texts.partition_by("bin")
            for _, rows in read_uses(corpus.files, settings, words, most, earlier, "", own)
        ]
    return pl.concat([corpus.files(UseVectors).filter(~pl.col("word").is_in(words.implode())), *drawn])


def planted(corpus, seed, rounds=ROUNDS):
    """For each pair, the first confirmed novel sense that rests mostly on renamed tokens, with its delay."""
    rng, results, width = np.random.default_rng(seed), [], corpus.settings.slice or 10
    as_company = 0
    for _ in range(rounds):
        pairs = pl.DataFrame(corpus.draw_pairs(rng), ["target", "term", "since"], orient="row")
        dated = corpus.lists.join(corpus.texts.select("doc_id", "year"), on="doc_id").join(
            pairs, on="term", how="left"
        )
        marked = dated.with_columns(renamed=(pl.col("year") >= pl.col("since")).fill_null(False))
        lists = marked.with_columns(term=pl.when("renamed").then("target").otherwise("term")).drop("year")
        indexes = renamed_in_the_text(open_indexes(corpus.files), pairs)
        uses = read_anew(corpus, indexes, pairs["target"] + "/NOUN")
        events, evidence = corpus.track(pairs["target"].to_list(), lists=lists, uses=uses)
        shares = evidence.join(lists, on=["doc_id", "position"]).group_by("event_id").agg(pl.mean("renamed"))
        found = events.join(shares, on="event_id").filter(
            pl.col("kind").str.starts_with("novel"), pl.col("renamed") > 0.5
        )
        as_company += found["word"].n_unique()
        found = found.filter("confirmed")
        for target, _, year in pairs.rows():
            own = found.filter(word=target).sort("year")
            results.append((own["year"][0] // width - year // width, own["kind"][0]) if len(own) else None)
    hits = [each for each in results if each]
    print(
        f"planted: {len(hits)} of {len(results)} confirmed, and {as_company} found as company; median delay "
        f"{median(delay for delay, _ in hits)} slices; "
        f"{sum(delay < 0 for delay, _ in hits)} dated too early; "
        f"{mean(kind == 'novel_unrelated' for _, kind in hits):.0%} in a path of their own"
    )


def stable(corpus):
    events, _ = corpus.track(STABLE)
    suggested, confirmed = (events["kind"] != "existing").sum(), events["confirmed"].sum()
    print(
        f"stable words: {suggested / len(STABLE):.1f} suggested and {confirmed / len(STABLE):.2f} confirmed "
        f"events each, and {events['company'].sum() / len(STABLE):.2f} changes of company"
    )


def shuffled(corpus, seed):
    words = corpus.listed_by(100)
    texts = corpus.texts.with_columns(
        corpus.texts.select("year", "bin").sample(fraction=1, shuffle=True, seed=seed)
    )
    events, _ = corpus.track(words, texts=texts)
    alarms, company = (events.filter(name)["word"].n_unique() for name in ("confirmed", "company"))
    print(
        f"shuffled dates: of {len(words)} words, {alarms} have a confirmed event and {company} a change of "
        "company"
    )


def print_events(project, seed):
    """For reading and labelling."""
    scan = Lineage(load_project(project)).published(SenseEvents)
    events = scan(SenseEvents).filter("company").sort("event_id").collect()
    print(f"{len(events):,} changes of company, of which {events['confirmed'].sum():,} are confirmed")
    for event in events.filter("confirmed").sample(fraction=1, shuffle=True, seed=seed).head(40).to_dicts():
        print(event["word"], event["year"], event["kind"], *event["terms"][:8])


def run(folder, reference, spacy, seed):
    project = write_project(folder / "whole", reference)
    with (project / "semchange.toml").open("a") as settings:
        settings.write("[senses]\n")
    measure(project, "run", "embeddings", "use_vectors")
    for stage in [*project.glob("data/store/sense_*"), *project.glob("data/store/coordinations")]:
        shutil.rmtree(stage)
    cost = measure(project, "run", "sense_events")
    tagging = count(project, "select count(*) from tagged_tokens") / spacy_rate(project, spacy)
    print(f"{count(project, 'select count(distinct word) from sense_events'):,} words: {cost}")
    print(
        f"1/{tagging / cost.cpu_seconds:.0f} of the {tagging:,.0f} CPU s that spaCy would take to tag the "
        f"corpus"
    )
    print_events(project, seed)
    corpus = Corpus(project)
    planted(corpus, seed)
    stable(corpus)
    shuffled(corpus, seed)
