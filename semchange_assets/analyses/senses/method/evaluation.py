"""Looking for expected events among a word's senses, as in section 4 of Tahmasebi & Risse (2017)."""

from typing import NamedTuple

import polars as pl

from semchange_assets.corpus.gold_senses import Expected

# Where each class must show: an evolved sense inside a unit, a related one in a path, a homonym in its own.
EXPECTED_FORMS = {
    "evolved": ("broadening", "narrowing", "split", "merge"),
    "novel_related": ("novel_related",),
    "novel_unrelated": ("novel_unrelated", "existing"),  # a new word's first sense has its own path too
    "lost": ("lost",),
    "existing": (),
    "stable": (),
}


class Outcome(NamedTuple):
    """The first years of the slices in which each was seen, if it was."""

    clustered: int | None
    found: int | None
    confirmed: int | None


def look_for(expected: Expected, clusters: pl.DataFrame, events: pl.DataFrame, slice_years: int) -> Outcome:
    """From the expected year's slice on. The frames are as `sense_clusters` and `sense_events`."""

    def identifies(terms: pl.Expr) -> pl.Expr:
        """By a term, or by either word of one."""
        names = pl.concat_list(terms, terms.list.join(" ").str.split(" "))
        return (
            names.list.set_intersection(list(expected.words)).list.len() > 0
            if expected.words
            else pl.lit(True)
        )

    own = clusters.filter(
        pl.col("cluster_id").is_in(clusters.filter(term=expected.term)["cluster_id"].implode())
    )
    senses = own.filter(pl.col("term") != expected.term).group_by("cluster_id", "slice_start").agg("term")
    starts = senses.filter(identifies(pl.col("term")))["slice_start"].to_list()
    since = expected.year - slice_years + 1
    if expected.kind == "lost":  # its evidence is the end of its last cluster
        clustered = max(starts) + slice_years if starts else None
    else:
        clustered = min((start for start in starts if start >= since), default=None)
    if clustered is None or not EXPECTED_FORMS[expected.kind]:
        return Outcome(clustered, clustered, None)
    fitting = events.filter(
        pl.col("word") == expected.term,
        pl.col("kind").is_in(EXPECTED_FORMS[expected.kind]),
        pl.col("year") >= since,
        identifies(pl.col("terms")),
    )
    return Outcome(
        clustered, *(min(each["year"], default=None) for each in (fitting, fitting.filter("confirmed")))
    )
