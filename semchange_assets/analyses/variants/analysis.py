"""What the study of variants registers."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from semchange_assets.analyses.variants import stages
from semchange_assets.analyses.variants.settings import VariantSettings
from semchange_assets.analyses.variants.tables import (
    VariantAuthors,
    VariantCurves,
    VariantGroups,
    VariantHits,
    VariantShapes,
    VariantShares,
    VariantSummaries,
)
from semchange_assets.analysis import Analysis
from semchange_assets.engine.scan import Scan
from semchange_assets.engine.stage import Stage
from semchange_assets.engine.table import Table
from semchange_assets.foundation.study_settings import MayHaveConcordance
from semchange_assets.foundation.tables.codes import HitCodes
from semchange_assets.foundation.tables.corpus import CleanedCorpus, Documents
from semchange_assets.foundation.tables.index import TokenIndex

if TYPE_CHECKING:
    from semchange_assets.report.parts import Figure, Section


class Variants(MayHaveConcordance, Analysis[VariantSettings]):
    section = "variants"
    Settings = VariantSettings
    has_studies = True
    needs_vectors = False
    tables = (
        VariantHits,
        HitCodes,
        VariantShares,
        VariantGroups,
        VariantSummaries,
        VariantShapes,
        VariantCurves,
        VariantAuthors,
    )

    def stages(self) -> Iterator[Stage]:
        return stages.stages(self.project, self.name, self.settings)

    def shows(self) -> Sequence[type[Table]]:
        return self.tables if self.settings.hits else (*self.tables, Documents, CleanedCorpus, TokenIndex)

    def findings(self, scan: Scan) -> Iterable[Any]:
        from semchange_assets.analyses.variants.terminal import findings

        return findings(scan, self.name, self.settings)

    def report(self, scan: Scan) -> "Section":
        from semchange_assets.analyses.variants.section import variant_section

        return variant_section(scan, self.name, self.settings, self.project.settings.unquoted_corpora())

    def methods(self, scan: Scan) -> str:
        from semchange_assets.analyses.variants.methods_text import describe

        return " ".join(describe(scan, self.settings))

    @classmethod
    def previews(cls, table: type[Table], scan: Scan) -> "Iterator[Figure]":
        from semchange_assets.analyses.variants.section import curve_figure, share_figure

        if table is VariantShares:
            yield share_figure(scan(table).collect())
        elif table in (VariantSummaries, VariantCurves):
            for (variant,), curves in (
                scan(VariantCurves).collect().partition_by("variant", as_dict=True).items()
            ):
                yield curve_figure(
                    str(variant), curves, scan(VariantAuthors).filter(variant=variant).collect()
                )
