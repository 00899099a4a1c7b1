"""The methods text's paragraph on the corpus and the vectors."""

from collections.abc import Iterator
from importlib.metadata import version

import polars as pl

from semchange_assets.engine.scan import Scan
from semchange_assets.foundation.tables.corpus import CorpusComposition, Documents
from semchange_assets.foundation.tables.vectors import Embeddings
from semchange_assets.project.hashing import hash_value
from semchange_assets.project.settings import Settings

_LIBRARIES = (
    "dagster",
    "duckdb",
    "polars",
    "numpy",
    "numba",
    "scipy",
    "scikit-learn",
    "gensim",
    "pymc",
    "nutpie",
    "arviz",
)


def describe(scan: Scan, settings: Settings) -> str:
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    opening = (
        f"The analysis was made with semchange {version('semchange-assets')} ({libraries}) and the seed "
        f"{settings.seed}."
    )
    return " ".join([opening, *_corpus(scan, settings), _vectors(scan, settings)]).strip()


def _corpus(scan: Scan, settings: Settings) -> Iterator[str]:
    bins = settings.bins.periods()
    spans = (
        f"of {settings.bins.width} years"
        if settings.bins.width
        else f"({', '.join(each.label for each in bins)})"
    )
    yield f"The years {bins[0].first} to {bins[-1].last} were divided into {len(bins)} bins {spans}."
    if not settings.corpora:
        return
    texts = (
        scan(Documents)
        .filter(status="kept")
        .select("doc_id", "year", "author", "genre", "text_hash")
        .collect()
    )
    words = scan(CorpusComposition).select(pl.sum("words")).collect().item()
    yield (
        f"The corpus ({', '.join(settings.corpora)}; fingerprint {hash_value(texts.rows())[:12]}) has "
        f"{len(texts):,} texts and {words:,} words."
    )
    if feeding := [name for name, corpus in settings.corpora.items() if not corpus.studied]:
        yield f"The texts of {', '.join(feeding)} served only to train vectors."
    if settings.cleaning.drop_duplicates:
        yield "Of duplicates and reprints, found by MinHash, the earliest was kept."
    from semchange_assets.corpus.language import can_be_identified

    if settings.cleaning.drop_foreign and can_be_identified(settings.language):
        yield (
            f"Fragments were dropped where fastText and CLD2 agreed that their language is not "
            f"'{settings.language}'."
        )
    whose = "trained by the researcher" if settings.tagger.model else "the model shipped with semchange"
    tagger = "a spaCy pipeline" if settings.tagger.spacy else f"an averaged perceptron ({whose})"
    modernised = (
        "put into modern spelling, " if settings.language == "en" or settings.tagger.spellings else ""
    )
    yield (
        f"The texts were {modernised}tagged by {tagger} and lemmatised, keeping any tags that came with them."
    )


def _vectors(scan: Scan, settings: Settings) -> str:
    vectors = settings.vectors
    count, rarest, length = (
        scan(Embeddings).select(pl.len(), pl.min("count"), pl.col("vector").list.len().max()).collect().row(0)
    )
    if not count:
        return ""
    if vectors.file:
        return (
            f"Vectors of {length} dimensions for {count:,} words were read from "
            f"{vectors.file.replace(chr(92), '/').rpartition('/')[2]}."
        )
    unit = {"lemma": "lemmas", "norm": "modern spellings", "form": "lower-cased forms"}[vectors.train_on]
    made = (
        "Skip-gram vectors (Mikolov et al. 2013) were trained by gensim, with 5 negatives and "
        f"{vectors.epochs} epoch(s),"
        if vectors.trainer == "gensim"
        else "Vectors were made from positive PMI by a truncated SVD (Levy et al. 2015), "
        "also for each of a word's classes,"
    )
    return (
        f"{made} on all bins together, for the {count:,} {unit} that occur at least {rarest} times: "
        f"{vectors.dimensions} dimensions, a window of {vectors.reach()}."
    )
