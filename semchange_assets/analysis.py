"""What an analysis is, ours and the user's alike, and a project that has some."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Protocol, Self, TypeVar

from semchange_assets.engine.own_code import OwnModule
from semchange_assets.engine.pipeline import Pipeline
from semchange_assets.engine.scan import Scan
from semchange_assets.engine.stage import Stage
from semchange_assets.engine.table import Table
from semchange_assets.project.folder import ProjectFolder
from semchange_assets.project.settings import SettingsSection

if TYPE_CHECKING:
    import click

    from semchange_assets.corpus.gold_senses import Expected
    from semchange_assets.report.parts import Figure, Gloss, Section

RESERVED = ("notes", "status", "figures", "report")  # no name for a table of the user's

Requests = Mapping[str, Callable[["Lineage", Mapping[str, str]], Any]]
OwnSettings = TypeVar("OwnSettings")


class Analysis(Generic[OwnSettings]):
    """A subclass overrides what it has. There is an instance for each of its sections in `semchange.toml`."""

    section: ClassVar[str]  # as in [senses]
    Settings: ClassVar[type[SettingsSection]] = SettingsSection
    has_studies: ClassVar[bool] = False  # as in [constructions.NAME]
    tables: ClassVar[Sequence[type[Table]]] = ()  # those that `sql` knows even if no stage makes them
    references: ClassVar[Mapping[str, str]] = {}  # works, by the words with which `methods` cites them
    readers: ClassVar[Mapping[str, Callable[..., Any]]] = {}  # by the name that a corpus gives as `format`
    measures: ClassVar[Mapping[str, Callable[..., float]]] = {}  # of a bin's collocates
    shows_named_words: ClassVar[bool] = False  # those of other analyses
    ranking: ClassVar[type[Table] | None] = None  # as `word_change`; others show its top and its verdicts
    needs_ranking: ClassVar[bool] = False  # its section then turns the ranking on
    leads_a_word: ClassVar[bool] = False  # its part of `semchange word` comes first
    needs_vectors: ClassVar[bool] = True  # even with no corpus
    needs_all_use_vectors: ClassVar[bool] = False  # or else `use_vectors` has only the ordinary words
    scripts: ClassVar[Sequence[Path]] = ()  # that draw its views in the explorer, from its `requests`
    module: ClassVar[OwnModule | None] = None  # set for the user's

    def __init__(self, project: "Project", name: str, settings: OwnSettings) -> None:
        self.project, self.name, self.settings = project, name, settings

    def stages(self) -> Iterable[Stage]:
        """Each after those that it reads. Import heavy libraries only inside their `build`."""
        return ()

    def findings(self, scan: Scan) -> Iterable[Any]:
        """Sentences, listings and figures, for `semchange findings`."""
        return ()

    def report(self, scan: Scan) -> "Section | None":
        """Its section of the report, if that is not simply its findings."""
        return None

    def view(self, scan: Scan, typed: str) -> Iterable[Any]:
        """A view of its own in the explorer, made of the same parts as `findings`, below a box to type in."""
        return ()

    def methods(self, scan: Scan) -> str:
        """Its paragraph of the methods text."""
        return ""

    def shows(self) -> Sequence[type[Table]]:
        """The tables that those four may scan. By default, all that its stages make or read."""
        return [*dict.fromkeys(table for stage in self.own_stages for table in (*stage.makes, *stage.reads))]

    def about_word(self, lineage: "Lineage", word: Any) -> Iterable[Any]:
        """Its part of `semchange word`."""
        return ()

    def glosses(
        self, lineage: "Lineage", words: Collection[str], year: int, asked: Sequence[str]
    ) -> "Iterable[Gloss]":
        """Its part of `semchange gloss`. Words come with and without a class; `asked` are of --word."""
        return ()

    def score_senses(self, lineage: "Lineage", expected: "Sequence[Expected]") -> Iterable[Any]:
        """Its part of `semchange evaluate senses`."""
        return ()

    @classmethod
    def previews(cls, table: type[Table], scan: Scan) -> "Iterable[Figure]":
        """For the table's page in the UI. `scan` gives the tables of the table's own step."""
        return ()

    @classmethod
    def commands(cls) -> "Mapping[str, click.Command]":
        """By what follows `semchange`. Their `click.pass_obj` is a `Session`."""
        return {}

    @classmethod
    def requests(cls) -> Requests:
        """What it answers in the explorer, by method and name, as in `GET review`.

        An answer is JSON's data.
        """
        return {}

    def words(self) -> Sequence[str]:
        """The lemmas that its settings name, which other analyses then show too."""
        return ()

    def own_files(self) -> Sequence[str]:
        """The files that its settings name, which are no texts of a corpus."""
        return ()

    def is_reported(self) -> bool:
        return type(self).report is not Analysis.report or type(self).findings is not Analysis.findings

    def needs_corpus(self) -> bool:
        return True

    @classmethod
    def configured(cls, project: "Project") -> list[Self]:
        own = getattr(project.settings, cls.section)
        named = own if cls.has_studies else {} if own is None else {cls.section: own}
        return [cls(project, name, settings) for name, settings in named.items()]

    @property
    def study(self) -> str | None:
        return self.name if self.has_studies else None

    @cached_property
    def own_stages(self) -> list[Stage]:
        code = f"-{self.module.hash}" if self.module else ""  # so that an edit needs no new version
        return [
            replace(
                stage,
                group=stage.group or self.name,
                version=stage.version + code,
                study=self.study or stage.study,
                module=self.module.name if self.module else None,
            )
            for stage in self.stages()
        ]


@dataclass(frozen=True)
class Project(ProjectFolder):
    kinds: Sequence[type[Analysis]]  # each after those that it reads

    @cached_property
    def analyses(self) -> list[Analysis]:
        return [analysis for kind in self.kinds for analysis in kind.configured(self)]

    def tables(self) -> list[type[Table]]:
        made = (table for each in self.analyses for stage in each.own_stages for table in stage.makes)
        return [*dict.fromkeys([*(table for kind in self.kinds for table in kind.tables), *made])]

    def own_code(self) -> set[Path]:
        return {path for kind in self.kinds if kind.module for path in kind.module.files}


class Lineage(Pipeline):
    """The pipeline of all a project's analyses."""

    project: Project

    def __init__(self, project: Project) -> None:
        stages = (stage for each in project.analyses for stage in each.own_stages)
        super().__init__(
            project, stages, project.tables, [kind.module for kind in project.kinds if kind.module]
        )

    def show_results(self) -> None:
        """The report's folder too, which says what is stale."""
        from semchange_assets.report.folder import refresh_report_folder

        super().show_results()
        self.held_open += refresh_report_folder(self.store, self.plan, self.graph.bins)


class HasLineage(Protocol):
    """What an analysis's functions for notebooks need of `open_project`."""

    def lineage(self) -> Lineage: ...


class Session(Protocol):
    """What the command lends to an analysis's own commands."""

    def project(self) -> Project: ...

    def run(self, project: "Project", tables: Sequence[str]) -> None: ...
