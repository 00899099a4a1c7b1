"""Vectors from counts on the whole corpus, against gensim's rate at Fonteyn and Manjavacas's settings."""

import shutil
import time

import numpy as np
import polars as pl

from semchange_assets import open_project
from semchange_assets.vectors.gensim_trainer import Recipe, train_on_lines, write_lines
from semchange_assets.vectors.similarity import read_pairs, score_spaces
from semchange_assets.vectors.text import encode_corpus
from semchange_assets_tests.benchmarks.measuring import count, measure, write_project


def encoded(project, most_shards=None):
    """The project's lemmas as ids, and as lines for gensim's `corpus_file` mode."""
    shards = sorted(project.glob("data/store/tagged_tokens/*/*/tagged_tokens.parquet"))
    shards = shards[:: len(shards) // most_shards or 1] if most_shards else shards
    corpus = encode_corpus(lambda: map(pl.read_parquet, shards), "lemma", None, project / "corpus.ids")
    write_lines(corpus, project / "corpus.txt")
    return corpus, project / "corpus.txt"


def timed(work):
    started, cpu = time.monotonic(), time.process_time()
    result = work()
    return result, time.monotonic() - started, time.process_time() - cpu


def gensim_cpu_seconds(project):
    corpus, lines = encoded(project, most_shards=2)
    _, _, one_epoch = timed(lambda: train_on_lines(corpus, lines, Recipe(epochs=1)))
    return (
        count(project, "select sum(count) from embeddings")
        * Recipe().epochs
        * one_epoch
        / corpus.counts.sum()
    )


def similarity_scores(reference, spaces):
    """By set and space, on the pairs that all the spaces cover."""
    sets = (read_pairs(path.read_text(), path.name) for path in sorted(reference.glob("gold/wordsim/*.txt")))
    return np.array([[row["spearman"] for row in score_spaces(pairs, spaces)] for pairs in sets])


def run(folder, reference):
    project = folder / "whole" if (folder / "whole").exists() else write_project(folder / "whole", reference)
    measure(project, "run", "token_index")
    shutil.rmtree(project / "data" / "store" / "embeddings", ignore_errors=True)
    cost, theirs = measure(project, "run", "embeddings"), gensim_cpu_seconds(project)
    print(f"counts: {cost}\ngensim: {theirs:,.0f} CPU s, or {theirs / cost.cpu_seconds:.0f} times as long")
    scores = similarity_scores(reference, {"ours": open_project(project).vectors()})[:, 0]
    print(
        f"mean Spearman {scores.mean():.3f}; odd sets {scores[::2].mean():.3f}, even "
        f"{scores[1::2].mean():.3f}"
    )
