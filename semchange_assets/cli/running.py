"""`semchange run`."""

import time
from collections.abc import Sequence

from semchange_assets.cli.status import remarks
from semchange_assets.cli.terminal import console
from semchange_assets.pipeline.graph import Graph
from semchange_assets.pipeline.lineage import Lineage
from semchange_assets.pipeline.stage import Stage
from semchange_assets.project.errors import SemchangeError, SettingsError
from semchange_assets.project.folder import Project
from semchange_assets.project.settings_file import choices
from semchange_assets.warehouse.records import Step
from semchange_assets.warehouse.tables import CATALOG_TABLES
from semchange_assets.warehouse.tables.constructions import UnmatchedCorrections


def run_project(project: Project, tables: Sequence[str] = (), bins: Sequence[str] = ()) -> None:
    started, messages = time.monotonic(), console(stderr=True)
    lineage = Lineage(project)
    targets = choose_steps(lineage.graph, tables, bins)
    targets += _checks_of_corrections(lineage.graph, targets)
    verdicts = lineage.plan(targets)
    for stage, problem in lineage.unobservable.items():
        if any(step.stage == stage for step in verdicts):
            raise problem
    if damaged := lineage.facts(verdicts).damaged:
        stages = ", ".join(dict.fromkeys(step.stage for step in verdicts if step in damaged))
        messages.print(f"Some stored files are damaged or missing, and will be rebuilt: {stages}.")
    if retired := lineage.tidy():
        stages = ", ".join(dict.fromkeys(step.stage for step in retired))
        messages.print(f"Removed rows that the settings no longer ask for: {stages}.")
    if all(verdict.state == "fresh" for verdict in verdicts.values()):
        for line in remarks(lineage, verdicts, lambda record: False):
            messages.print(line)
        messages.print("Nothing to do: everything is up to date.")
        return

    # Only now, since Dagster takes seconds to import.
    from semchange_assets.cli.progress import RunDisplay
    from semchange_assets.defs.driver import drive

    display = RunDisplay(lineage.graph)
    with display.bar:
        drive(lineage, targets, display)
    lineage.tidy()
    verdicts = lineage.plan(targets)
    for line in remarks(lineage, verdicts, lambda record: record.step not in display.noted):
        messages.print(line)
    messages.print(
        f"Built {len(display.built)} of {len(verdicts)} steps in {time.monotonic() - started:.0f} s."
    )
    if any(record.stage == "report" for record in display.built):
        messages.print(f"The report is {project.data / 'report' / 'index.html'}")
    if pending := sum(verdict.state != "fresh" for verdict in verdicts.values()):
        is_settings = any(isinstance(error, SettingsError) for error in display.failures.values())
        summary = f"{pending} step(s) are not up to date; `semchange status` lists them."
        raise (SettingsError if is_settings else SemchangeError)(
            "\n".join([*display.failure_messages(), summary])
        )


def _checks_of_corrections(graph: Graph, targets: Sequence[Step]) -> list[Step]:
    """A run that applies a study's corrections also says which it could not."""
    needed = graph.with_ancestors(targets)
    checks = (step for step in graph.steps if UnmatchedCorrections in graph.stages[step.stage].makes)
    return [step for step in checks if all(source.step in needed for source in graph.inputs(step))]


def require_bins(graph: Graph, bins: Sequence[str]) -> None:
    for label in bins:
        if label not in graph.bins:
            raise SettingsError(f"There is no bin {label}. {choices(label, graph.bins)}")


def choose_steps(graph: Graph, tables: Sequence[str], bins: Sequence[str]) -> list[Step]:
    """With bins and no tables, all that those bins can have without the others."""
    require_bins(graph, bins)
    stages = [stage for name in tables for stage in stages_named(graph, name)] or [
        stage
        for stage in graph.stages.values()
        if not bins or (stage.per_bin and not graph.needs_other_bins(stage))
    ]
    return [
        step for stage in stages for step in graph.steps_of(stage) if not bins or step.bin in (None, *bins)
    ]


def stages_named(graph: Graph, name: str) -> list[Stage]:
    named: dict[str, list[Stage]] = {}
    for stage in graph.stages.values():
        for table in stage.makes:
            for alias in {table.table_name(), "/".join(stage.asset_path(table))}:
                named.setdefault(alias, []).append(stage)
    if name in named:
        return named[name]
    if any(table.table_name() == name for table in CATALOG_TABLES):
        raise SettingsError(f"This project has no {name}: nothing in its settings asks for it.")
    raise SettingsError(
        f"There is no table {name}. {choices(name, [each for each in named if '/' not in each])}"
    )
