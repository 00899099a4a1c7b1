"""The ranking on real text: known shifts beside stable words, its top, other seeds, and shuffled dates."""

from pathlib import Path

import polars as pl
from sklearn.metrics import roc_auc_score

from semchange_assets.analyses.ranking.method.contexts import train_contexts
from semchange_assets.analyses.ranking.tables import WordChange
from semchange_assets.engine.build import Declared
from semchange_assets.engine.scan import Scan
from semchange_assets.foundation.stages.uses import USES_OF_A_WORD, read_uses
from semchange_assets.foundation.tables.uses import UseVectors
from semchange_assets.inference.authors import AUTHOR_ID
from semchange_assets_tests.benchmarks.discovery import Stored, ranked
from semchange_assets_tests.benchmarks.histories import write_histories
from semchange_assets_tests.small_project import build

TOP, OTHER_SEEDS = 50, range(2, 6)


def listed(reference):
    """Choices were made on alternate rows of shifts.tsv, and on more_words.tsv, which is model-labelled."""
    gold, columns = reference / "gold" / "histories", ("corpus", "word", "list", "is_shifted")
    is_shifted, is_odd = pl.col("kind") == "shifted", pl.int_range(pl.len()).over("kind") % 2 == 0
    shifts, words, more = (
        pl.read_csv(path, separator="\t")
        for path in (gold / "shifts.tsv", gold / "words.tsv", Path(__file__).with_name("more_words.tsv"))
    )
    half = pl.when(is_odd).then(pl.lit("shifts, for choosing")).otherwise(pl.lit("shifts, the other half"))
    return pl.concat(
        each.select(columns)
        for each in (
            shifts.with_columns(corpus=pl.lit("english"), list=pl.lit("shifts"), is_shifted=is_shifted),
            shifts.with_columns(corpus=pl.lit("english"), list=half, is_shifted=is_shifted),
            words.with_columns(list=pl.lit("words"), is_shifted=pl.col("sense") != "stable"),
            more.with_columns(list=pl.lit("more words"), is_shifted=is_shifted),
        )
    )


def print_rates(ranking, words):
    """A word that is not ranked counts as the lowest."""
    for (name,), own in (
        words.join(ranking, on="word", how="left").sort("list").group_by("list", maintain_order=True)
    ):
        auc = roc_auc_score(own["is_shifted"], own["score"].fill_null(-99))
        called = own.group_by("is_shifted").agg((pl.col("verdict") == "changed").sum(), pl.len())
        print(f"{name}: AUC {auc:.3f}; changed, by whether shifted: {called.sort('is_shifted').rows()}")


def with_seed(stored, words, seed):
    """New vectors of context, shuffles, and samples of these words. The other words keep their samples."""
    texts, settings = stored.documents.select("doc_id", "bin", AUTHOR_ID), Declared(seed=seed, language="en")
    most, earlier = USES_OF_A_WORD // texts["bin"].n_unique(), Scan({UseVectors: []})
    drawn = (
        UseVectors.checked(rows).lazy()
        for own in texts.partition_by("bin")
        for _, rows in read_uses(stored.scan, settings, words, most, earlier, "", own)
    )
    uses = pl.concat([stored.scan(UseVectors).filter(~pl.col("word").is_in(words.implode())), *drawn])
    vectors = train_contexts(stored.texts, stored.vocabulary["word"].to_list(), seed)
    vocabulary = stored.vocabulary.with_columns(vector=pl.Series(vectors).arr.to_list())
    return ranked(stored.texts, stored.documents, vocabulary, uses, seed)


def run(folder, reference):
    pl.Config(tbl_rows=TOP, tbl_cols=10, tbl_width_chars=170, fmt_str_lengths=50)
    for corpus in ("court", "english"):
        if not (project := folder / corpus).exists():
            settings = write_histories(project, reference, corpus) / "semchange.toml"
            settings.write_text(settings.read_text().split("[constructions")[0] + "[discovery]\n")
        build(project, "word_change")
        stored, words = Stored(project, folder), listed(reference).filter(corpus=corpus)
        ranking = stored.scan(WordChange).with_columns(word=pl.format("{}/{}", "word", "pos")).collect()
        neighbours = pl.col("^neighbours_.*$").list.head(4).list.join(", ")
        print(corpus, ranking["verdict"].value_counts().rows())
        print(ranking.select("word", "verdict", "kind", "change_bin", neighbours).head(TOP))
        print_rates(ranking, words)
        dealt = stored.documents.with_columns(pl.col("bin", "year").shuffle(2))
        shuffled = ranked(stored.texts, dealt, stored.vocabulary, stored.scan(UseVectors), 2)
        print("with the texts' dates shuffled:", shuffled["verdict"].value_counts().rows(), flush=True)

    words = words.filter(pl.col("list").is_in(["shifts", "words"]))
    read = (
        stored.scan(UseVectors).select(pl.col("word").unique()).collect().join(words, on="word", how="semi")
    )
    rankings = [ranking.select("word", "score", "verdict")]
    for seed in OTHER_SEEDS:
        rankings.append(with_seed(stored, read["word"].sort(), seed).select(rankings[0].columns))
        print_rates(rankings[-1], words)
        verdicts = pl.concat(rankings).join(words, on="word", how="semi").group_by("word").agg("verdict")
        unsteady = verdicts.filter(pl.col("verdict").list.n_unique() > 1)
        print(
            f"{len(unsteady)} of {len(verdicts)} words vary over {len(rankings)} seeds:",
            unsteady.rows(),
            flush=True,
        )
