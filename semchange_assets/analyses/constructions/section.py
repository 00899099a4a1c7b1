"""The report's section on one construction."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

import polars as pl

from semchange_assets.analyses.constructions import figures, profile_figures
from semchange_assets.analyses.constructions.method.blocks import find_rows
from semchange_assets.analyses.constructions.method.measures import MEASURES, OVERALL, measure_named
from semchange_assets.analyses.constructions.method.measures.base import Examples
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
    BootstrapClusterStats,
    CollocateNeighbours,
    CollocateSamples,
    CollocateSentiment,
    ExclusionCounts,
)
from semchange_assets.analyses.constructions.tables.models import (
    ModelComparison,
    PosteriorPredictions,
    PosteriorSummaries,
)
from semchange_assets.analyses.constructions.tables.profile import (
    Collexemes,
    PeriodCollexemes,
    PeriodMergers,
    TypeCurves,
    TypeStandings,
)
from semchange_assets.analyses.constructions.wording import (
    TERMS,
    lead,
    state_profile,
    statements,
)
from semchange_assets.coding.hit_tables import Attestations
from semchange_assets.coding.lines import readable
from semchange_assets.coding.tables import CodeShares, CodeTests
from semchange_assets.coding.wording import state_code
from semchange_assets.engine.scan import Scan
from semchange_assets.engine.table import Table
from semchange_assets.foundation.tables.codes import HitCodes
from semchange_assets.foundation.tables.vectors import ClassEmbeddings, Embeddings, PolarityAnchors
from semchange_assets.inference.significance import ALPHA
from semchange_assets.inference.verdicts import (
    NO_EVIDENCE,
    TOO_LITTLE_DATA,
)
from semchange_assets.project.settings import Settings
from semchange_assets.report.lines import fair_sample, span_of, spread_over_time, withhold
from semchange_assets.report.parts import Figure, Headline, Listing, Opens, Section, listing, percent
from semchange_assets.vectors.lookup import WordVectors

MOST_ON_THE_MAP, MOST_DRIVERS, NEIGHBOURS = 250, 12, 8
MOST_LINES = 5000
OF_COLLOCATES = [
    name for name in MEASURES if not (measure_named(name).is_of_rates or measure_named(name).is_of_uses)
]
ALL_HITS = "all hits"  # no collocate has a space
MOST_LINES_IN_A_BIN = 12  # of one collocate


def _opens(collocates: Iterable[str]) -> Opens:
    return {"keys": json.dumps(list(collocates))}


class StudyReport:
    def __init__(self, scan: Scan, settings: Settings, name: str, study: StudySettings) -> None:
        self.scan, self.settings, self.name, self.study = scan, settings, name, study
        self.hits = self.rows(Attestations).filter(status="kept").drop_nulls("collocate")
        self.tests = self.rows(ChangeTests)

    def rows(self, table: type[Table]) -> pl.DataFrame:
        return self.scan(table).filter(study=self.name).collect()

    def section(self) -> Section:
        section = Section(
            f"study-{self.name}",
            f"{self.name}: {self.study.summary()}",
            hint=self._account() if len(self.hits) else "No hit was kept, so there is nothing to draw.",
            headlines=[self._lead()],
            statistics=list(self._statistics()),
            terms=TERMS,
            summary=self.study.summary(),
            remark=f"{len(self.hits):,} hits",
            menu=self.name,
        )
        self._add_evidence(section)
        drawn = [figure.name for figure in section.all_figures()]
        named = (figure for figure in map(self._named, self._figures()) if figure.name not in drawn)
        return section.add(named).add(self._listings())

    def _named(self, figure: Figure) -> Figure:
        return replace(figure, name=f"{self.name}-{figure.name}")

    def _account(self) -> str:
        """Why the numbers of hits differ from place to place."""
        found, sampled = len(self.rows(Attestations)), len(self.rows(CollocateSamples))
        tested = max(self.tests.filter(pl.col("measure").is_in(OF_COLLOCATES))["hits"])
        return (
            f"Of {found:,} hits, {len(self.hits):,} are kept and have a collocate. "
            f"{sampled:,} of those are sampled, so that no author or period weighs too much"
            + f", and the {tested:,} with a word vector take part in the tests of collocates" * bool(tested)
            + ". Click a mark in a chart, or reach it with Tab and the arrows, to read its sentences."
        )

    def _lead(self) -> Headline:
        verdict, sentence, measures = lead(
            self.tests.to_dicts(), self.rows(Robustness).to_dicts(), self._drivers().to_dicts()
        )
        headline = Headline(sentence, verdict, opens=self._evidence(measures[0]) if measures else None)
        if self.hits.is_empty():
            return headline
        pictured = [name for name in measures if name != "meaning"]  # which has no picture of its own
        figure = (
            figures.frequency(self.rows(ConstructionFrequencies))
            if pictured[:1] == ["frequency"]
            else profile_figures.collocates(self.hits)
        )
        return headline._replace(figure=self._named(figure))

    def _statistics(self) -> Iterator[Headline]:
        drivers = self._drivers()
        tests, controls = self.tests.to_dicts(), self.rows(Robustness).to_dicts()
        for each in statements(tests, controls, self.rows(OrdinaryFrames), drivers.to_dicts()):
            has_lines = each.measure != OVERALL and each.verdict not in (NO_EVIDENCE, TOO_LITTLE_DATA)
            opens = self._evidence(each.measure) if has_lines else None
            yield Headline(each.sentence, each.verdict, caveat=" ".join(each.caveats), opens=opens)
        for test in self.rows(CodeTests).to_dicts():
            yield Headline(state_code(test), test["verdict"])
        tables = (Collexemes, PeriodCollexemes, TypeStandings, PeriodMergers)
        yield from map(Headline, state_profile(*map(self.rows, tables)))

    def _evidence(self, measure: str) -> Opens:
        """The lines that show what this measure found."""
        test = self.tests.filter(measure=measure).row(0, named=True)
        collocates, bins = measure_named(measure).evidence(test, self._examples)
        return {
            **({"group": "all"} if collocates is None else _opens(collocates)),
            **({"bin": span_of(bins)} if bins else {}),
        }

    @cached_property
    def _examples(self) -> Examples:
        collocates = (
            self.hits.with_columns(
                late=pl.col("year") >= pl.median("year"),
                is_of_another_class=pl.col("collocate_pos") != pl.col("collocate_pos").mode().min(),
            )
            .group_by("collocate")
            .agg(pl.mean("late"), pl.col("is_of_another_class").any(), hits=pl.len())
            .join(self.rows(CollocateSentiment), on="collocate", how="left")
        )
        rates = self.rows(ConstructionFrequencies).sort("hits_per_million", "hits", "bin")
        return Examples(
            collocates, self._drivers().to_dicts(), self.hits["bin"].unique().to_list(), rates["bin"][-1]
        )

    def _add_evidence(self, section: Section) -> None:
        """What a click shows. Each collocate keeps a line for each of its bins while there is room."""
        for by, most in [
            *((["collocate", "bin"], n) for n in range(MOST_LINES_IN_A_BIN, 0, -1)),
            (["collocate"], 2),
        ]:
            if len(chosen := spread_over_time(self.hits, by, most)) <= MOST_LINES:
                break
        shown = self.rows(HitCodes).join(self.rows(CodeTests), on="code", how="semi")
        coded = self.rows(Attestations).join(
            shown.select("attestation_id", key=profile_figures.code_key()), on="attestation_id"
        )
        kept = self.rows(Attestations).filter(status="kept").with_columns(key=pl.lit(ALL_HITS))
        unquoted = (
            self.settings.unquoted_corpora()
            if self.study.quote
            else self.rows(Attestations)["corpus"].unique()
        )
        for lines, key, every in (
            (chosen, "collocate", self.hits),
            (fair_sample(kept, "collocate"), "key", kept),
            (spread_over_time(coded, ["key", "bin"], MOST_LINES_IN_A_BIN), "key", coded),
        ):
            section.add_lines(withhold(readable(self.scan, lines), list(unquoted)), key, every)
        clusters = self.rows(ConsensusClusters).group_by("cluster", maintain_order=True).agg("collocate")
        section.groups = {f"cluster {number}": members for number, members in clusters.rows()}
        section.groups["all"] = [ALL_HITS]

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
        yield profile_figures.collocates(self.hits)
        yield from profile_figures.codes(self.rows(CodeShares))
        yield profile_figures.collexemes(self.rows(Collexemes))
        yield from profile_figures.type_curves(self.rows(TypeCurves), self.rows(TypeStandings))
        yield from profile_figures.periods(self.rows(PeriodMergers))
        yield from figures.measures(self.rows(ChangeCurves), self.tests)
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
                ahead_of=pl.format("{} of {} frames", "frames_behind", "frames"),
                verdict="verdict",
                reason="reason",
            ),
            "The 95% intervals go with the p value, and are not adjusted for the number of measures.",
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
        distinctive = (
            self.rows(PeriodCollexemes)
            .filter(pl.col("p_adjusted") <= ALPHA, pl.col("lower") > 0)
            .filter(pl.int_range(pl.len()).over("bin") < NEIGHBOURS)
            .select("collocate", "bin", "hits", "expected", "authors", "log_odds_ratio", "lower", "upper")
        )
        yield listing(
            "Collexemes distinctive of a period",
            distinctive,
            "Each period against all the others, with a 95% interval that counts authors.",
            [{"key": word, "bin": bin} for word, bin in distinctive.select("collocate", "bin").rows()],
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
            + f" The outcomes paper_… are Fonteyn and Manjavacas's. {figures.TOO_NARROW}"
            * self.study.paper_regression,
        )
