"""A stage as Dagster assets, each with its checks."""

import re
from collections.abc import Iterator
from functools import partial

import dagster as dg

from semchange_assets.defs.metadata import as_markdown, as_table, column_schema, materialization_metadata
from semchange_assets.defs.resources import Observer
from semchange_assets.engine.build import Services
from semchange_assets.engine.dbt import DbtStage
from semchange_assets.engine.lineage import Lineage
from semchange_assets.engine.records import Record, Step
from semchange_assets.engine.scan import scan_files
from semchange_assets.engine.stage import Stage
from semchange_assets.engine.store import Store
from semchange_assets.engine.table import CheckFailed, Table
from semchange_assets.project.bins import name_bins
from semchange_assets.project.errors import SemchangeError

PANDERA = "pandera"
_BACKFILL_TAG = "dagster/backfill"
_PARTITION_TAG = "dagster/partition"

Events = Iterator[dg.MaterializeResult | dg.AssetCheckResult]


def asset_keys(stage: Stage) -> list[dg.AssetKey]:
    return [dg.AssetKey(stage.asset_path(table)) for table in stage.makes]


def stage_assets(lineage: Lineage, stage: Stage, bins: dg.PartitionsDefinition) -> dg.AssetsDefinition:
    partitions = bins if stage.per_bin else None
    specs, checks = _specs(lineage, stage, partitions)

    @dg.multi_asset(
        name=re.sub(r"\W", "__", stage.key),
        specs=specs,
        check_specs=checks,
        can_subset=True,
        required_resource_keys={"project", "map", "observer"},
    )
    def assets(context: dg.AssetExecutionContext) -> Events:
        step = Step(stage.key, context.partition_key if stage.per_bin else None)
        observer: Observer = context.resources.observer
        try:
            yield from _materialize(context, stage, step)
        except Exception as error:
            observer.failed(step, error)
            if isinstance(error, CheckFailed):
                yield from _failed_check(context, error)
            if isinstance(error, SemchangeError):
                raise dg.Failure(str(error), allow_retries=False) from None
            raise

    return assets


def _specs(
    lineage: Lineage, stage: Stage, partitions: dg.PartitionsDefinition | None
) -> tuple[list[dg.AssetSpec], list[dg.AssetCheckSpec]]:
    keys = dict(zip(stage.makes, asset_keys(stage), strict=True))
    specs = [
        dg.AssetSpec(
            key,
            deps=[dg.AssetKey(maker.asset_path(read)) for read, maker in lineage.graph.upstream(stage)],
            kinds={"dbt" if isinstance(stage, DbtStage) else "python", "duckdb"},
            description=_description(table),
            group_name=stage.group,
            code_version=stage.version,
            partitions_def=partitions,
            skippable=True,
            metadata={
                "dagster/column_schema": column_schema(table),
                "dagster/table_name": table.table_name(),
            },
        )
        for table, key in keys.items()
    ]
    asks = "Every row has its columns' types, ranges and keys. Data that fails is not published."
    checks = [
        dg.AssetCheckSpec(PANDERA, asset=key, blocking=True, description=asks, partitions_def=partitions)
        for table, key in keys.items()
        if table.columns()
    ]
    # Over all bins, since the UI shows a check's last result, and one bin's pass would hide another's
    # warning.
    checks += [
        dg.AssetCheckSpec(name, asset=specs[0].key, description=asks) for name, asks in stage.cautions.items()
    ]
    for test, model in (stage.tests() if isinstance(stage, DbtStage) else {}).items():
        checks.append(
            dg.AssetCheckSpec(test, asset=next(key for key in keys.values() if key.path[-1] == model))
        )
    return specs, checks


def _description(table: type[Table]) -> str:
    said = table.summary()
    return f"One row is {said[0].lower()}{said[1:]}" if re.match("(An?|The|One) ", said) else said


