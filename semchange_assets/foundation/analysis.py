"""The texts, tokens and vectors, registered as any analysis is."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Self

from semchange_assets.analysis import Analysis, Project
from semchange_assets.engine.dbt import dbt_stage
from semchange_assets.engine.scan import Scan
from semchange_assets.engine.stage import Stage
from semchange_assets.engine.table import Table
from semchange_assets.foundation.stages import (
    benchmarks,
    cleaning,
    documents,
    index,
    quality,
    tokens,
    uses,
    vectors,
)
from semchange_assets.foundation.tables.corpus import (
    CleanedCorpus,
    CorpusComposition,
    CorpusQuality,
    Documents,
    ForeignText,
    TaggedTokens,
    TextQuality,
)
from semchange_assets.foundation.tables.index import TokenIndex
from semchange_assets.foundation.tables.uses import PeriodStyles, UseVectors
from semchange_assets.foundation.tables.vectors import (
    ClassEmbeddings,
    EmbeddingBenchmarks,
    Embeddings,
    PolarityAnchors,
)

if TYPE_CHECKING:
    from semchange_assets.report.parts import Figure, Section

REFERENCES = {
    "Levy et al.": "Levy, O., Goldberg, Y. & Dagan, I. (2015). Improving distributional similarity with "
    "lessons learned from word embeddings. TACL 3.",
    "Mikolov et al.": "Mikolov, T., Sutskever, I., Chen, K., Corrado, G. & Dean, J. (2013). Distributed "
    "representations of words and phrases and their compositionality. NIPS.",
}


class Foundation(Analysis[None]):
    section = "corpus"
    references = REFERENCES
    tables = (
        *(
            Documents,
            CleanedCorpus,
            ForeignText,
            TaggedTokens,
            TokenIndex,
            TextQuality,
            CorpusQuality,
            CorpusComposition,
        ),
        *(Embeddings, ClassEmbeddings, EmbeddingBenchmarks, PolarityAnchors, UseVectors, PeriodStyles),
    )

    @classmethod
    def configured(cls, project: Project) -> list[Self]:
        return [cls(project, cls.section, None)]

    def stages(self) -> Iterator[Stage]:
        project = self.project
        if project.settings.corpora:
            yield documents.stage(project)
            yield cleaning.stage(project)
            yield tokens.stage(project)
            yield index.stage()
            yield from quality.stages(project)
            yield dbt_stage(project, (CorpusComposition,), (Documents, TokenIndex))
        if project.settings.corpora or project.settings.vectors.file:
            yield from vectors.stages(project)
            yield benchmarks.stage(project)
        if project.settings.corpora:
            yield uses.stage(project)

    def shows(self) -> Sequence[type[Table]]:
        return [table for table in self.tables if table not in (UseVectors, PeriodStyles)]

    def report(self, scan: Scan) -> "Section":
        from semchange_assets.foundation.section import corpus_section

        return corpus_section(scan)

    def methods(self, scan: Scan) -> str:
        from semchange_assets.foundation.methods_text import describe

        return describe(scan, self.project.settings)

    @classmethod
    def previews(cls, table: type[Table], scan: Scan) -> "Iterator[Figure]":
        if table in (CorpusComposition, EmbeddingBenchmarks):
            from semchange_assets.foundation import section

            yield (section.genres if table is CorpusComposition else section.benchmarks)(
                scan(table).collect()
            )
