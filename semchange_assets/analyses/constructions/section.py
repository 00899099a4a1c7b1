"""The report's section on one construction."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import polars as pl

from semchange_assets.analyses.constructions import figures
from semchange_assets.analyses.constructions.method.attestations import CONTEXT_CHARACTERS
from semchange_assets.analyses.constructions.method.blocks import find_rows
from semchange_assets.analyses.constructions.settings import StudySettings
from semchange_assets.analyses.constructions.tables.change import (
    ChangeCurves,
    ChangeTests,
    ClusterShares,
    ConsensusClusters,
    FrameStandings,
    OrdinaryFrames,
    Robustness,
    ShiftDrivers,
)
from semchange_assets.analyses.constructions.tables.counts import CollocateClasses, ConstructionFrequencies
from semchange_assets.analyses.constructions.tables.hits import (
    Attestations,
    BootstrapClusterStats,
    CollocateNeighbours,
    CollocateSamples,
    CollocateSentiment,
    ExclusionCounts,
    ReadingShares,
)
from semchange_assets.analyses.constructions.tables.models import (
    ModelComparison,
    PosteriorPredictions,
    PosteriorSummaries,
)
from semchange_assets.analyses.constructions.wording import DRIVERS_NAMED, statements
from semchange_assets.engine.scan import Scan
from semchange_assets.engine.table import Table
from semchange_assets.foundation.tables.vectors import ClassEmbeddings, Embeddings, PolarityAnchors
from semchange_assets.inference.significance import ALPHA
from semchange_assets.project.settings import Settings
from semchange_assets.report.lines import spread_over_time, withhold
from semchange_assets.report.parts import Figure, Headline, Listing, Opens, Section, listing, percent
from semchange_assets.search.lines import whole_words
from semchange_assets.vectors.lookup import WordVectors

MOST_ON_THE_MAP, MOST_DRIVERS, NEIGHBOURS = 250, 12, 8
MOST_LINES = 5000
MOST_LINES_IN_A_BIN = 12  # of one collocate


def _opens(collocates: Iterable[str]) -> Opens:
    """None stands for all."""
    return {"collocates": json.dumps(list(collocates))}


class StudyReport:
    def __init__(self, scan: Scan, settings: Settings, name: str, study: StudySettings) -> None:
        self.scan, self.settings, self.name, self.study = scan, settings, name, study
        self.hits = self.rows(Attestations).filter(status="kept")
        self.tests = self.rows(ChangeTests)

    def rows(self, table: type[Table]) -> pl.DataFrame:
        return self.scan(table).filter(study=self.name).collect()

    def section(self) -> Section:
        section = Section(
            f"study-{self.name}",
            f"{self.name}: {self.study.summary()}",
            hint="Click a collocate or a cluster to read its sentences."
            if len(self.hits)
            else "No hit was kept, so there is nothing to draw.",
            headlines=list(self._headlines()),
            summary=self.study.summary(),
            remark=f"{len(self.hits):,} hits",
            menu=self.name,
            script=Path(__file__).with_suffix(".js").read_text(encoding="utf-8"),
        )
        self._add_evidence(section)
        named = (replace(figure, name=f"{self.name}-{figure.name}") for figure in self._figures())
        return section.add(named).add(self._listings())

    def _headlines(self) -> Iterator[Headline]:
        drivers = self._drivers().head(DRIVERS_NAMED)
        tests, controls = self.tests.to_dicts(), self.rows(Robustness).to_dicts()
        for each in statements(tests, controls, self.rows(OrdinaryFrames), drivers.to_dicts()):
            yield Headline(
                each.sentence,
                each.verdict,
                "qualified" if each.verdict in ("drift", "beyond_chance") else each.verdict,
                caveat=" ".join(each.caveats),
                opens=_opens(drivers["collocate"] if each.measure == "shift" else [])
                if len(self.hits)
                else None,
            )

    def _add_evidence(self, section: Section) -> None:
        """What a click shows. Each collocate keeps a line for each of its bins while there is room."""
        for by, most in [
            *((["collocate", "bin"], n) for n in range(MOST_LINES_IN_A_BIN, 0, -1)),
            (["collocate"], 2),
        ]:
            if len(chosen := spread_over_time(self.hits, by, most)) <= MOST_LINES:
                break
        unquoted = self.settings.unquoted_corpora() if self.study.quote else self.hits["corpus"].unique()
        chosen = (
            withhold(chosen, list(unquoted))
            .with_columns(whole_words(CONTEXT_CHARACTERS))
            .with_columns(
                pl.col("left_context") + " ", pl.col("right_context").str.replace(r"^([^.,;:!?)])", " $1")
            )
        )
        clusters = self.rows(ConsensusClusters).group_by("cluster", maintain_order=True).agg("collocate")
        section.lines = section.sources.lines(chosen, "collocate")
        section.data = {
            "name": self.name,
            "totals": dict(self.hits["collocate"].value_counts().sort("collocate").rows()),
            "clusters": dict(clusters.rows()),
        }

    def _drivers(self) -> pl.DataFrame:
        has_changed = len(self.tests.filter(pl.col("p_adjusted") <= ALPHA, measure="shift"))
        return self.rows(ShiftDrivers).sort("contribution", descending=True).head(MOST_DRIVERS * has_changed)

    def _figures(self) -> Iterator[Figure]:
        if self.hits.is_empty():
            return
        counts, predictions = self.rows(ConstructionFrequencies), self.rows(PosteriorPredictions)
        yield figures.standing(self.rows(FrameStandings), self.name)
        yield figures.frequency(counts)
        if (classes := self.rows(CollocateClasses))["collocate_pos"].n_unique() > 1:
            yield figures.shares(
                "classes", "Word classes", "Of the collocates of all kept hits.", classes, "collocate_pos"
            )
        readings = self.rows(ReadingShares)
        caption = (
            f"The researcher's own categories, among the {readings['hits'].sum():,} kept hits that have one."
        )
        yield figures.shares("readings", "Readings", caption, readings, "reading")
        yield from figures.measures(self.rows(ChangeCurves))
        yield figures.sample_sizes(self.rows(BootstrapClusterStats))
        yield figures.trends(predictions, self.rows(ClusterShares))
        yield figures.sentiment(self.rows(CollocateSentiment), predictions)
        yield figures.triptych(predictions)
        members = (
            self.rows(ConsensusClusters)
            .sort("hits", "collocate", descending=[True, False])
            .head(MOST_ON_THE_MAP)
        )
        if len(members) >= 3:
            looked_up = WordVectors.of_tables(
                self.scan(Embeddings).collect(), self.scan(ClassEmbeddings).collect(), PolarityAnchors.frame()
            )
            found = find_rows(looked_up, self.rows(CollocateSamples))
            vectors = members.with_columns(
                vector=looked_up.matrix[[found[word] for word in members["collocate"]]]
            )
            yield figures.collocate_map(self.rows(CollocateSamples), vectors, self.settings.seed)
        yield figures.clusters(self.rows(ClusterShares))

    def _listings(self) -> Iterator[Listing]:
        yield listing(
            "Tests of change",
            self.tests.select(
                "measure",
                "effect",
                "lower",
                "upper",
                "change_bin",
                "p_value",
                "p_adjusted",
                pl.col("percentile").floor(),
                "verdict",
                "reason",
            ),
        )
        yield listing(
            "Controls",
            self.rows(Robustness)
            .join(
                self.tests.filter(pl.col("p_adjusted") <= ALPHA),
                on="measure",
                how="semi",
                maintain_order="left",
            )
            .select(
                "measure",
                "control",
                "outcome",
                "effect",
                "p_value",
                remark=pl.coalesce("reason", "without " + pl.col("collocate")),
            ),
            "Of the measures that are beyond chance.",
        )
        drivers = self._drivers().select(
            "collocate",
            before=percent("share_before"),
            after=percent("share_after"),
            part_of_the_shift=percent("contribution"),
        )
        yield listing(
            "Collocates that drive the shift",
            drivers,
            opens=[_opens([word]) for word in drivers["collocate"]],
        )
        sampled = self.rows(CollocateSamples).group_by("bin", "corpus").len("sampled")
        by_corpus = (
            self.hits.group_by("bin", "corpus").len("hits").join(sampled, on=["bin", "corpus"], how="left")
        )
        yield listing("Hits by bin and corpus", by_corpus.fill_null(0).sort("bin", "corpus"))
        rules = self.rows(ExclusionCounts).group_by("rule").agg(pl.sum("hits"))
        yield listing("Hits set aside", rules.sort("hits", "rule", descending=[True, False]))
        members = (
            self.rows(ConsensusClusters)
            .group_by("cluster", maintain_order=True)
            .agg("collocate", pl.sum("hits"), pl.mean("stability"))
        )
        yield listing(
            "Consensus clusters",
            members.select(pl.col("collocate").list.join(", ").alias("members"), "hits", "stability"),
            "Stability is how often members fell together when drawn together.",
            [_opens(words) for words in members["collocate"]],
        )
        nearest = (
            self.rows(CollocateNeighbours)
            .group_by("collocate", "hits", maintain_order=True)
            .agg(nearest_words=pl.col("neighbour").head(NEIGHBOURS).str.join(", "))
        )
        yield listing(
            "Neighbours of the commonest collocates",
            nearest,
            opens=[_opens([word]) for word in nearest["collocate"]],
        )
        scores = self.rows(ModelComparison).select(
            "outcome", "model", pl.col("waic", "looic", "looic_se").round(1)
        )
        effects = self.rows(PosteriorSummaries).filter(parameter="total_effect")
        yield listing(
            "Posteriors",
            effects.select("outcome", "model", total_effect="mean", lower="lower", upper="upper").join(
                scores, on=["outcome", "model"], maintain_order="left"
            ),
            "The change from first bin to last, with its 95% interval, allowing for authors, genres and "
            "sources. Among an outcome's models, the lower LOOIC predicts left-out authors better. A trend "
            "may be certain and still be ordinary drift."
            + f" The outcomes paper_… are the first paper's. {figures.TOO_NARROW}"
            * self.study.paper_regression,
        )
