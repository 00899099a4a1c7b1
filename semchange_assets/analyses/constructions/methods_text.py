"""A study's paragraph of the methods text."""

from collections.abc import Iterator

import polars as pl

from semchange_assets.analyses.constructions.method.measures import CHANGED_FROM, OVERALL, measure_named
from semchange_assets.analyses.constructions.settings import StudySettings
from semchange_assets.analyses.constructions.tables.change import ChangeTests, OrdinaryFrames, Robustness
from semchange_assets.analyses.constructions.tables.hits import CollocateSamples, CollocateSentiment
from semchange_assets.analyses.constructions.tables.models import PosteriorSummaries
from semchange_assets.analyses.constructions.tables.profile import (
    Collexemes,
    PeriodCollexemes,
    PeriodMergers,
    TypeCurves,
)
from semchange_assets.analyses.constructions.wording import name_frames
from semchange_assets.coding.hit_tables import Attestations, ImportedHits
from semchange_assets.coding.tables import CodeShares, CodeTests
from semchange_assets.engine.scan import Scan
from semchange_assets.engine.table import Table
from semchange_assets.project.hashing import hash_value
from semchange_assets.project.settings import Settings


def describe(scan: Scan, settings: Settings, name: str, study: StudySettings) -> Iterator[str]:
    hits = scan(Attestations).filter(study=name).select("status", "corrected").collect()
    origin = ""
    if study.hits:
        origin = (
            f" in a concordance (fingerprint "
            f"{hash_value(scan(ImportedHits).filter(study=name).collect().rows())[:12]})"
        )
    yield (
        f"The study of {study.summary()} follows Fonteyn & Manjavacas (2021). Of {len(hits):,} hits{origin}"
        f"{study.limits('exclude', 'exclude_collocates')}, "
        f"{(hits['status'] == 'kept').sum():,} were kept, and {hits['corrected'].sum():,} were corrected or "
        f"excluded by the researcher."
    )
    if study.collocate:
        side = "either side" if study.side == "either" else f"the {study.side}"
        yield (
            f"Where it was not given, the collocate was chosen by rule, within {study.window} words on "
            f"{side}."
        )
    if len(scan(CollocateSamples).head(1).collect()):
        yield from _samples(scan, settings, study)
    yield from _tests(scan, study)
    yield from _profile(scan, study)


def _samples(scan: Scan, settings: Settings, study: StudySettings) -> Iterator[str]:
    evened = ", cut to the size of the smallest sample" if study.even_bins else ""
    yield (
        f"From each bin with at least {study.min_hits} hits, up to {study.max_hits} were sampled{evened}, "
        f"with no author above "
        f"{study.max_author_share:.0%} where that was possible. In each of {study.replicates:,} bootstrap "
        f"replicates of {study.draws} draws, the "
        "distinct collocates were clustered by complete linkage on cosine distance, at the cut with the best "
        "silhouette."
    )
    if not scan(CollocateSentiment).collect()["sentiment"].count():
        return
    is_own = settings.sentiment.positive and settings.sentiment.negative
    anchors = (
        "the researcher's own"
        if is_own
        else "those that the VADER lexicon (Hutto & Gilbert 2014) rates as clearly so"
    )
    partly = (
        ", or for one pole the researcher's own"
        if not is_own and (settings.sentiment.positive or settings.sentiment.negative)
        else ""
    )
    yield (
        "Sentiment is the mean cosine with positive less that with negative anchor words "
        f"({anchors}{partly}), relative to words of like frequency."
    )


def _profile(scan: Scan, study: StudySettings) -> Iterator[str]:
    def has(table: type[Table], *conditions: pl.Expr) -> bool:
        return bool(len(scan(table).filter(True, *conditions).head(1).collect()))

    if has(Collexemes) or has(PeriodCollexemes):
        yield (
            "Collexemes (Stefanowitsch & Gries 2003) were ranked by G², and tested by a jackknife of the "
            "log odds ratio over authors, with the Benjamini-Hochberg adjustment."
        )
    if has(TypeCurves):
        yield (
            f"Type accumulation curves (Säily & Suomela 2009) rest on {study.permutations:,} random "
            "orders of the authors."
        )
    if has(PeriodMergers):
        yield (
            "Periods were suggested by neighbour clustering (Gries & Hilpert 2008), with Ward's "
            "criterion on authors."
        )
    if has(CodeShares):
        tested = ", and were tested by permuting the dates among authors" * has(
            CodeTests, pl.col("p_value").is_not_null()
        )
        tested += ", and again within genres" * has(CodeTests, pl.col("within_genre") != "untestable")
        yield (
            "The shares of the researcher's categories come from a random sample of each bin, or from "
            f"all of it{tested}. Any parts of a bin that were coded in different proportions were "
            "weighted by their size."
        )


def _tests(scan: Scan, study: StudySettings) -> Iterator[str]:
    """Only what was run."""
    tests = scan(ChangeTests).drop_nulls("p_value").remove(measure=OVERALL).collect()
    if len(tests):
        yield (
            f"Change was tested by up to {study.permutations:,} permutations of the bin labels among authors "
            "of similar size, with Holm's adjustment over these measures: "
            f"{', '.join(measure_named(each).words.title.lower() for each in tests['measure'])}."
        )
    yield from filter(None, (measure_named(each).words.method for each in tests["measure"]))
    if run := [*scan(Robustness).drop_nulls("p_value").collect()["control"].unique(maintain_order=True)]:
        yield f"Tests that passed were repeated {', '.join(each.replace('_', ' ') for each in run)}."
    for count in scan(ChangeTests).filter(pl.col("frames") > 0, measure=OVERALL).collect()["frames"]:
        yield (
            "The shift in meaning and the growth in frequency were standardised by the median and quartiles "
            f"of {name_frames(scan(OrdinaryFrames).collect())}, which have the construction's shape and "
            f"frequency, and come from the same texts; {count} of them have an overall score. That is the "
            "sum of the two, over √2. The construction counts as changed if its own "
            f"is at least {CHANGED_FROM}; a part cannot raise it if it is within chance, or fails a control "
            "other than that within sources."
        )
    if len(scan(PosteriorSummaries).collect()):
        yield (
            "Linear and monotonic (Bürkner & Charpentier 2020) Bayesian regressions, with 4 chains of "
            f"{study.posterior_draws:,} draws, estimate the trends from each author's jackknife pseudo-value "
            "in each bin. Authors, genres and sources are varying effects, and models are compared by "
            "leaving out authors."
        )
        if study.paper_regression:
            yield "The paper's regressions on bootstrap replicates and on types were fitted too."
