"""What sense tracking registers."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from semchange_assets.analyses.senses.settings import SenseSettings
from semchange_assets.analyses.senses.stages import clusters, histories
from semchange_assets.analyses.senses.tables import Coordinations, SenseClusters, SenseEvents
from semchange_assets.analysis import Analysis, Lineage
from semchange_assets.engine.scan import Scan
from semchange_assets.engine.stage import Stage
from semchange_assets.engine.table import Table
from semchange_assets.foundation.tables.corpus import CleanedCorpus, Documents
from semchange_assets.foundation.tables.index import TokenIndex

if TYPE_CHECKING:
    from semchange_assets.corpus.gold_senses import Expected
    from semchange_assets.report.parts import Figure, Gloss, Section

REFERENCES = {
    "Dorow et al.": "Dorow, B., Widdows, D., Ling, K., Eckmann, J.-P., Sergi, D. & Moses, E. (2005). Using "
    "curvature and Markov clustering in graphs for lexical acquisition and word sense discrimination. "
    "MEANING-2005.",
    "Tahmasebi & Risse": "Tahmasebi, N. & Risse, T. (2017). On the uses of word sense change for research in "
    "the digital humanities. TPDL.",
}


class ListSenses(Analysis[SenseSettings]):
    section = "senses"
    Settings = SenseSettings
    references = REFERENCES
    tables = (Coordinations, SenseClusters, *histories.TRACKED)
    needs_all_use_vectors = True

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

        return senses_of(word, look_up_senses(lineage, self.settings, [word.word]))

    def glosses(
        self, lineage: Lineage, words: Collection[str], year: int, asked: Sequence[str]
    ) -> "Iterator[Gloss]":
        from semchange_assets.analyses.senses.glosses import gloss_words
        from semchange_assets.analyses.senses.lookup import look_up_senses

        nouns = {word.removesuffix("/NOUN") for word in words if word.endswith("/NOUN")}
        return gloss_words(
            look_up_senses(lineage, self.settings, nouns), year, self.project.settings.unquoted_corpora()
        )

    def score_senses(self, lineage: Lineage, expected: "Sequence[Expected]") -> Iterable[Any]:
        from semchange_assets.analyses.senses.evaluation import score
        from semchange_assets.analyses.senses.lookup import look_up_senses

        return score(look_up_senses(lineage, self.settings, {each.term for each in expected}), expected)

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
