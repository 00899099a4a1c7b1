"""The ranking on the reference corpus: its cost, and planted changes."""

import shutil
from functools import partial

import numpy as np
import polars as pl
from joblib import cpu_count

from semchange_assets.analyses.ranking.method.contexts import DIMENSIONS, WINDOW, train_contexts
from semchange_assets.analyses.ranking.method.preparation import PreparedCorpus
from semchange_assets.analyses.ranking.method.ranking import rank
from semchange_assets.analyses.ranking.method.text import Texts, write_texts
from semchange_assets.analyses.ranking.settings import DiscoverySettings
from semchange_assets.analyses.ranking.tables import ContextVectors, WordChange
from semchange_assets.analysis import Lineage
from semchange_assets.engine.workers import LocalWorkers
from semchange_assets.foundation.tables.corpus import Documents
from semchange_assets.foundation.tables.index import TokenIndex
from semchange_assets.foundation.tables.uses import UseVectors
from semchange_assets.registry import load_project
from semchange_assets.vectors.gensim_trainer import Recipe, train_on_lines, write_lines
from semchange_assets.vectors.text import EncodedCorpus
from semchange_assets_tests.benchmarks.measuring import measure, write_project
from semchange_assets_tests.benchmarks.vectors import timed
from semchange_assets_tests.small_project import build

SETTINGS = DiscoverySettings()
PLANTED, FEWEST_USES, MOST_USES, LIKE_WORDS = 150, 200, 20_000, 100
# What each kind does to a word's uses from its cut on: the uses added for each of its own.
KINDS = {"half": 1, "a third": 0.5, "only rarer": -0.8}


def gensim_cpu_seconds(texts, documents, words, folder):
    """For all bins, by one epoch on the last. On one thread, as if all cores would scale perfectly."""
    spans = texts.spans.join(documents.filter(pl.col("bin") == pl.max("bin")), on="doc_id")
    ids = np.concatenate([texts.read(*span) for span in spans.select("start", "length").rows()])
    ids.tofile(folder / "bin.ids")
    corpus = EncodedCorpus(folder / "bin.ids", words, np.bincount(ids + 1, minlength=len(words) + 1)[1:])
    write_lines(corpus, folder / "bin.txt")
    used = np.flatnonzero(corpus.counts >= 5)
    corpus = EncodedCorpus(corpus.path, [words[at] for at in used], corpus.counts[used])
    one_epoch = Recipe(DIMENSIONS, WINDOW, epochs=1)
    seconds = timed(lambda: train_on_lines(corpus, folder / "bin.txt", one_epoch))[2]
    return seconds * Recipe().epochs * texts.spans["length"].sum() / len(ids)


def plant(corpus, vocabulary, path, rng):
    """Renames later uses of a random word. Gives the texts, and each target with its kind, donor and bin."""
    spans, words = corpus.company.texts.spans, vocabulary["word"].to_list()
    ids = np.fromfile(corpus.texts.path, np.int32)
    periods = np.repeat(spans["period"].to_numpy().astype(np.int8), spans["length"].to_numpy())
    counts = np.array([np.bincount(ids[periods == at] + 1, minlength=len(words) + 1)[1:] for at in range(8)])
    is_free = np.zeros(len(words), bool)
    is_free[corpus.company.targets] = True
    is_free &= (counts >= 5).all(axis=0) & (vocabulary["as_name"] < vocabulary["uses"] / 9).to_numpy()
    planted = []
    for kind in [*KINDS] * PLANTED:
        uses, cut = np.exp(rng.uniform(np.log(FEWEST_USES), np.log(MOST_USES))), rng.integers(2, 7)
        target = donor = np.where(is_free, np.abs(counts.sum(axis=0) - uses), np.inf).argmin()
        is_free[target], later = False, counts[cut:].sum(axis=0)
        count = int(abs(KINDS[kind]) * later[target])
        if KINDS[kind] > 0:
            donor = rng.choice(np.flatnonzero(is_free & (later >= 1.5 * count) & (later <= 8 * count)))
            is_free[donor] = False
        planted.append((kind, target, donor, cut, count))
    places = np.flatnonzero(np.isin(ids, [donor for _, _, donor, _, _ in planted], kind="table"))
    own, when = ids[places], periods[places]
    for _, target, donor, cut, count in planted:
        renamed = rng.choice(places[(own == donor) & (when >= cut)], count, replace=False)
        ids[renamed] = words.index("<RARE>") if donor == target else target
    ids.tofile(path)
    rows = [
        (kind, words[target], words[donor], corpus.periods["bin"][int(cut)])
        for kind, target, donor, cut, _ in planted
    ]
    counted = vocabulary.with_columns(uses=np.bincount(ids + 1, minlength=len(words) + 1)[1:])
    return (
        Texts(path, corpus.texts.spans),
        counted,
        pl.DataFrame(rows, ["kind", "word", "donor", "bin"], orient="row"),
    )


