"""The methods paragraph, written from the settings that were used."""

from collections.abc import Iterator
from importlib.metadata import version

import polars as pl

from semchange_assets.project.settings import (
    DiscoverySettings,
    SenseSettings,
    Settings,
    StudySettings,
    UsageSettings,
)
from semchange_assets.warehouse.hashing import hash_value
from semchange_assets.warehouse.table import Scan
from semchange_assets.warehouse.tables.constructions import Attestations, ImportedHits
from semchange_assets.warehouse.tables.corpus import Documents
from semchange_assets.warehouse.tables.marts import CorpusComposition
from semchange_assets.warehouse.tables.senses import SenseClusters, slice_years
from semchange_assets.warehouse.tables.usages import UsageVectors
from semchange_assets.warehouse.tables.vectors import Embeddings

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
_REFERENCES = {
    "Bürkner & Charpentier": "Bürkner, P.-C. & Charpentier, E. (2020). Modelling monotonic effects of "
    "ordinal predictors in Bayesian regression models. British Journal of Mathematical and Statistical "
    "Psychology 73(3).",
    "Dorow et al.": "Dorow, B., Widdows, D., Ling, K., Eckmann, J.-P., Sergi, D. & Moses, E. (2005). Using "
    "curvature and Markov clustering in graphs for lexical acquisition and word sense discrimination. "
    "MEANING-2005.",
    "Dubossarsky et al.": "Dubossarsky, H., Weinshall, D. & Grossman, E. (2017). Outta control: laws of "
    "semantic change and inherent biases in word representation models. EMNLP.",
    "Fonteyn & Manjavacas": "Fonteyn, L. & Manjavacas, E. (2021). Adjusting scope: a computational approach "
    "to case-driven research on semantic change. Computational Humanities Research Conference.",
    "Giulianelli et al.": "Giulianelli, M., Del Tredici, M. & Fernández, R. (2020). Analysing lexical "
    "semantic change with contextualised word representations. ACL.",
    "Hutto & Gilbert": "Hutto, C. J. & Gilbert, E. (2014). VADER: a parsimonious rule-based model for "
    "sentiment analysis of social media text. ICWSM.",
    "Ji et al.": "Ji, S., Satish, N., Li, S. & Dubey, P. (2016). Parallelizing word2vec in shared and "
    "distributed memory. arXiv:1604.04661.",
    "Khodak et al.": "Khodak, M., Saunshi, N., Liang, Y., Ma, T., Stewart, B. & Arora, S. (2018). A la carte "
    "embedding: cheap but effective induction of semantic feature vectors. ACL.",
    "Mikolov et al.": "Mikolov, T., Sutskever, I., Chen, K., Corrado, G. & Dean, J. (2013). Distributed "
    "representations of words and phrases and their compositionality. NIPS.",
    "Tahmasebi & Risse": "Tahmasebi, N. & Risse, T. (2017). On the uses of word sense change for research in "
    "the digital humanities. TPDL.",
}


def methods_text(scan: Scan, settings: Settings) -> tuple[list[str], list[str]]:
    """Paragraphs, and the works that they cite."""
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    opening = (
        f"The analysis was made with semchange {version('semchange-assets')} ({libraries}) and the seed "
        f"{settings.seed}."
    )
    paragraphs = [" ".join([opening, *_corpus(scan, settings), _vectors(scan, settings)])]
    paragraphs += (
        " ".join(_study(scan, settings, name, study)) for name, study in settings.constructions.items()
    )
    if settings.senses:
        paragraphs.append(_senses(scan, settings.senses))
    if settings.discovery:
        paragraphs.append(_ranking(settings.discovery))
    if settings.usages:
        paragraphs.append(_usages(scan, settings.usages))
    return paragraphs, [
        work for cited, work in _REFERENCES.items() if any(cited in each for each in paragraphs)
    ]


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
    if settings.cleaning.drop_foreign:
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
    if vectors.file:
        return (
            f"Vectors of {length} dimensions for {count:,} words were read from "
            f"{vectors.file.replace(chr(92), '/').rpartition('/')[2]}."
        )
    trainer = (
        "by gensim"
        if vectors.trainer == "gensim"
        else "with negatives shared across a window (Ji et al. 2016)"
    )
    unit = {"lemma": "lemmas", "norm": "modern spellings", "form": "lower-cased forms"}[vectors.train_on]
    return (
        f"Skip-gram vectors (Mikolov et al. 2013) were trained on all bins together {trainer}, for the "
        f"{count:,} {unit} "
        f"that occur at least {rarest} times: {vectors.dimensions} dimensions, a window of {vectors.window}, "
        f"5 negatives and {vectors.epochs} epoch(s)."
    )


