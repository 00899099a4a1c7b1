"""A stage as Dagster assets, each with its checks."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import dagster as dg

from semchange_assets.defs.metadata import as_table, column_schema, materialization_metadata
from semchange_assets.defs.resources import Observer
from semchange_assets.pipeline.build import Services, scan_files
from semchange_assets.pipeline.lineage import Lineage
from semchange_assets.pipeline.stage import Stage
from semchange_assets.project.errors import SemchangeError
from semchange_assets.warehouse.records import Record, Step
from semchange_assets.warehouse.store import Store
from semchange_assets.warehouse.table import CheckFailed

PANDERA = "pandera"
_MARKDOWN = re.compile(r"[<\[\]*\\]")  # a warning may quote an author or a title

Events = Iterator[dg.MaterializeResult | dg.AssetCheckResult]


def asset_keys(stage: Stage) -> list[dg.AssetKey]:
    return [dg.AssetKey(stage.asset_path(table)) for table in stage.makes]


def stage_assets(lineage: Lineage, stage: Stage, bins: dg.PartitionsDefinition) -> dg.AssetsDefinition:
    partitions = bins if stage.per_bin else None
    specs, checks = _specs(lineage, stage, partitions)

    @dg.multi_asset(
        name=stage.key.replace("/", "__"),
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
    keys = asset_keys(stage)
    if stage.built_by_dbt:
        from semchange_assets.defs.dbt import dbt_specs  # slow to import

        outlines, checks = dbt_specs(lineage.store, lineage.graph, stage)
    else:
        deps = [dg.AssetKey(maker.asset_path(table)) for table, maker in lineage.graph.upstream(stage)]
        outlines, checks = [dg.AssetSpec(key, deps=deps, kinds={"python", "duckdb"}) for key in keys], []
    by_key = {outline.key: outline for outline in outlines}
    specs = [
        by_key[key].replace_attributes(
            description=f"One row is {table.summary()[0].lower()}{table.summary()[1:]}",
            group_name=stage.group,
            code_version=stage.version,
            partitions_def=partitions,
            metadata={
                "dagster/column_schema": column_schema(table),
                "dagster/table_name": table.table_name(),
            },
        )
        for key, table in zip(keys, stage.makes, strict=True)
    ]
    check = partial(dg.AssetCheckSpec, partitions_def=partitions)
    asks = "Every row has its columns' types, ranges and keys. Data that fails is not published."
    checks += [check(PANDERA, asset=key, blocking=True, description=asks) for key in keys]
    checks += [check(name, asset=keys[0], description=asks) for name, asks in stage.cautions.items()]
    return specs, checks


def _materialize(context: dg.AssetExecutionContext, stage: Stage, step: Step) -> Events:
    lineage: Lineage = context.resources.project
    observer: Observer = context.resources.observer
    if context.selected_asset_keys:
        observer.progress(step, 0)
        services = Services(context.resources.map, partial(observer.progress, step))
        if stage.built_by_dbt:
            from semchange_assets.defs.dbt import run_dbt

            services = replace(services, run_dbt=partial(run_dbt, lineage.store))
        record, built = lineage.make_fresh(step, services)
        observer.finished(record, built)
    else:
        record, built = _checked_again(lineage.store, stage, step), False
    for key, table in zip(asset_keys(stage), stage.makes, strict=True):
        if key in context.selected_asset_keys:
            yield dg.MaterializeResult(
                asset_key=key,
                metadata=materialization_metadata(lineage.store, record, table, built),
                data_version=dg.DataVersion(record.content_hash(table.table_name())),
            )
    # Only what passed its blocking checks is ever published, so the record stands for their results.
    for check in sorted(context.selected_asset_check_keys):
        warning = record.cautions.get(check.name)
        yield dg.AssetCheckResult(
            asset_key=check.asset_key,
            check_name=check.name,
            passed=warning is None,
            severity=dg.AssetCheckSeverity.WARN
            if check.name in stage.cautions
            else dg.AssetCheckSeverity.ERROR,
            description=warning and _MARKDOWN.sub(r"\\\g<0>", warning),
            metadata={"rows": record.rows(check.asset_key.path[-1])},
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
