"""Each analysis's `figures`, and the `report` that is put together from them."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from importlib.metadata import version
from typing import Any, Self

import polars as pl

from semchange_assets.analysis import Analysis, Project
from semchange_assets.engine.build import Build
from semchange_assets.engine.graph import WHOLE
from semchange_assets.engine.records import Record, Step
from semchange_assets.engine.stage import Source, Stage, refusal
from semchange_assets.project.bins import name_bins
from semchange_assets.project.settings import Settings
from semchange_assets.report.parts import Section
from semchange_assets.report.tables import SECTION_FILE, Figures, Report, ReportContents

VERSION = "6"
REPORT = Step(Report.table_name())
_ANALYSIS = "its code"
_UNREPORTED: Any = {
    "workers": True,
    "automation": True,
    "cluster": True,
    "analyses": True,
    "corpora": {"__all__": {"path", "metadata"}},
}


class WholeReport(Analysis[None]):
    section = "report"
    tables = (Figures, Report)

    @classmethod
    def configured(cls, project: Project) -> list[Self]:
        return [cls(project, cls.section, None)]

    def stages(self) -> Iterator[Stage]:
        code = f"{VERSION}-{version('semchange-assets')}"
        drawn = [self._figures(each, code) for each in self.project.analyses if each.is_reported()]
        yield from drawn
        yield Stage(
            makes=(Report,),
            keeps=(ReportContents,),
            reads=(Figures,),
            build=_put_together,
            version=code,
            settings={"sections": [stage.key for stage in drawn], "bins": self.project.bin_labels},
            # Without the corpus there is nothing to report, and the last report is better kept.
            can_do_without=[stage.key for stage in drawn[1:]],
        )

    def _figures(self, analysis: Analysis, code: str) -> Stage:
        module, own = analysis.module, analysis.settings
        general = self.project.settings.model_dump(
            mode="json", include=set(Settings.model_fields), exclude=_UNREPORTED
        )
        named = (
            [word for each in self.project.analyses for word in each.words()]
            if analysis.shows_named_words
            else []
        )
        return Stage(
            makes=(Figures,),
            keeps=(ReportContents,),
            reads=tuple(analysis.shows()),
            build=_draw,
            version=code,
            study=analysis.study or f"{analysis.name}{WHOLE}",
            group=analysis.name,
            settings=general | {analysis.name: own and own.model_dump(mode="json"), "the named words": named},
            sources={
                _ANALYSIS: refusal(module.fault)
                if module and module.fault
                else lambda hashes: Source(module.hash if module else "", analysis)
            },
            shows_warnings=True,
        )


def _draw(build: Build) -> None:
    from semchange_assets.report.assembly import draw, figure_files

    analysis: Analysis = build.sources[_ANALYSIS]
    section = analysis.report(build.scan) or Section(analysis.name, analysis.name).add(
        analysis.findings(build.scan)
    )
    methods = analysis.methods(build.scan)
    if analysis.module:  # whose names must not be another's
        section.figures = [
            replace(figure, name=re.sub(r"[^\w-]+", "-", f"{analysis.name}-{figure.name}"))
            for figure in section.figures
        ]
    records = {record.step: record for records in build.inputs.values() for record in records}
    # A study's alone: the notes on the corpus quote it.
    own = [record for record in records.values() if record.stage.startswith(f"{analysis.study}/")]
    section.notes = [row[1:] for row in warnings_of(own, analysis.project.bin_labels, notes=True)]
    cited = [work for words, work in analysis.references.items() if words in methods]
    drawn = draw(section, methods, cited, warnings_of(records.values(), analysis.project.bin_labels))
    files = [file._asdict() | {"bytes": len(file.content)} for file in figure_files(section)]
    build.write(Figures, Figures.frame(files))
    files.append({"file": SECTION_FILE, "content": json.dumps(drawn, allow_nan=False).encode()})
    build.write(ReportContents, ReportContents.frame(files))


def warnings_of(
    records: Iterable[Record], bins: Sequence[str], notes: bool = False
) -> list[tuple[str, str, str]]:
    """Stage, bins and message, once however many bins share it."""
    alike: dict[tuple[str, str], list[str | None]] = defaultdict(list)
    for record in records:
        for message in record.notes if notes else record.cautions.values():
            alike[record.stage, message].append(record.bin)
    return [(stage, name_bins(own, bins), message) for (stage, message), own in alike.items()]


def _put_together(build: Build) -> None:
    from semchange_assets.report.assembly import failed_section, write_page

    stored = build.scan_kept(ReportContents, Figures).filter(file=SECTION_FILE).collect()["content"]
    drawn = map(json.loads, stored)
    sections = [
        failed_section(key.partition("/")[0].removesuffix(WHOLE), build.failures[key])
        if key in build.failures
        else next(drawn)
        for key in build.settings.sections
    ]
    files = [
        each._asdict() | {"bytes": len(each.content)} for each in write_page(sections, build.settings.bins)
    ]
    build.write(Report, pl.concat([build.read(Figures).drop("study"), Report.frame(files)]))
    build.write(ReportContents, ReportContents.frame(files))
