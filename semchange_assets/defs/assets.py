"""A stage as Dagster assets."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import partial

import dagster as dg

from semchange_assets.analysis import Lineage
from semchange_assets.defs.checks import PANDERA, Checks, check_again, published
from semchange_assets.defs.metadata import column_schema, materialization_metadata
from semchange_assets.defs.names import asset_key, asset_keys, group_name, op_name
from semchange_assets.defs.resources import PARTITION_TAG, Observer
from semchange_assets.engine.build import Services
from semchange_assets.engine.dbt import DbtStage
from semchange_assets.engine.failure_marks import mark_failed, mended, unmark
from semchange_assets.engine.plan import Plan
from semchange_assets.engine.records import Step
from semchange_assets.engine.stage import Stage
from semchange_assets.engine.table import Table
from semchange_assets.engine.workers import Workers
from semchange_assets.project.bins import name_bins
from semchange_assets.project.errors import SemchangeError
from semchange_assets.whole_report import REPORT

_BACKFILL_TAG = "dagster/backfill"

Events = Iterator[dg.MaterializeResult | dg.AssetCheckResult]
Outside = Iterator[dg.AssetMaterialization | dg.AssetCheckEvaluation]


def stage_assets(lineage: Lineage, stage: Stage, bins: dg.PartitionsDefinition) -> dg.AssetsDefinition:
    partitions = bins if stage.per_bin else None
    checks = Checks(stage, partitions)

    @dg.multi_asset(
        name=op_name(stage),
        specs=[_spec(lineage, stage, table, partitions) for table in stage.makes],
        check_specs=checks.specs,
        can_subset=True,
        required_resource_keys={"project", "map", "observer"},
    )
    def assets(context: dg.AssetExecutionContext) -> Iterator[object]:
        # A run of checks alone may name no bin.
        names_bin = stage.per_bin and (context.has_partition_key or context.selected_asset_keys)
        step = Step(stage.key, context.partition_key if names_bin else None)
        try:
            yield from _materialize(context, checks, step)
        except Exception as error:
            context.resources.observer.failed(step, error)
            mark_failed(lineage.store, _held_up(context, step))
            yield from checks.failed(context, error)
            yield from _report_despite_failures(context)
            if isinstance(error, SemchangeError):
                raise dg.Failure(str(error), allow_retries=False) from None
            raise
        yield from _report_despite_failures(context)

    return assets


def _spec(
    lineage: Lineage, stage: Stage, table: type[Table], partitions: dg.PartitionsDefinition | None
) -> dg.AssetSpec:
    said = table.summary()
    return dg.AssetSpec(
        asset_key(stage, table),
        deps=[asset_key(maker, read) for read, maker in lineage.graph.upstream(stage)],
        kinds={"dbt" if isinstance(stage, DbtStage) else "python", "duckdb"},
        description=f"One row is {said[0].lower()}{said[1:]}" if re.match("(An?|The|One) ", said) else said,
        group_name=group_name(stage),
        code_version=stage.version,
        partitions_def=partitions,
        skippable=True,
        metadata={"dagster/column_schema": column_schema(table), "dagster/table_name": table.table_name()},
    )


def _materialize(context: dg.AssetExecutionContext, checks: Checks, step: Step) -> Events:
    lineage: Lineage = context.resources.project
    observer: Observer = context.resources.observer
    stage, services = checks.stage, Services(context.resources.map, partial(observer.progress, step))
    if not context.selected_asset_keys:
        steps = lineage.graph.steps_of(stage, step.bin)
        yield from checks.passed(context, check_again(lineage, stage, steps, services))
        return
    # The UI makes a backfill of several bins, and a plain run of one.
    tags = context.run.tags
    if _BACKFILL_TAG in tags or (PARTITION_TAG in tags and not stage.per_bin):
        verdicts = lineage.plan([step])
        if not verdicts[step].failure and (bins := other_bins_wanted(verdicts, [step.bin])[step]):
            why = (
                f"{step} was left out, since it needs every bin, and "
                f"{name_bins(sorted(bins), lineage.graph.bins)} must be built first. Materialize all bins. "
                "To build one bin alone, use the job `process_bin`."
            )
            context.log.warning(why)
            yield from checks.left_out(context, why)
            return
    observer.progress(step, 0)
    record, built = lineage.make_fresh(step, services)
    observer.finished(record, built)
    unmark(lineage.store, step)
    for key, table in zip(asset_keys(stage), stage.makes, strict=True):
        if key in context.selected_asset_keys:
            yield dg.MaterializeResult(
                asset_key=key,
                metadata=materialization_metadata(lineage, record, table, built),
                data_version=dg.DataVersion(record.content_hash(table.table_name())),
            )
    yield from checks.passed(context, published(lineage, stage))


def other_bins_wanted(verdicts: Plan, chosen: Collection[str | None]) -> dict[Step, set[str]]:
    """For each step, the bins besides the chosen ones that must be built before it can be."""
    wanted: dict[Step, set[str]] = {}
    for step, verdict in verdicts.items():
        own = {step.bin} if step.bin and step.bin not in chosen and verdict.state != "fresh" else set()
        wanted[step] = own.union(*(wanted[each] for each in verdict.waits_for))
    return wanted


def _held_up(context: dg.AssetExecutionContext, step: Step) -> set[Step]:
    """The step, and those of this run that wait for it. If it fails while fresh, there is nothing to undo."""
    graph = context.resources.project.graph
    own = graph.steps_of(graph.stages[step.stage], step.bin)
    verdicts = context.resources.project.plan(own)
    held = {each for each in own if verdicts[each].state != "fresh"}
    for each in graph.steps if context.selected_asset_keys else ():
        is_in_run = context.job_def.has_node_named(op_name(graph.stages[each.stage]))
        if is_in_run and any(source.step in held for source in graph.inputs(each)):
            held.add(each)
    return held


def _report_despite_failures(context: dg.AssetExecutionContext) -> Outside:
    """Dagster gives up all that follows a failed step, but the report does without that section.

    So the last step that it waits for builds it.
    """
    lineage: Lineage = context.resources.project
    stage, backfill = lineage.graph.stages[REPORT.stage], context.run.tags.get(_BACKFILL_TAG)
    asked = (whole := backfill and context.instance.get_backfill(backfill)) and whole.asset_selection
    is_asked = asset_keys(stage)[0] in asked if asked else context.job_def.has_node_named(op_name(stage))
    if is_asked and context.op_def.name != op_name(stage):
        verdicts = lineage.plan([REPORT])
        if verdicts[REPORT].does_without and (
            verdicts[REPORT].ready or REPORT in mended(lineage.store, verdicts)
        ):
            with suppress(SemchangeError):  # its own failure is on record, and `status` tells it
                yield from build_report(lineage, context.resources.map, context.resources.observer)


def build_report(lineage: Lineage, workers: Workers, observer: Observer) -> Outside:
    """Of the sections that are up to date, and outside its own step."""
    record, built = lineage.make_fresh(REPORT, Services(workers), at_once=True)
    observer.finished(record, built)
    unmark(lineage.store, REPORT)
    stage = lineage.graph.stages[REPORT.stage]
    (key,), metadata = asset_keys(stage), materialization_metadata(lineage, record, stage.makes[0], built)
    yield dg.AssetMaterialization(key, metadata=metadata)
    yield dg.AssetCheckEvaluation(key, PANDERA, passed=True)
