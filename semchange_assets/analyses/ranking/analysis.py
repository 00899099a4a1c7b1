"""What the ranking registers."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import click

from semchange_assets.analyses.ranking import stages
from semchange_assets.analyses.ranking.settings import DiscoverySettings
from semchange_assets.analyses.ranking.tables import ContextVectors, WordChange
from semchange_assets.analysis import Analysis, Lineage, Project, Requests, Session
from semchange_assets.engine.scan import Scan
from semchange_assets.engine.stage import Stage
from semchange_assets.engine.table import Table
from semchange_assets.foundation.tables.corpus import CleanedCorpus, Documents
from semchange_assets.foundation.tables.index import TokenIndex

if TYPE_CHECKING:
    from semchange_assets.report.parts import Figure, Section

REFERENCES = {
    "Dubossarsky et al.": "Dubossarsky, H., Weinshall, D. & Grossman, E. (2017). Outta control: laws of "
    "semantic change and inherent biases in word representation models. EMNLP.",
    "Efron": "Efron, B. (2004). Large-scale simultaneous hypothesis testing: the choice of a null "
    "hypothesis. Journal of the American Statistical Association 99.",
    "Khodak et al.": "Khodak, M., Saunshi, N., Liang, Y., Ma, T., Stewart, B. & Arora, S. (2018). A la carte "
    "embedding: cheap but effective induction of semantic feature vectors. ACL.",
}


class Ranking(Analysis[DiscoverySettings]):
    section = "discovery"
    Settings = DiscoverySettings
    references = REFERENCES
    tables = (ContextVectors, *stages.RANKING)
    shows_named_words = True
    ranking = WordChange
    needs_all_use_vectors = True
    scripts = (Path(__file__).with_name("ranking.js"),)

    @classmethod
    def configured(cls, project: Project) -> list[Self]:
        is_needed = any(
            kind.needs_ranking and getattr(project.settings, kind.section, None) for kind in project.kinds
        )
        return (
            super().configured(project)
            or [cls(project, cls.section, DiscoverySettings.model_validate({}))] * is_needed
        )

    def stages(self) -> Iterator[Stage]:
        return stages.stages(self.settings, self.project.settings.seed, self.project.settings.language)

    def shows(self) -> Sequence[type[Table]]:
        return (*self.tables, Documents, CleanedCorpus, TokenIndex)

    def findings(self, scan: Scan) -> Iterable[Any]:
        from semchange_assets.analyses.ranking.terminal import top_of_ranking

        return top_of_ranking(scan)

    def about_word(self, lineage: Lineage, word: Any) -> Iterable[Any]:
        from semchange_assets.analyses.ranking.terminal import place_in_ranking

        return place_in_ranking(lineage.published(*self.shows()), word.word)

    def report(self, scan: Scan) -> "Section":
        from semchange_assets.analyses.ranking.section import ranking_section

        named = [word for each in self.project.analyses for word in each.words()]
        return ranking_section(scan, named, self.project.settings.unquoted_corpora())

    def methods(self, scan: Scan) -> str:
        from semchange_assets.analyses.ranking.methods_text import describe

        return describe(self.settings)

    @classmethod
    def previews(cls, table: type[Table], scan: Scan) -> "Iterator[Figure]":
        if table is WordChange:
            from semchange_assets.analyses.ranking.section import top_words
            from semchange_assets.analyses.ranking.wording import labelled

            yield top_words(labelled(scan).with_columns(word="label").collect())

    @classmethod
    def commands(cls) -> Mapping[str, click.Command]:
        return {"evaluate ranking": evaluate}

    @classmethod
    def requests(cls) -> Requests:
        from semchange_assets.analyses.ranking.exploring import list_ranking

        return {"GET ranking": list_ranking}


@click.command()
@click.argument(
    "truth",
    metavar="FILE...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
)
@click.pass_obj
def evaluate(session: Session, truth: tuple[Path, ...]) -> None:
    """Score `word_change` against SemEval-2020 truth files: a word and a number to a line."""
    from semchange_assets.analyses.ranking.evaluation import print_ranking_evaluation

    print_ranking_evaluation(session.project(), truth)
