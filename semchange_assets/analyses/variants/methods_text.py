"""A study of variants' paragraph of the methods text."""

from collections.abc import Iterator

import polars as pl

from semchange_assets.analyses.variants.settings import VariantSettings
from semchange_assets.analyses.variants.tables import VariantHits, VariantShapes, VariantSummaries
from semchange_assets.engine.scan import Scan


def describe(scan: Scan, study: VariantSettings) -> Iterator[str]:
    shapes, parameters = scan(VariantShapes).collect(), scan(VariantSummaries).collect()["parameter"]
    sought = "; ".join(f"{name}: {' or '.join(own)}" for name, own in study.queries.items())
    origin = (
        f"coded in the column {study.variant} of a concordance"
        if study.hits
        else f"found by queries ({sought})"
    )
    yield (
        f"The variants {', '.join(shapes['variant'])} were {origin}, in {shapes['hits'].sum():,} "
        f"hits{study.limits()}."
    )
    yield "Their shares have Wilson intervals on an effective sample size from a jackknife over authors."
    if parameters.is_empty():
        return
    has_genre = parameters.str.starts_with("genre: ").any() and "genre" not in study.predictors
    named = ", ".join(["the text's year", *study.predictors, *["genre"] * has_genre])
    yield (
        f"Each variant was set against the others in a Bayesian logistic regression on {named}, with varying "
        "intercepts for authors and for each year of an author. These were integrated out by adaptive "
        "quadrature, and the other parameters drawn by Metropolis-Hastings in four chains, under weak priors."
    )
    if ranged := len(scan(VariantHits).filter(pl.col("last_year") > pl.col("year")).select("year").collect()):
        yield (
            f"For the {ranged:,} hits dated to a range, the year was taken as uniform within it (Berkson "
            "error), and the intervals were widened for texts that crowd towards one end."
        )
    if len(shapes.filter(pl.col("p_free").is_not_null())):
        yield (
            "A natural cubic spline replaced the linear term for the year where a likelihood ratio test "
            "gave p < 0.01."
        )
