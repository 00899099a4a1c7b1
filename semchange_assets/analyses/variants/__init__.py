"""Ways of saying one thing, and how one replaces another. This function is for notebooks."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    import pandas as pd


class VariantFit(NamedTuple):
    """As the tables `variant_shapes`, `variant_summaries`, `variant_curves` and `variant_authors`."""

    shapes: "pd.DataFrame"
    summaries: "pd.DataFrame"
    curves: "pd.DataFrame"
    authors: "pd.DataFrame"


def fit_variants(
    hits: Any, *, variant: str = "variant", predictors: Sequence[str] = (), seed: int = 1
) -> VariantFit:
    """How each variant's share moves over time, allowing for authors and any predictors.

    Takes `hits` with `year`, `author`, the column `variant` and the `predictors`. A range of years is given
    by `last_year`, or as text such as "1650-1699". Gives the shapes, summaries, curves and authors.

    >>> fit_variants(hits, variant="is_harm").shapes
    """
    import polars as pl

    from semchange_assets.analyses.variants.method.curves import follow_variants
    from semchange_assets.corpus.dates import parse_date
    from semchange_assets.corpus.texts import Unreadable
    from semchange_assets.inference.authors import with_author_ids
    from semchange_assets.project.frames import as_polars

    predictors = [predictors] if isinstance(predictors, str) else predictors
    rows = as_polars(hits, "hits", "year", "author", variant, *predictors).drop_nulls(["year", variant])
    if not rows["year"].dtype.is_numeric():
        written = rows["year"].cast(pl.String)
        try:
            dates = {date: parse_date(date) for date in written.unique()}
        except Unreadable as reason:
            raise ValueError(f"A hit cannot be used, because {reason}.") from None
        rows = rows.with_columns(
            pl.DataFrame([dates[date] for date in written], ["year", "last_year"], orient="row")
        )
    rows = with_author_ids(rows).select(
        "author_id",
        *(pl.col(name).alias(f"by {number}") for number, name in enumerate(predictors)),
        year=pl.col("year").cast(pl.Float64),
        last_year=pl.coalesce("^last_year$", "year").cast(pl.Float64),
        variant=pl.col(variant).cast(pl.String),
    )
    courses = follow_variants(rows, rows["variant"].unique().sort().to_list(), predictors, seed)

    def united(part: str) -> "pd.DataFrame":
        parts = ((name, getattr(course, part)) for name, course in courses.items())
        found = [
            pl.DataFrame(own).select(pl.lit(name).alias("variant"), pl.all())
            for name, own in parts
            if own is not None
        ]
        return (pl.concat(found, how="diagonal_relaxed") if found else pl.DataFrame()).to_pandas()

    return VariantFit(*map(united, ("verdict", "summaries", "curves", "authors")))
