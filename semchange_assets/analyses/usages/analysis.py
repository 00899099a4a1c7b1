"""What the usages register."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from semchange_assets.analyses.usages import stages
from semchange_assets.analyses.usages.settings import UsageSettings
from semchange_assets.analyses.usages.tables import UsageSamples, UsageSenseShares, UsageVectors
from semchange_assets.engine.analysis import Analysis, Session
from semchange_assets.engine.lineage import Lineage
from semchange_assets.engine.scan import Scan
from semchange_assets.engine.stage import Stage
from semchange_assets.engine.table import Table
from semchange_assets.foundation.tables.corpus import CleanedCorpus, Documents
from semchange_assets.foundation.tables.index import TokenIndex
from semchange_assets.project.folder import SETTINGS_FILE, current_folder

if TYPE_CHECKING:
    from semchange_assets.report.parts import Figure, Section

REFERENCES = {
    "Giulianelli et al.": "Giulianelli, M., Del Tredici, M. & Fernández, R. (2020). Analysing lexical "
    "semantic change with contextualised word representations. ACL.",
}


class Usages(Analysis[UsageSettings]):
    section = "usages"
    Settings = UsageSettings
    references = REFERENCES
    tables = (UsageSamples, UsageVectors, *stages.FINDINGS)

    def stages(self) -> Iterator[Stage]:
        return stages.stages(self.project, self.settings)

    def shows(self) -> Sequence[type[Table]]:
        return (*self.tables, Documents, CleanedCorpus, TokenIndex)

    def words(self) -> Sequence[str]:
        return [word.partition("/")[0] for word in self.settings.words]

    def findings(self, scan: Scan) -> Iterable[Any]:
        from semchange_assets.analyses.usages.terminal import usages_of

        return usages_of(scan)

    def about_word(self, lineage: Lineage, word: Any) -> Iterable[Any]:
        from semchange_assets.analyses.usages.terminal import usages_of

        return usages_of(lineage.published(*self.shows()), word.word)

    def report(self, scan: Scan) -> "Section":
        from semchange_assets.analyses.usages.section import usage_section

        return usage_section(scan, self.project.settings.unquoted_corpora())

    def methods(self, scan: Scan) -> str:
        from semchange_assets.analyses.usages.methods_text import describe

        return describe(scan, self.settings)

    @classmethod
    def previews(cls, table: type[Table], scan: Scan) -> "Iterator[Figure]":
        if table is UsageSenseShares:
            from semchange_assets.analyses.usages.section import sense_shares

            yield from sense_shares(scan)

    @classmethod
    def commands(cls) -> Mapping[str, click.Command]:
        return {"evaluate usages": evaluate}


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--model", help="A name on Hugging Face, or a folder. Default: as under [usages].")
@click.option("--layer", type=click.IntRange(0))
@click.option("--pooling", type=click.Choice(["word", "marked"], case_sensitive=False))
@click.pass_obj
def evaluate(
    session: Session, folder: Path, model: str | None, layer: int | None, pooling: str | None
) -> None:
    """Score a contextual model against a DWUG folder of judged usages. Needs no project."""
    from semchange_assets.analyses.usages.evaluation import print_usage_evaluation

    has_project = not model and (current_folder() / SETTINGS_FILE).exists()
    print_usage_evaluation(session.project() if has_project else None, folder, model, layer, pooling)
