"""A table's main figure, for its page in the Dagster UI."""

from base64 import b64encode
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import polars as pl

from semchange_assets.warehouse.table import Scan, Table
from semchange_assets.warehouse.tables import (
    change,
    constructions,
    discovery,
    marts,
    models,
    senses,
    usages,
    vectors,
)

if TYPE_CHECKING:
    from semchange_assets.report.parts import Figure

MOST_FIGURES = 4
_PICTURED = (
    *(
        marts.CorpusComposition,
        marts.ConstructionFrequencies,
        vectors.EmbeddingBenchmarks,
        senses.SenseEvents,
    ),
    *(discovery.WordChange, usages.UsageSenseShares),
    *(constructions.BootstrapClusterStats, constructions.CollocateSentiment, constructions.ReadingShares),
    *(models.PosteriorSummaries, models.PosteriorPredictions),
    *(change.ChangeTests, change.ChangeCurves, change.ConsensusClusters, change.ClusterShares),
)


def main_images(table: type[Table], scan: Scan) -> list[str]:
    """As PNG in base 64. `scan` gives the tables of the table's own step."""
    if table not in _PICTURED:
        return []
    import vl_convert

    figures = [figure for figure in _figures(table, scan) if len(figure.rows)][:MOST_FIGURES]
    specs = (figure.spec() | {"title": figure.title} for figure in figures)
    return [b64encode(vl_convert.vegalite_to_png(spec, allowed_base_urls=[])).decode() for spec in specs]


def _figures(table: type[Table], scan: Scan) -> "Iterator[Figure]":
    from semchange_assets.report import corpus, discovery_section, sense_section
    from semchange_assets.report import study_figures as study

    def rows(of: type[Table] = table) -> pl.DataFrame:
        return scan(of).collect()

    match table:
        case marts.CorpusComposition:
            yield corpus.genres(rows())
        case vectors.EmbeddingBenchmarks:
            yield corpus.benchmarks(rows())
        case marts.ConstructionFrequencies:
            for (name,), own in rows().group_by("study", maintain_order=True):
                yield replace(study.frequency(own), title=str(name))
        case constructions.BootstrapClusterStats:
            yield replace(
                study.sample_sizes(rows(), "optimal_k", "best number of clusters"), title="Replicates"
            )
        case constructions.CollocateSentiment:
            yield study.sentiment(rows(), models.PosteriorPredictions.frame())
        case constructions.ReadingShares:
            yield study.shares("readings", "Readings", "", rows(), "reading")
        case models.PosteriorSummaries | models.PosteriorPredictions:
            yield study.triptych(rows(models.PosteriorPredictions))
        case change.ChangeTests | change.ChangeCurves:
            yield from study.measures(rows(change.ChangeCurves))
        case change.ConsensusClusters | change.ClusterShares:
            yield study.clusters(rows(change.ClusterShares))
        case senses.SenseEvents:
            yield sense_section.event_counts(scan(table).select("confirmed", "year").collect())
        case discovery.WordChange:
            yield discovery_section.top_words(rows())
        case usages.UsageSenseShares:
            yield from discovery_section.sense_shares(scan)
