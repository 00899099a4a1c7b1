"""What the study of a construction registers."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from semchange_assets.analyses.constructions.settings import StudySettings
from semchange_assets.analyses.constructions.stages import (
    change,
    concordance,
    hits,
    measures,
    posteriors,
    review,
    samples,
)
from semchange_assets.analyses.constructions.tables.change import (
    AuthorValues,
    ChangeCurves,
    ChangeTests,
    ClusterShares,
    ClusterValues,
    ConsensusClusters,
    FrameStandings,
    OrdinaryFrames,
    Robustness,
    ShiftDrivers,
)
from semchange_assets.analyses.constructions.tables.counts import (
    CollocateClasses,
    ConstructionFrequencies,
    FirstAttestations,
)
from semchange_assets.analyses.constructions.tables.hits import (
    Attestations,
    BootstrapClusterStats,
    CollocateNeighbours,
    CollocateSamples,
    CollocateSentiment,
    Corrections,
    ExclusionCounts,
    FoundHits,
    ImportedHits,
    ReadingShares,
    SampleLimits,
    SearchedWords,
    UnmatchedCorrections,
)
from semchange_assets.analyses.constructions.tables.models import (
    ModelComparison,
    PosteriorDraws,
    PosteriorPredictions,
    PosteriorSummaries,
)
from semchange_assets.engine.analysis import Analysis, Session
from semchange_assets.engine.dbt import dbt_stage
from semchange_assets.engine.scan import Scan
from semchange_assets.engine.stage import Stage
from semchange_assets.engine.table import Table
from semchange_assets.foundation.tables.vectors import ClassEmbeddings, Embeddings

if TYPE_CHECKING:
    from semchange_assets.report.parts import Figure, Section

REFERENCES = {
    "Bürkner & Charpentier": "Bürkner, P.-C. & Charpentier, E. (2020). Modelling monotonic effects of "
    "ordinal predictors in Bayesian regression models. British Journal of Mathematical and Statistical "
    "Psychology 73(3).",
    "Fonteyn & Manjavacas": "Fonteyn, L. & Manjavacas, E. (2021). Adjusting scope: a computational approach "
    "to case-driven research on semantic change. Computational Humanities Research Conference.",
    "Hutto & Gilbert": "Hutto, C. J. & Gilbert, E. (2014). VADER: a parsimonious rule-based model for "
    "sentiment analysis of social media text. ICWSM.",
}


COUNTS = (ConstructionFrequencies, CollocateClasses, FirstAttestations)


class Construction(Analysis[StudySettings]):
    section = "constructions"
    Settings = StudySettings
    has_studies = True
    references = REFERENCES
    tables = (
        *(ImportedHits, Corrections, FoundHits, Attestations, SearchedWords, ExclusionCounts, ReadingShares),
        *(UnmatchedCorrections, *COUNTS, SampleLimits, CollocateSamples, BootstrapClusterStats),
        *(CollocateNeighbours, CollocateSentiment, PosteriorSummaries, ModelComparison, PosteriorDraws),
        *(PosteriorPredictions, ChangeTests, ChangeCurves, Robustness, ShiftDrivers, ConsensusClusters),
        *(ClusterShares, OrdinaryFrames, FrameStandings, AuthorValues, ClusterValues),
    )

    def stages(self) -> Iterator[Stage]:
        project, study = self.project, self.settings
        yield review.corrections_stage(project, self.name)
        if study.hits:
            yield concordance.stage(project, self.name, study)
        yield from hits.stages(project, self.name, study)
        yield review.readings_stage()
        yield dbt_stage(project, Path(__file__).with_name("models"), COUNTS, (Attestations, SearchedWords))
        yield from samples.stages(study, project.settings.seed)
        yield from measures.stages(project, study)
        yield from change.stages(project, study)
        yield posteriors.stage(project, study)

    def shows(self) -> Sequence[type[Table]]:
        return (*self.tables, Embeddings, ClassEmbeddings)

    def own_files(self) -> Sequence[str]:
        return [self.settings.hits] if self.settings.hits else []

    def needs_corpus(self) -> bool:
        return not self.settings.hits

    def findings(self, scan: Scan) -> Iterable[Any]:
        from semchange_assets.analyses.constructions.terminal import findings

        return findings(scan, self.name, self.settings)

    def report(self, scan: Scan) -> "Section":
        from semchange_assets.analyses.constructions.section import StudyReport

        return StudyReport(scan, self.project.settings, self.name, self.settings).section()

    def methods(self, scan: Scan) -> str:
        from semchange_assets.analyses.constructions.methods_text import describe

        return " ".join(describe(scan, self.project.settings, self.name, self.settings))

    @classmethod
    def previews(cls, table: type[Table], scan: Scan) -> "Iterable[Figure]":
        from semchange_assets.analyses.constructions.figures import previews

        return previews(table, scan)

    @classmethod
    def commands(cls) -> Mapping[str, click.Command]:
        return {"review": review_command}


@click.command()
@click.argument("study")
@click.pass_obj
def review_command(session: Session, study: str) -> None:
    """Write a workbook of a study's hits, in which to correct them. Earlier corrections are kept."""
    from semchange_assets.analyses.constructions.review import write_review

    write_review(session.project(), study, session.run)
