"""`semchange run`."""

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from semchange_assets.analysis import Lineage, Project
from semchange_assets.cli.status import remarks
from semchange_assets.engine.failure_marks import mended
from semchange_assets.engine.graph import Graph
from semchange_assets.engine.records import Step
from semchange_assets.engine.stage import Stage
from semchange_assets.engine.workers import compiling_ahead
from semchange_assets.project.errors import SemchangeError, SettingsError
from semchange_assets.project.text import choices
from semchange_assets.report.terminal import console
from semchange_assets.whole_report import REPORT

if TYPE_CHECKING:
    from semchange_assets.cli.progress import RunDisplay


def run_project(
    project: Project, tables: Sequence[str] = (), bins: Sequence[str] = (), tells_notes: bool = True
) -> None:
    started, messages = time.monotonic(), console(stderr=True)
    lineage = Lineage(project)
    targets = choose_steps(lineage, tables, bins)
    # The name of a study stands for its part of the report too, but not for the other parts.
    then_report = not bins and any(
        stage.key in lineage.graph.stages[REPORT.stage].can_do_without
        for name in tables
        for stage in _whole_analysis(lineage, name)
    )
    if then_report:
        targets += [each.step for each in lineage.graph.inputs(REPORT)][:1]  # the corpus's part
    targets += _followers(lineage.graph, targets)
    verdicts = lineage.plan(targets)
    for stage in project.analyses[0].own_stages:  # without the corpus, nothing is worth doing
        if stage.key in lineage.unobservable:
            raise lineage.unobservable[stage.key]
    if damaged := lineage.facts(verdicts).damaged:
        stages = ", ".join(dict.fromkeys(step.stage for step in verdicts if step in damaged))
        messages.print(f"Some stored files are damaged or missing, and will be rebuilt: {stages}.")
    if retired := lineage.tidy():
        stages = ", ".join(dict.fromkeys(step.stage for step in retired))
        messages.print(f"Removed rows that the settings no longer ask for: {stages}.")
    pending = [step for step, it in verdicts.items() if it.state != "fresh"]
    pending += [REPORT] * (then_report and lineage.plan([REPORT], at_once=True)[REPORT].state != "fresh")
    if not pending:
        if shown_as_failed := mended(lineage.store, verdicts):
            _drive(lineage, shown_as_failed, shown_as_failed)
        for line in remarks(lineage, verdicts, lambda record: False):
            messages.print(line)
        messages.print("Nothing to do: everything is up to date.")
        return

    is_first_run = project.workers > 1 and not lineage.store.records()
    ahead = (lineage.graph.stages[step.stage].compile for step in verdicts if is_first_run)
    with compiling_ahead([*dict.fromkeys(filter(None, ahead))]):
        display = _drive(lineage, targets, pending, then_report)
    lineage.tidy()
    verdicts = lineage.plan(targets)
    if then_report:
        verdicts[REPORT] = lineage.plan([REPORT], at_once=True)[REPORT]
    for line in remarks(lineage, verdicts, lambda record: tells_notes and record.step not in display.noted):
        messages.print(line)
    messages.print(
        f"Built {len(display.built)} of {len(verdicts)} steps in {time.monotonic() - started:.0f} s."
    )
    if tells_notes and any(record.step == REPORT for record in display.built):
        messages.print(f"The report is {project.data / 'report' / 'index.html'}")
    if left := sum(verdict.state != "fresh" for verdict in verdicts.values()):
        is_settings = any(isinstance(error, SettingsError) for error in display.failures.values())
        summary = f"{left} step(s) are not up to date; `semchange status` lists them."
        raise (SettingsError if is_settings else SemchangeError)(
            "\n".join([*display.failure_messages(), summary])
        )


def _drive(
    lineage: Lineage, targets: Sequence[Step], pending: Sequence[Step], then_report: bool = False
) -> "RunDisplay":
    # Only now, since Dagster takes seconds to import.
    from semchange_assets.cli.progress import RunDisplay
    from semchange_assets.defs.driver import drive

    display = RunDisplay(pending)
    with display.bar:
        drive(lineage, targets, display, then_report)
    return display


def _followers(graph: Graph, targets: Sequence[Step]) -> list[Step]:
    needed = graph.with_ancestors(targets)
    followers = (step for step in graph.steps if graph.stages[step.stage].follows_its_inputs)
    return [step for step in followers if all(source.step in needed for source in graph.inputs(step))]


def choose_steps(lineage: Lineage, names: Sequence[str], bins: Sequence[str]) -> list[Step]:
    """With bins and no names, all that those bins can have without the others."""
    graph = lineage.graph
    graph.require_bins(bins)
    stages = [
        stage for name in names for stage in _whole_analysis(lineage, name) or stages_named(lineage, name)
    ] or [
        stage
        for stage in graph.stages.values()
        if not bins or (stage.per_bin and not graph.needs_other_bins(stage))
    ]
    return [
        step for stage in stages for step in graph.steps_of(stage) if not bins or step.bin in (None, *bins)
    ]


def _whole_analysis(lineage: Lineage, name: str) -> list[Stage]:
    """With the checks of the corpus, which its findings show. A table of that name comes first."""
    corpus, *others = lineage.project.analyses
    if name not in {each.name for each in others} - {
        table.table_name() for table in lineage.project.tables()
    }:
        return []
    own = [stage for stage in lineage.graph.stages.values() if stage.group == name]
    return own + [stage for stage in corpus.own_stages if stage.cautions]


def stages_named(lineage: Lineage, name: str) -> list[Stage]:
    named: dict[str, list[Stage]] = {}
    for stage in lineage.graph.stages.values():
        for table in stage.makes:
            for alias in {table.table_name(), "/".join(stage.asset_path(table))}:
                named.setdefault(alias, []).append(stage)
    if name in named:
        return named[name]
    if any(table.table_name() == name for table in lineage.project.tables()):
        raise SettingsError(f"This project has no {name}: nothing in its settings asks for it.")
    valid = [
        *(each for each in named if "/" not in each),
        *(each.name for each in lineage.project.analyses[1:]),
    ]
    raise SettingsError(f"There is no table {name}. {choices(name, valid)}")
