"""Sense tracking on the reference corpus: planted senses, stable words, shuffled dates, and its cost."""

import shutil
from statistics import mean, median

import numpy as np
import polars as pl

from semchange_assets.analyses.senses.method.curvature import cluster_slices
from semchange_assets.analyses.senses.method.graph import count_edges
from semchange_assets.analyses.senses.stages.histories import sources, track_words
from semchange_assets.analyses.senses.tables import Coordinations, SenseClusters, SenseEvents, SenseEvidence
from semchange_assets.engine.lineage import Lineage
from semchange_assets.foundation.tables.corpus import Documents
from semchange_assets.foundation.tables.vectors import Embeddings
from semchange_assets.inference.blocks import VOICE
from semchange_assets.registry import load_project
from semchange_assets_tests.benchmarks.measuring import count, measure, spacy_rate, write_project
from semchange_assets_tests.small_project import semchange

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


# Model-labelled words that identify the expected senses of the second paper's test set, up to 1949.
IDENTIFYING = {
    ("aeroplane", "1905"): "balloon airship machine",
    ("aeroplane", "1914"): "gun bomb tank submarine",
    ("aeroplane", "1919"): "train steamer car automobile",
    ("car", "1895"): "motor automobile chauffeur truck lorry taxi garage",
    ("cinema", "1900"): "theatre film",
    ("computer", "1940"): "machine calculator",
    ("flight", "1918"): "aeroplane airplane plane aviation",
    ("record", "1920"): "gramophone phonograph",
    ("bitch", "1785"): "dog whelp puppy hound",
    ("camera", "1785"): "lens microscope telescope",
    ("car", "1785"): "horse chariot cart carriage wagon steed",
    ("cool", "1785"): "shade heat cold",
    ("flight", "1785"): "stair step landing",
    ("mail", "1785"): "letter post passenger",
    ("memory", "1785"): "imagination judgment understanding mind",
    ("mouse", "1785"): "rat cat",
    ("record", "1785"): "paper book document register",
    ("rock", "1785"): "stone sand cliff",
    ("tank", "1785"): "cistern well pond pipe",
    ("tape", "1785"): "ribbon thread pin needle",
    ("train", "1785"): "attendant retinue servant follower equipage",
    ("travel", "1785"): "voyage journey",
}


class Corpus:
    """The reference corpus's lists, which can be tracked again with words renamed or dates shuffled."""

    def __init__(self, project, **settings):
        lineage = Lineage(load_project(project))
        self.settings = lineage.project.settings.senses.model_copy(update=settings)
        files = lineage.published(*sources(self.settings), Embeddings)
        self.texts = files(Documents).filter(status="kept").collect()
        self.lists, self.vectors = files(Coordinations).collect(), files(Embeddings).collect()
        voices = self.texts.select("doc_id", "year", VOICE)
        self.listers = self.lists.join(voices, on="doc_id").select("term", "year", "voice").unique()

    def track(self, words, lists=None, texts=None):
        lists, texts = self.lists if lists is None else lists, self.texts if texts is None else texts
        years = self.settings.slice or 10
        edges = count_edges(lists.join(texts.select("doc_id", "year"), on="doc_id"))
        rules = self.settings.model_dump(include={"curvature", "min_edge_count"})
        clusters = cluster_slices(edges, start=1550, slice_years=years, **rules)
        tables = {
            SenseClusters: clusters.with_columns(slice_end=pl.col("slice_start") + years - 1),
            Coordinations: lists,
            Documents: texts,
            Embeddings: self.vectors,
        }
        scan = track_words(self.settings, lambda table: tables[table].lazy(), words)
        return scan(SenseEvents).collect(), scan(SenseEvidence).collect()

    def listed_by(self, authors, when=True):
        counts = self.listers.filter(when).group_by("term").agg(pl.col("voice").n_unique())
        return sorted(counts.filter(pl.col("voice") >= authors)["term"])

    def cosine(self, *pair):
        one, other = (np.array(self.vectors.filter(word=word)["vector"][0]) for word in pair)
        return one @ other / np.linalg.norm(one) / np.linalg.norm(other)

    def draw_pairs(self, rng):
        pairs, used = [], set()
        while len(pairs) < PAIRS_IN_A_ROUND:
            year = int(rng.integers(1650, 1801))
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


