"""The report's section on one construction."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import polars as pl

from semchange_assets.constructions.attestations import CONTEXT_CHARACTERS
from semchange_assets.project.settings import Settings
from semchange_assets.report import study_figures as figures
from semchange_assets.report.lines import Sources, spread_over_time, withhold
from semchange_assets.report.parts import Figure, Listing, Section, listing, percent
from semchange_assets.report.verdicts import DRIVERS_NAMED, Statement, statements
from semchange_assets.vectors.text import prepare_word
from semchange_assets.warehouse.table import Scan, Table
from semchange_assets.warehouse.tables import change, constructions, marts, models
from semchange_assets.warehouse.tables.vectors import Embeddings

MOST_ON_THE_MAP, MOST_DRIVERS, NEIGHBOURS = 250, 12, 8
LINES_OF_ALL_STUDIES = 16_000
MOST_LINES_IN_A_BIN = 12  # of one collocate


def _whole_words(column: str, cut_word: str) -> pl.Expr:
    context = pl.col(column)
    return (
        pl.when(context.str.len_chars() >= CONTEXT_CHARACTERS - 2)
        .then(context.str.replace(cut_word, "…"))
        .otherwise(context)
    )


class StudyReport:
    def __init__(self, scan: Scan, settings: Settings, name: str) -> None:
        self.scan, self.settings, self.name = scan, settings, name
        self.study = settings.constructions[name]
        self.hits = self.rows(constructions.Attestations).filter(status="kept")
        self.tests = self.rows(change.ChangeTests)

    def rows(self, table: type[Table]) -> pl.DataFrame:
        return self.scan(table).filter(study=self.name).collect()

    def findings(self) -> list[tuple[Statement, list[str]]]:
        """Each with the collocates whose lines show it best; none stands for all."""
        drivers = self._drivers().head(DRIVERS_NAMED)
        stated = statements(
            self.tests.to_dicts(), self.rows(change.Robustness).to_dicts(), drivers.to_dicts()
        )
        return [(each, drivers["collocate"].to_list() if each.measure == "shift" else []) for each in stated]

    def section(self) -> Section:
        named = (replace(figure, name=f"{self.name}-{figure.name}") for figure in self._figures())
        return (
            Section(f"study-{self.name}", f"{self.name}: {self.study.summary()}", study=self.name)
            .add(named)
            .add(self._listings())
        )

    def evidence(self, sources: Sources) -> dict[str, Any]:
        """What a click shows. Each collocate keeps a line for each of its bins while there is room."""
        room = LINES_OF_ALL_STUDIES // len(self.settings.constructions)
        for by, most in [
            *((["collocate", "bin"], n) for n in range(MOST_LINES_IN_A_BIN, 0, -1)),
            (["collocate"], 2),
        ]:
            if len(chosen := spread_over_time(self.hits, by, most)) <= room:
                break
        unquoted = self.settings.unquoted_corpora() if self.study.quote else self.hits["corpus"].unique()
        chosen = withhold(chosen, list(unquoted)).with_columns(
            left_context=_whole_words("left_context", r"^\S*") + " ",
            right_context=_whole_words("right_context", r"\S*$").str.replace(r"^([^.,;:!?)])", " $1"),
        )
        clusters = (
            self.rows(change.ConsensusClusters).group_by("cluster", maintain_order=True).agg("collocate")
        )
        return {
            "lines": sources.lines(chosen, "collocate"),
            "totals": dict(self.hits["collocate"].value_counts().sort("collocate").rows()),
            "clusters": dict(clusters.rows()),
        }

    def _drivers(self) -> pl.DataFrame:
        has_changed = len(self.tests.filter(measure="shift", verdict="changed"))
        return (
            self.rows(change.ShiftDrivers)
            .sort("contribution", descending=True)
            .head(MOST_DRIVERS * has_changed)
        )

    def _figures(self) -> Iterator[Figure]:
        if self.hits.is_empty():
            return
        counts, predictions = self.rows(marts.ConstructionFrequencies), self.rows(models.PosteriorPredictions)
        yield figures.frequency(counts)
        yield figures.productivity(counts)
        if (classes := self.rows(marts.CollocateClasses))["collocate_pos"].n_unique() > 1:
            yield figures.shares(
                "classes", "Word classes", "Of the collocates of all kept hits.", classes, "collocate_pos"
            )
        readings = self.rows(constructions.ReadingShares)
        caption = (
            f"The researcher's own categories, among the {readings['hits'].sum():,} kept hits that have one."
        )
        yield figures.shares("readings", "Readings", caption, readings, "reading")
        yield from figures.measures(self.rows(change.ChangeCurves))
        yield figures.sample_sizes(self.rows(constructions.BootstrapClusterStats))
        yield figures.sentiment(self.rows(constructions.CollocateSentiment), predictions)
        yield figures.triptych(predictions)
        members = (
            self.rows(change.ConsensusClusters)
            .sort("hits", "collocate", descending=[True, False])
            .head(MOST_ON_THE_MAP)
        )
        if len(members) >= 3:
            keyed = members.with_columns(
                word=pl.Series([prepare_word(each) for each in members["collocate"]])
            )
            vectors = keyed.lazy().join(self.scan(Embeddings), on="word", maintain_order="left").collect()
            yield figures.collocate_map(
                self.rows(constructions.CollocateSamples), vectors, self.settings.seed
            )
        yield figures.clusters(self.rows(change.ClusterShares))

    def _listings(self) -> Iterator[Listing]:
        yield listing(
            "Tests of change",
            self.tests.select(
                "measure", "effect", "lower", "upper", "change_bin", "p_value", "p_adjusted", "verdict"
            ),
        )
        yield listing(
            "Controls",
            self.rows(change.Robustness).select(
                "measure",
                "control",
                "outcome",
                "effect",
                "p_value",
                remark=pl.coalesce("reason", "without " + pl.col("collocate")),
            ),
            "A control matters only where the verdict is changed.",
        )
        drivers = self._drivers().select(
            "collocate",
            before=percent("share_before"),
            after=percent("share_after"),
            part_of_the_shift=percent("contribution"),
        )
        yield listing(
            "Collocates that drive the shift", drivers, opens=[[word] for word in drivers["collocate"]]
        )
        sampled = self.rows(constructions.CollocateSamples).group_by("bin", "corpus").len("sampled")
        by_corpus = (
            self.hits.group_by("bin", "corpus").len("hits").join(sampled, on=["bin", "corpus"], how="left")
        )
        yield listing("Hits by bin and corpus", by_corpus.fill_null(0).sort("bin", "corpus"))
        rules = self.rows(constructions.ExclusionCounts).group_by("rule").agg(pl.sum("hits"))
        yield listing("Hits set aside", rules.sort("hits", "rule", descending=[True, False]))
        members = (
            self.rows(change.ConsensusClusters)
            .group_by("cluster", maintain_order=True)
            .agg("collocate", pl.sum("hits"), pl.mean("stability"))
        )
        yield listing(
            "Consensus clusters",
            members.select(pl.col("collocate").list.join(", ").alias("members"), "hits", "stability"),
            "Stability is how often members fell together when drawn together.",
            members["collocate"].to_list(),
        )
        nearest = (
            self.rows(constructions.CollocateNeighbours)
            .group_by("collocate", "hits", maintain_order=True)
            .agg(nearest_words=pl.col("neighbour").head(NEIGHBOURS).str.join(", "))
        )
        yield listing(
            "Neighbours of the commonest collocates", nearest, opens=[[word] for word in nearest["collocate"]]
        )
        scores = self.rows(models.ModelComparison).select(
            "outcome", "model", pl.col("waic", "waic_se", "looic").round(1), pl.col("weight").round(2)
        )
        yield listing(
            "Models by WAIC",
            scores.sort("outcome", "waic"),
            "On the deviance scale; lower is better. The models describe a shape, and are no test of change.",
        )
