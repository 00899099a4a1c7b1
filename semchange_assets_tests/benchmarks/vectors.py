"""The two trainers on one bin of 11M words, at the first paper's settings and on all cores."""

import time
from dataclasses import replace

import polars as pl
from joblib import cpu_count

from semchange_assets.tagging.commands import train
from semchange_assets.vectors.gensim_trainer import Recipe, train_on_lines, write_lines
from semchange_assets.vectors.similarity import ENGLISH_SETS, read_pairs, score_spaces
from semchange_assets.vectors.space import keyed_vectors
from semchange_assets.vectors.text import encode_corpus
from semchange_assets_tests.benchmarks.measuring import SIMILARITY_SETS, measure, write_project


def encoded(project, most_shards=None):
    """The project's lemmas as ids for our trainer, and as lines for gensim's `corpus_file` mode."""
    shards = sorted(project.glob("data/store/tagged_tokens/*/*/tagged_tokens.parquet"))
    shards = shards[:: len(shards) // most_shards or 1] if most_shards else shards
    corpus = encode_corpus(lambda: map(pl.read_parquet, shards), "lemma", None, project / "corpus.ids")
    write_lines(corpus, project / "corpus.txt")
    return corpus, project / "corpus.txt"


def timed(work):
    started, cpu = time.monotonic(), time.process_time()
    result = work()
    return result, time.monotonic() - started, time.process_time() - cpu


def run(folder, reference):
    project = write_project(folder / "vectors", reference, "*/1900-1949.jsonl.zst")
    measure(project, "run", "tagged_tokens", "--bin", "1900-1949")
    corpus, lines = encoded(project)
    recipe = Recipe(threads=cpu_count())
    print(f"{corpus.counts.sum():,} words, {len(corpus.words):,} types, {recipe.threads} threads")
    train(corpus, replace(recipe, epochs=1, window=1, dimensions=1))  # compiles
    runs = {
        "semchange": timed(lambda: train(corpus, recipe)),
        "gensim": timed(lambda: train_on_lines(corpus, lines, recipe)),
    }
    for name, (_, seconds, cpu_seconds) in runs.items():
        print(f"{name}: {seconds:.0f} s, {cpu_seconds:.0f} CPU s")
    ours, theirs = runs.values()
    print(f"ratio {theirs[1] / ours[1]:.1f} by the clock, {theirs[2] / ours[2]:.1f} by CPU time")
    spaces = {name: keyed_vectors(corpus.words, vectors) for name, (vectors, *_) in runs.items()}
    sets = ENGLISH_SETS | {
        name: reference / "gold" / "wordsim" / file for name, file in SIMILARITY_SETS.items()
    }
    for name, path in sets.items():
        scores = score_spaces(read_pairs(path.read_text(), name), spaces)
        print(name, *(f"{row['vectors']} {row['spearman']:.3f} ({row['pairs']} pairs)" for row in scores))