def planted(corpus, seed, rounds=ROUNDS):
    """For each pair, the first confirmed novel sense that rests mostly on renamed tokens, with its delay."""
    rng, results, width = np.random.default_rng(seed), [], corpus.settings.slice or 10
    for _ in range(rounds):
        pairs = pl.DataFrame(corpus.draw_pairs(rng), ["target", "term", "since"], orient="row")
        dated = corpus.lists.join(corpus.texts.select("doc_id", "year"), on="doc_id").join(
            pairs, on="term", how="left"
        )
        marked = dated.with_columns(renamed=(pl.col("year") >= pl.col("since")).fill_null(False))
        lists = marked.with_columns(term=pl.when("renamed").then("target").otherwise("term")).drop("year")
        events, evidence = corpus.track(pairs["target"].to_list(), lists=lists)
        shares = evidence.join(lists, on=["doc_id", "position"]).group_by("event_id").agg(pl.mean("renamed"))
        found = events.join(shares, on="event_id").filter(
            pl.col("kind").str.starts_with("novel"), pl.col("renamed") > 0.5
        )
        for target, _, year in pairs.rows():
            own = found.filter(word=target).sort("year")
            results.append((own["year"][0] // width - year // width, own["kind"][0]) if len(own) else None)
    hits = [each for each in results if each]
    print(
        f"planted: {len(hits)} of {len(results)} confirmed; median delay "
        f"{median(delay for delay, _ in hits)} slices; "
        f"{sum(delay < 0 for delay, _ in hits)} dated too early; "
        f"{mean(kind == 'novel_unrelated' for _, kind in hits):.0%} in a path of their own"
    )


def stable(corpus):
    events, _ = corpus.track(STABLE)
    suggested, confirmed = (events["kind"] != "existing").sum(), events["confirmed"].sum()
    print(
        f"stable words: {suggested / len(STABLE):.1f} suggested and {confirmed / len(STABLE):.2f} confirmed "
        f"events each"
    )


def shuffled(corpus, seed):
    words = corpus.listed_by(100)
    texts = corpus.texts.with_columns(
        corpus.texts.select("year", "bin").sample(fraction=1, shuffle=True, seed=seed)
    )
    events, _ = corpus.track(words, texts=texts)
    alarms = events.filter("confirmed")["word"].n_unique()
    print(
        f"shuffled dates: {alarms} of {len(words)} words ({alarms / len(words):.1%}) have a confirmed event"
    )


def test_set(project, reference):
    """As published, and then with identifying words and with its blank term filled in."""
    published = reference / "gold" / "wsc_testset" / "events.tsv"
    print(semchange(project, "evaluate", "senses", published).stdout)
    events = pl.read_csv(published, separator="\t", infer_schema=False).with_columns(
        pl.col("term").fill_null("car")
    )
    words = [IDENTIFYING.get(key) for key in events.select("term", "t_DI").rows()]
    events.with_columns(words=pl.Series(words)).write_csv(project / "expected.csv")
    print(semchange(project, "evaluate", "senses", project / "expected.csv").stdout)


def run(folder, reference, spacy, seed):
    project = write_project(folder / "whole", reference)
    with (project / "semchange.toml").open("a") as settings:
        settings.write("[senses]\n")
    measure(project, "run", "embeddings")
    for stage in [*project.glob("data/store/sense_*"), *project.glob("data/store/coordinations")]:
        shutil.rmtree(stage)
    cost = measure(project, "run", "sense_events")
    tagging = count(project, "select count(*) from tagged_tokens") / spacy_rate(project, spacy)
    print(f"{count(project, 'select count(distinct word) from sense_events'):,} words: {cost}")
    print(
        f"1/{tagging / cost.cpu_seconds:.0f} of the {tagging:,.0f} CPU s that spaCy would take to tag the "
        f"corpus"
    )
    corpus = Corpus(project)
    planted(corpus, seed)
    stable(corpus)
    shuffled(corpus, seed)
    test_set(project, reference)
