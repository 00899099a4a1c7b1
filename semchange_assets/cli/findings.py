"""`semchange findings`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.padding import Padding
from rich.text import Text

from semchange_assets.analysis import Analysis, Lineage, Project
from semchange_assets.engine.own_code import blamed_on
from semchange_assets.engine.records import Step
from semchange_assets.project.errors import SemchangeError, SettingsError
from semchange_assets.project.text import choices
from semchange_assets.report.folder import drawn_section
from semchange_assets.report.tables import Figures
from semchange_assets.report.terminal import console, heading, plain, printable
from semchange_assets.whole_report import REPORT, warnings_of


def print_findings(project: Project, names: Sequence[str] = ()) -> None:
    lineage, out = Lineage(project), console()
    corpus, *reported = (each for each in project.analyses if each.is_reported())
    for name in set(names) - {each.name for each in reported}:
        raise SettingsError(
            f"There is no study or analysis {name}. {choices(name, [each.name for each in reported])}"
        )
    shown, lacking = [corpus], []
    for analysis in (each for each in reported if each.name in names or not names):
        try:
            parts = _findings(lineage, analysis)
        except SemchangeError as error:
            lacking.append(f"No findings for {analysis.name}. {error}")
            continue
        shown.append(analysis)
        for part in parts:
            out.print(printable(part))
    if warnings := list(_warnings(lineage, shown)):
        out.print(heading("Bear in mind"), *map(plain, warnings), sep="\n")
    _point_onwards(lineage, [each.name for each in shown[1:]])
    if lacking:
        raise SemchangeError("\n".join(lacking))


def print_leads(project: Project) -> None:
    """The report's opening sentences."""
    lineage, out = Lineage(project), console()
    for stage in lineage.graph.stages.values():
        drawn = drawn_section(lineage.store, str(stage.study)) if stage.makes[0] is Figures else None
        if drawn and drawn["leads"]:
            out.print(Text(f"\n{plain(drawn['title'])}", style="bold"))
            for word, verdict, sentence in drawn["leads"]:
                said = f"{word}{': ' * bool(word)}{verdict.upper()}. {sentence}"
                out.print(Padding.indent(plain(said), 2))
    _point_onwards(lineage)


def _point_onwards(lineage: Lineage, names: Sequence[str] = ()) -> None:
    """To the report, if it shows these analyses as they are now."""
    project, out = lineage.project, console()
    out.print()
    verdicts, record = lineage.plan([REPORT], at_once=True), lineage.store.record(REPORT)
    wanted = verdicts[REPORT].fingerprint
    lacking = [
        stage.group
        for _, stage in lineage.graph.upstream(lineage.graph.stages[REPORT.stage])
        if stage.group in names
        and not (
            record
            and wanted
            and verdicts[Step(stage.key)].state == "fresh"
            and record.fingerprint.inputs.get(stage.key) == wanted.inputs[stage.key]
        )
    ]
    if lacking:
        out.print(f"The report lacks these results. `semchange run {' '.join(lacking)}` puts them in.")
    elif (page := project.data / "report" / "index.html").exists():
        out.print(f"The report is {page}", soft_wrap=True)
    where = "" if project.root == Path.cwd().resolve() else f" in {project.root}"
    out.print(
        f"To read the sentences and ask your own questions, use `semchange explore`{where}.", soft_wrap=True
    )


def _findings(lineage: Lineage, analysis: Analysis) -> list[object]:
    if analysis.module and analysis.module.fault:
        raise SemchangeError(analysis.module.fault)
    scan = lineage.published(*analysis.shows(), study=analysis.study, by_running=analysis.name)
    with blamed_on(lineage.project.own_code()):
        return list(analysis.findings(scan))


def _warnings(lineage: Lineage, analyses: Sequence[Analysis]) -> Iterator[str]:
    stages = (stage for each in analyses for stage in each.own_stages if stage.cautions)
    steps = [step for stage in stages for step in lineage.graph.steps_of(stage)]
    verdicts = lineage.plan(steps)
    records = filter(None, (lineage.store.record(step) for step in steps if verdicts[step].state == "fresh"))
    for stage, bins, message in warnings_of(records, lineage.graph.bins):
        yield f"{stage} {bins}: {message}" if bins else message
    if unchecked := dict.fromkeys(step.stage for step in steps if verdicts[step].state != "fresh"):
        yield f"Some checks of the corpus are not up to date. Use `semchange run {' '.join(unchecked)}`."
