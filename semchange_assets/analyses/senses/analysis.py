"""What sense tracking registers."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from semchange_assets.analyses.senses.settings import SenseSettings
from semchange_assets.analyses.senses.stages import clusters, histories
from semchange_assets.analyses.senses.tables import Coordinations, SenseClusters, SenseEvents
from semchange_assets.engine.analysis import Analysis, Session
from semchange_assets.engine.lineage import Lineage
from semchange_assets.engine.scan import Scan
from semchange_assets.engine.stage import Stage
from semchange_assets.engine.table import Table
from semchange_assets.foundation.tables.corpus import CleanedCorpus, Documents
from semchange_assets.foundation.tables.index import TokenIndex

if TYPE_CHECKING:
    from semchange_assets.report.parts import Figure, Section

REFERENCES = {
    "Dorow et al.": "Dorow, B., Widdows, D., Ling, K., Eckmann, J.-P., Sergi, D. & Moses, E. (2005). Using "
    "curvature and Markov clustering in graphs for lexical acquisition and word sense discrimination. "
    "MEANING-2005.",
    "Tahmasebi & Risse": "Tahmasebi, N. & Risse, T. (2017). On the uses of word sense change for research in "
    "the digital humanities. TPDL.",
}


_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


class Senses(Analysis[SenseSettings]):
    section = "senses"
    Settings = SenseSettings
    references = REFERENCES
    tables = (Coordinations, SenseClusters, *histories.TRACKED)

    def stages(self) -> Iterator[Stage]:
        yield from clusters.stages(self.project, self.settings)
        yield from histories.stages(self.settings)

    def shows(self) -> Sequence[type[Table]]:
        return (*self.tables, Documents, CleanedCorpus, TokenIndex)

    def words(self) -> Sequence[str]:
        return self.settings.words or []

    def findings(self, scan: Scan) -> Iterable[Any]:
        from semchange_assets.analyses.senses.terminal import findings

        return findings(scan, self.settings.words)

    def about_word(self, lineage: Lineage, word: Any) -> Iterable[Any]:
        from semchange_assets.analyses.senses.lookup import look_up_senses
        from semchange_assets.analyses.senses.terminal import senses_of

        return senses_of(word, look_up_senses(lineage, [word.word]))

    def report(self, scan: Scan) -> "Section":
        from semchange_assets.analyses.senses.section import SenseReport

        return SenseReport(scan, self.project.settings, self.settings).section()

    def methods(self, scan: Scan) -> str:
        from semchange_assets.analyses.senses.methods_text import describe

        return describe(scan, self.settings)

    @classmethod
    def previews(cls, table: type[Table], scan: Scan) -> "Iterator[Figure]":
        if table is SenseEvents:
            from semchange_assets.analyses.senses.section import event_counts

            yield event_counts(scan(table).select("confirmed", "year").collect())

    @classmethod
    def commands(cls) -> Mapping[str, click.Command]:
        return {"gloss": gloss, "evaluate senses": evaluate}


@click.command()
@click.argument("file", type=_FILE)
@click.option("--year", type=click.IntRange(1, 9999), required=True, help="When the text was written.")
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), help="Default: in data/gloss/.")
@click.pass_obj
def gloss(session: Session, file: Path, year: int, output: Path | None) -> None:
    """Write a text as a page that marks the words whose senses then differed from the latest ones."""
    from semchange_assets.analyses.senses.gloss import write_gloss

    write_gloss(session.project(), file, year, output)


@click.command()
@click.argument("file", type=_FILE)
@click.pass_obj
def evaluate(session: Session, file: Path) -> None:
    """Look for the events in FILE, a table of term, kind, year and, optionally, words."""
    from semchange_assets.analyses.senses.evaluation import print_sense_evaluation

    print_sense_evaluation(session.project(), file)
