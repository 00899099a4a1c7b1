"""What the study of a construction registers."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from semchange_assets.analyses.constructions.settings import StudySettings
from semchange_assets.analyses.constructions.stages import (
    change,
    concordance,
    hits,
    measures,
    posteriors,
    profile,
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
    BootstrapClusterStats,
    CollocateNeighbours,
    CollocateSamples,
    CollocateSentiment,
    ExclusionCounts,
    FoundHits,
    HitVectors,
    SampleLimits,
    SearchedWords,
)
from semchange_assets.analyses.constructions.tables.models import (
    ModelComparison,
    PosteriorDraws,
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
from semchange_assets.coding.analysis import CodedAnalysis
from semchange_assets.coding.hit_tables import Attestations, Corrections, ImportedHits, UnmatchedCorrections
from semchange_assets.coding.tables import (
    CodeShares,
    CodeTests,
    ImportedCodes,
    ReadingShares,
    WorkbookCodes,
)
from semchange_assets.engine.dbt import dbt_stage
from semchange_assets.engine.scan import Scan
from semchange_assets.engine.stage import Stage
from semchange_assets.engine.table import Table
from semchange_assets.foundation.study_settings import MayHaveConcordance
from semchange_assets.foundation.tables.codes import HitCodes
from semchange_assets.foundation.tables.index import TokenIndex
from semchange_assets.foundation.tables.vectors import ClassEmbeddings, Embeddings

if TYPE_CHECKING:
    from semchange_assets.report.parts import Figure, Section

REFERENCES = {
    "Bürkner & Charpentier": "Bürkner, P.-C. & Charpentier, E. (2020). Modelling monotonic effects of "
    "ordinal predictors in Bayesian regression models. British Journal of Mathematical and Statistical "
    "Psychology 73(3).",
    "Fonteyn & Manjavacas": "Fonteyn, L. & Manjavacas, E. (2021). Adjusting scope: a computational approach "
    "to case-driven research on semantic change. Computational Humanities Research Conference.",
    "Gries & Hilpert": "Gries, S. Th. & Hilpert, M. (2008). The identification of stages in diachronic data: "
    "variability-based neighbour clustering. Corpora 3(1).",
    "Säily & Suomela": "Säily, T. & Suomela, J. (2009). Comparing type counts: the case of women, men and "
    "-ity "
    "in early English letters. In Corpus Linguistics: Refinements and Reassessments. Rodopi.",
    "Stefanowitsch & Gries": "Stefanowitsch, A. & Gries, S. Th. (2003). Collostructions: investigating the "
    "interaction of words and constructions. International Journal of Corpus Linguistics 8(2).",
    "Hutto & Gilbert": "Hutto, C. J. & Gilbert, E. (2014). VADER: a parsimonious rule-based model for "
    "sentiment analysis of social media text. ICWSM.",
}


COUNTS = (ConstructionFrequencies, CollocateClasses, FirstAttestations)


class Construction(MayHaveConcordance, CodedAnalysis[StudySettings]):
    section = "constructions"
    Settings = StudySettings
    references = REFERENCES
    tables = (
        *(ImportedHits, Corrections, FoundHits, Attestations, SearchedWords, ExclusionCounts, ReadingShares),
        *(UnmatchedCorrections, *COUNTS, SampleLimits, CollocateSamples, BootstrapClusterStats),
        *(CollocateNeighbours, CollocateSentiment, PosteriorSummaries, ModelComparison, PosteriorDraws),
        *(PosteriorPredictions, ChangeTests, ChangeCurves, Robustness, ShiftDrivers, ConsensusClusters),
        *(ClusterShares, HitVectors, OrdinaryFrames, FrameStandings, AuthorValues, ClusterValues),
        *(ImportedCodes, WorkbookCodes, HitCodes, CodeShares, CodeTests),
        *(Collexemes, PeriodCollexemes, TypeCurves, TypeStandings, PeriodMergers),
    )

    def stages(self) -> Iterator[Stage]:
        project, study = self.project, self.settings
        yield self.corrections_stage()
        if study.hits:
            yield concordance.stage(project, self.name, study)
        yield from hits.stages(project, self.name, study)
        yield self.codes_stage()
        yield profile.stage(study, project.settings.seed)
        yield dbt_stage(project, COUNTS, (Attestations, SearchedWords))
        yield from samples.stages(study, project.settings.seed)
        yield from measures.stages(project, study)
        yield from change.stages(project, study)
        yield posteriors.stage(project, study)

    def shows(self) -> Sequence[type[Table]]:
        return (*self.tables, Embeddings, ClassEmbeddings, *[TokenIndex] * (not self.settings.hits))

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
        from semchange_assets.analyses.constructions import figures, profile_figures

        return [*figures.previews(table, scan), *profile_figures.previews(table, scan)]
