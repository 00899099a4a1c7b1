"""What the usages register."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import click

from semchange_assets.analyses.usages import stages
from semchange_assets.analyses.usages.commands import evaluate, name_sense, rebuild_encoder, warn
from semchange_assets.analyses.usages.settings import NAMES_FILE, UsageSettings
from semchange_assets.analyses.usages.tables import UsageChange, UsageSamples, UsageSenseShares, UsageVectors
from semchange_assets.analysis import Analysis, Lineage, Project, Requests
from semchange_assets.engine.scan import Scan
from semchange_assets.engine.stage import Stage
from semchange_assets.engine.table import Table
from semchange_assets.foundation.tables.corpus import CleanedCorpus, Documents
from semchange_assets.foundation.tables.index import TokenIndex
from semchange_assets.project.errors import SemchangeError

if TYPE_CHECKING:
    from semchange_assets.corpus.gold_senses import Expected
    from semchange_assets.report.parts import Figure, Gloss, Section

REFERENCES = {
    "Giulianelli et al.": "Giulianelli, M., Del Tredici, M. & Fernández, R. (2020). Analysing lexical "
    "semantic change with contextualised word representations. ACL.",
}


class Usages(Analysis[UsageSettings]):
    section = "usages"
    Settings = UsageSettings
    references = REFERENCES
    tables = (UsageSamples, UsageVectors, *stages.FINDINGS)
    leads_a_word = True
    needs_ranking = True
    scripts = (Path(__file__).with_name("senses.js"),)

    @classmethod
    def configured(cls, project: Project) -> list[Self]:
        """Even without its section, since `word` reads any word."""
        return super().configured(project) or [
            cls(project, cls.section, UsageSettings.model_validate({}))
        ] * bool(project.settings.corpora)

    def stages(self) -> Iterable[Stage]:
        if not self.is_reported():
            return ()
        others = [word for each in self.project.analyses for word in each.words() if word not in self.words()]
        words = [*dict.fromkeys([*self.settings.words, *(word for word in others if " " not in word)])]
        return stages.stages(self.project, self.settings, words)

    def is_reported(self) -> bool:
        return getattr(self.project.settings, self.section) is not None or bool(
            stages.rankings_of(self.project)
        )

    def shows(self) -> Sequence[type[Table]]:
        return (*self.tables, Documents, CleanedCorpus, TokenIndex)

    def words(self) -> Sequence[str]:
        return [word.partition("/")[0] for word in self.settings.words]

    def own_files(self) -> Sequence[str]:
        return [NAMES_FILE]

    def findings(self, scan: Scan) -> Iterable[Any]:
        from semchange_assets.analyses.usages.terminal import usages_of

        return usages_of(scan)

    def about_word(self, lineage: Lineage, word: Any) -> Iterable[Any]:
        from semchange_assets.analyses.usages.lookup import look_up_lemma
        from semchange_assets.analyses.usages.terminal import usages_of

        if " " in word.word:
            return ()
        entry = f"{word.word}/{word.pos}" if word.pos else word.word
        try:
            return usages_of(*look_up_lemma(lineage, self.settings, entry, warn))
        except SemchangeError as error:  # the rest of `word` needs less
            return [f"Its senses cannot be shown. {error}"]

    def glosses(
        self, lineage: Lineage, words: Collection[str], year: int, asked: Sequence[str]
    ) -> "Iterator[Gloss]":
        from semchange_assets.analyses.usages.glosses import gloss_words
        from semchange_assets.analyses.usages.lookup import look_up
        from semchange_assets.analyses.usages.reading import entries_of

        scans = [lineage.published(*self.shows())] if self.is_reported() else []
        built = {word for scan in scans for word in scan(UsageChange).collect()["word"]}
        if others := [word for word in asked if not entries_of(word, built)]:
            scans.append(look_up(lineage, self.settings, others, warn))
        for scan in scans:
            yield from gloss_words(scan, words, year, self.project.settings.unquoted_corpora())

    def score_senses(self, lineage: Lineage, expected: "Sequence[Expected]") -> Iterable[Any]:
        from semchange_assets.analyses.usages.expected import score
        from semchange_assets.analyses.usages.lookup import look_up

        scan = look_up(
            lineage, self.settings, sorted({each.term for each in expected if " " not in each.term}), warn
        )
        return score(scan, expected, max(each.last - each.first + 1 for each in self.project.bins))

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
        return {"evaluate usages": evaluate, "name-sense": name_sense, "rebuild-encoder": rebuild_encoder}

    @classmethod
    def requests(cls) -> Requests:
        from semchange_assets.analyses.usages.exploring import name_senses, show_senses

        return {"GET senses": show_senses, "POST name": name_senses}