def _run_task(datings, move):
    return dict(zip(datings, move(), strict=True))


class Stored:
    """What a project's ranking was made from."""

    def __init__(self, project, folder):
        tables = Documents, ContextVectors, WordChange, UseVectors, TokenIndex
        self.scan = Lineage(load_project(project)).published(*tables)
        self.vocabulary = self.scan(ContextVectors).collect()
        kept = self.scan(Documents).filter(status="kept")
        self.documents = kept.select("doc_id", "bin", "year", "author", "genre").collect()
        parts = (
            (pl.read_parquet(path), pl.read_parquet(path.with_stem("numbered_texts")))
            for path in sorted(project.glob("data/store/context_vectors/*/*/shard_words.parquet"))
        )
        self.texts = write_texts(parts, self.vocabulary["word"].to_list(), folder / "texts.ids")


def ranked(texts, documents, vocabulary, uses, seed):
    corpus, workers, runs = (
        PreparedCorpus.of(texts, documents, vocabulary, uses, SETTINGS.min_uses, seed),
        LocalWorkers(cpu_count()),
        {},
    )
    for part in workers.map([partial(_run_task, *task) for task in corpus.tasks(SETTINGS.shuffles)]):
        runs |= part
    workers.release()
    return rank(corpus, runs).words.with_columns(word=pl.format("{}/{}", "word", "pos"))


def print_recovery(ranking, planted):
    """A planted word that is set aside, as a spelling or otherwise, counts as below all others."""
    others = ranking.filter(~pl.col("word").is_in([*planted["word"], *planted["donor"]]))
    sizes, scores = np.log(others["uses"].to_numpy()), others["score"].to_numpy()

    def beaten(uses, score):
        return (
            0.0
            if score is None
            else (scores[np.argsort(np.abs(sizes - np.log(uses)))[:LIKE_WORDS]] < score).mean()
        )

    found = planted.join(ranking, on="word", how="left")
    found = found.with_columns(auc=pl.Series([beaten(*row) for row in found.select("uses", "score").rows()]))
    summary = [
        pl.len(),
        pl.col("score").count().alias("ranked"),
        pl.mean("auc"),
        (pl.std("auc") / pl.len().sqrt()).alias("se"),
        (pl.col("verdict") == "changed").mean().alias("changed"),
        (pl.col("verdict") == "drift").mean().alias("drift"),
        (pl.col("verdict") == "genre").mean().alias("genre"),
        (pl.col("bin") == pl.col("change_bin")).mean().alias("dated"),
    ]
    print(found.group_by("kind", maintain_order=True).agg(summary))
    print(found.filter(kind="half").group_by(pl.col("uses").log10().floor()).agg(summary).sort("uses"))


def run(folder, reference, seed):
    project = write_project(folder / "whole", reference)
    with (project / "semchange.toml").open("a") as settings:
        settings.write("[discovery]\n")
    build(project, "token_index")
    for table in ("context_vectors", "use_vectors", "word_change"):
        shutil.rmtree(project / "data" / "store" / table, ignore_errors=True)
    cost = measure(project, "run", "word_change")
    stored = Stored(project, folder)
    texts, documents, vocabulary = stored.texts, stored.documents, stored.vocabulary
    words = vocabulary["word"].to_list()
    baseline = gensim_cpu_seconds(texts, documents, words, folder)
    print(f"ranking: {cost}\ngensim: {baseline:.0f} CPU s, or {baseline / cpu_count():.0f} s on all cores")

    pl.Config(tbl_rows=40, tbl_cols=10, tbl_width_chars=170, fmt_str_lengths=50, float_precision=3)
    # Words are renamed in the counts alone, so the encoder's view is left out.
    rng, unread = np.random.default_rng(seed), UseVectors.frame().lazy()
    corpus = PreparedCorpus.of(texts, documents, vocabulary, unread, SETTINGS.min_uses, seed)
    changed, counted, planted = plant(corpus, vocabulary, folder / "planted.ids", rng)
    vectors = pl.Series(train_contexts(changed, words, seed)).arr.to_list()
    print_recovery(ranked(changed, documents, counted.with_columns(vector=vectors), unread, seed), planted)