def _study(scan: Scan, settings: Settings, name: str, study: StudySettings) -> Iterator[str]:
    hits = scan(Attestations).filter(study=name).select("status", "corrected").collect()
    origin = ""
    if study.hits:
        origin = (
            f" in a concordance (fingerprint "
            f"{hash_value(scan(ImportedHits).filter(study=name).collect().rows())[:12]})"
        )
    yield (
        f"The study of {study.summary()} follows Fonteyn & Manjavacas (2021). Of {len(hits):,} hits{origin}, "
        f"{(hits['status'] == 'kept').sum():,} were kept, and {hits['corrected'].sum():,} were corrected or "
        f"excluded by the researcher."
    )
    limits = {
        key: getattr(study, key)
        for key in ("start", "end", "corpora", "genres", "exclude", "exclude_collocates")
    }
    if named := [
        f"{key} = {', '.join(value) if isinstance(value, list) else value}"
        for key, value in limits.items()
        if value
    ]:
        yield f"The search was limited by {'; '.join(named)}."
    if study.collocate:
        side = "either side" if study.side == "either" else f"the {study.side}"
        yield (
            f"Where it was not given, the collocate was chosen by rule, within {study.window} words on "
            f"{side}."
        )
    evened = ", cut to the size of the smallest sample" if study.even_bins else ""
    yield (
        f"From each bin with at least {study.min_hits} hits, up to {study.max_hits} were sampled{evened}, "
        f"with no author above "
        f"{study.max_author_share:.0%} where that was possible. In each of {study.replicates:,} bootstrap "
        f"replicates of {study.draws} draws, the "
        "distinct collocates were clustered by complete linkage on cosine distance, at the cut with the best "
        "silhouette."
    )
    is_own = settings.sentiment.positive and settings.sentiment.negative
    anchors = (
        "the researcher's own"
        if is_own
        else "neighbours of good and bad that the VADER lexicon (Hutto & Gilbert 2014) confirms"
    )
    partly = (
        ", or for one pole the researcher's own"
        if not is_own and (settings.sentiment.positive or settings.sentiment.negative)
        else ""
    )
    yield (
        f"Sentiment is the mean cosine with positive less that with negative anchor words "
        f"({anchors}{partly}). Linear and monotonic "
        f"(Bürkner & Charpentier 2020) Bayesian regressions, with 4 chains of {study.posterior_draws:,} "
        f"draws, describe the trends. Change was "
        f"tested by {study.permutations:,} permutations of the bin labels among authors with similar numbers "
        f"of hits, for the number of clusters, "
        "sentiment, Rao's entropy and energy distance, with Holm's adjustment. Where the data allowed, each "
        "test was repeated within genre, within "
        "corpus, without the most influential collocate, and against random words of the same class from the "
        "same texts."
    )


def _senses(scan: Scan, senses: SenseSettings) -> str:
    years = slice_years(scan(SenseClusters)) or senses.slice
    by_vectors = (
        f", or where their terms' vectors had one of {senses.vector_similarity}"
        if senses.vector_similarity < 1
        else ""
    )
    widened = " A novel or lost sense was also tested with terms whose vectors lay near its own." * (
        senses.vector_similarity < 1
    )
    return (
        f"Senses were tracked after Tahmasebi & Risse (2017), in slices of {years or 'some'} years. Nouns "
        f"listed together at least "
        f"{senses.min_edge_count} time(s) in a slice formed a graph, which was clustered at a curvature of "
        f"{senses.curvature} (Dorow et al. 2005). "
        f"Clusters merged into units at an overlap of {senses.unit_similarity}, and units into paths where "
        f"their terms had a cosine of "
        f"{senses.path_similarity}{by_vectors}. An event was confirmed by a one-sided Fisher test on the "
        f"authors who list the word outside the "
        "event's slice, Bonferroni-Tarone-adjusted over the word's tests, if their share changed at least "
        "threefold and their odds fourfold, and the difference did not fail within "
        f"genre, within corpus or among equally prolific authors.{widened}"
    )


def _ranking(discovery: DiscoverySettings) -> str:
    return (
        f"Lemmas with at least {discovery.min_uses} uses, other than as names, were ranked by change. A "
        f"word's vector in a bin was the mean of its contexts there (after Khodak et al. 2018), in one "
        "skip-gram space shared by all bins, less the drift common to like words. At each cut between "
        "bins, its greatest change in similarity to another word, weighted by the widening or narrowing of "
        "its use, was compared with that in "
        f"{discovery.shuffles} runs with the dates shuffled among authors, at like frequency (Dubossarsky "
        "et al. 2017). Where the data allowed, this was tested, and tested again within genre; the larger "
        "p-value was Benjamini-Hochberg-adjusted over all words."
    )


def _usages(scan: Scan, usages: UsageSettings) -> str:
    encoders = scan(UsageVectors).select("encoder").head(1).collect()["encoder"]
    encoder = "".join(f" ({each})" for each in encoders)
    model = usages.model.replace("\\", "/").rstrip("/").rpartition("/")[2]
    return (
        f"Up to {usages.per_bin} uses of each chosen word were sampled from each bin, evenly over authors, "
        f"and embedded by {model}{encoder}. Change is the average "
        "pairwise cosine distance across a cut between bins (Giulianelli et al. 2020). Its excess over the "
        f"distances within the two sides was tested by {usages.permutations:,} permutations of the dates "
        "among authors, also within genre where the data allowed, with the Benjamini-Hochberg adjustment. "
        f"A change also had to exceed the upper quartile of {usages.controls} random common words. "
        f"The uses were clustered by k-means, at the best silhouette up to {usages.max_senses} clusters."
    )