def _materialize(context: dg.AssetExecutionContext, stage: Stage, step: Step) -> Events:
    lineage: Lineage = context.resources.project
    observer: Observer = context.resources.observer
    # The UI makes a backfill of several bins, and a plain run of one.
    is_for_some_bins = _BACKFILL_TAG in context.run.tags or (
        _PARTITION_TAG in context.run.tags and not stage.per_bin
    )
    if is_for_some_bins and (why := _other_bins_wanted(lineage, step)):
        yield from _left_out(context, why)
        return
    if context.selected_asset_keys:
        observer.progress(step, 0)
        record, built = lineage.make_fresh(
            step, Services(context.resources.map, partial(observer.progress, step))
        )
        observer.finished(record, built)
    else:
        record, built = _checked_again(lineage.store, stage, step), False
    for key, table in zip(asset_keys(stage), stage.makes, strict=True):
        if key in context.selected_asset_keys:
            yield dg.MaterializeResult(
                asset_key=key,
                metadata=materialization_metadata(lineage, record, table, built),
                data_version=dg.DataVersion(record.content_hash(table.table_name())),
            )
    # Only what passed its blocking checks is ever published, so the record stands for their results.
    for check in sorted(context.selected_asset_check_keys):
        warning = _warning(lineage, stage, check.name)
        yield dg.AssetCheckResult(
            asset_key=check.asset_key,
            check_name=check.name,
            passed=not warning,
            severity=dg.AssetCheckSeverity["WARN" if warning or check.name in stage.cautions else "ERROR"],
            description=as_markdown(warning) or None,
            metadata={"rows": record.rows(check.asset_key.path[-1])},
        )


def _warning(lineage: Lineage, stage: Stage, check: str) -> str:
    if check == PANDERA:
        return ""
    records = filter(None, map(lineage.store.record, lineage.graph.steps_of(stage)))
    return " ".join(
        f"{each.bin}: " * bool(each.bin) + each.cautions[check] for each in records if check in each.cautions
    )


def _other_bins_wanted(lineage: Lineage, step: Step) -> str | None:
    """Why a step that needs every bin must be left out, where only some were asked for."""
    verdicts = lineage.plan([step])
    bins = {
        each.bin for each, verdict in verdicts.items() if each.bin not in (None, step.bin) and verdict.ready
    }
    if not bins or verdicts[step].failure:
        return None
    return (
        f"{step} was left out, since it needs every bin, and "
        f"{name_bins(sorted(filter(None, bins)), lineage.graph.bins)} "
        "must be built first. Materialize all bins. To build one bin alone, use the job `process_bin`."
    )


def _left_out(context: dg.AssetExecutionContext, why: str) -> Events:
    context.log.warning(why)
    for check in sorted(context.selected_asset_check_keys):  # Dagster fails a step that skips its checks
        if check.name == PANDERA:
            yield dg.AssetCheckResult(
                asset_key=check.asset_key,
                check_name=PANDERA,
                passed=False,
                severity=dg.AssetCheckSeverity.WARN,
                description=why,
            )


def _checked_again(store: Store, stage: Stage, step: Step) -> Record:
    """For a run of checks alone, which builds nothing."""
    record = store.record(step)
    if record is None or not store.is_whole(record):
        raise SemchangeError(f"{step} has no data to check. Materialize it first.")
    for table in stage.makes:
        for path in store.files(record, table.table_name()):
            table.checked(scan_files([path], table).collect())
    return record


def _failed_check(context: dg.AssetExecutionContext, failure: CheckFailed) -> Events:
    named = [check for check in sorted(context.selected_asset_check_keys) if check.name == failure.check]
    # A table that is not an asset, such as the parsed passages, fails the check of its stage's asset.
    for check in [check for check in named if check.asset_key.path[-1] == failure.table] or named[:1]:
        yield dg.AssetCheckResult(
            asset_key=check.asset_key,
            check_name=check.name,
            passed=False,
            description=f"{failure.failures:,} failure(s). Nothing was published.",
            metadata={"failing rows": as_table(failure.rows)},
        )
