"""What the UI would not show by itself.

`status` is the plan, since Dagster's own Unsynced label looks only one step up. A group's `no_warnings` is
missing while it has a warning, since a collapsed group shows missing assets and no warnings.
"""

from functools import partial
from typing import Any

import dagster as dg
import polars as pl

from semchange_assets.analysis import Lineage
from semchange_assets.defs.checks import PANDERA, published
from semchange_assets.defs.metadata import as_markdown, as_table, column_schema
from semchange_assets.defs.names import asset_keys, group_name
from semchange_assets.defs.resources import outdated
from semchange_assets.engine.dbt import DbtStage
from semchange_assets.engine.plan import summarise
from semchange_assets.engine.stage import Stage
from semchange_assets.engine.table import Table, column
from semchange_assets.project.folder import SETTINGS_FILE
from semchange_assets.project.hashing import hash_value

STATUS = dg.AssetKey("status")
_UP_TO_DATE, _NO_WARNINGS, _GROUP = "up_to_date", "no_warnings", "report"


class Status(Table):
    """A table's bins that are in one state, as in `semchange status`. Materialize it to look again."""

    table: str = column("The table.")
    bins: str = column("Its bins.")
    state: str = column(
        "fresh, stale, missing, running or failed.", isin=["fresh", "stale", "missing", "running", "failed"]
    )
    why: str = column("What has changed, or gone wrong.")


def _described(lineage: Lineage) -> tuple[dict[str, Any], bool]:
    verdicts, fault = lineage.plan(), outdated(lineage.project)
    # The plan of other settings would say nothing about these.
    listed = [(SETTINGS_FILE, "", "failed", fault)] if fault else summarise(verdicts, lineage.graph.bins)
    rows = Status.checked(pl.DataFrame(listed, Status.polars_schema(), orient="row"))
    rows = rows.sort(pl.col("state") == "fresh", maintain_order=True)
    pending = sum(verdict.state != "fresh" for verdict in verdicts.values())
    fault = fault or (f"{pending} of {len(verdicts)} steps are not up to date." if pending else None)
    metadata = {
        "summary": fault or "Everything is up to date.",
        "plan": as_table(rows.to_dicts(), longest=10_000),
        "dagster/row_count": len(rows),
        "fingerprint": hash_value(rows.rows()),
    }
    return metadata, not fault


def show_status(instance: dg.DagsterInstance, lineage: Lineage) -> None:
    """Without a run of its own, so that every run can end with it."""
    (metadata, is_fresh), event = _described(lineage), instance.get_latest_materialization_event(STATUS)
    shown = event and event.asset_materialization and event.asset_materialization.metadata.get("fingerprint")
    if not shown or shown.value != metadata["fingerprint"]:
        instance.report_runless_asset_event(dg.AssetMaterialization(STATUS, metadata=metadata))
        for name, passed in ((PANDERA, True), (_UP_TO_DATE, is_fresh)):  # `_described` would have raised
            severity, said = dg.AssetCheckSeverity.WARN, as_markdown(metadata["summary"])
            instance.report_runless_asset_event(
                dg.AssetCheckEvaluation(STATUS, name, passed, severity=severity, description=said)
            )
    warned = {
        group: any(record.cautions for stage in stages for record in published(lineage, stage))
        for group, stages in _may_warn(lineage).items()
    }
    for group, has_warning in (warned | {_GROUP: not is_fresh or warned.get(_GROUP)}).items():
        key = dg.AssetKey([group, _NO_WARNINGS])
        is_there = instance.get_latest_materialization_event(key)
        if has_warning and is_there:
            instance.wipe_assets([key])
        elif not has_warning and not is_there:
            instance.report_runless_asset_event(dg.AssetMaterialization(key))


def _may_warn(lineage: Lineage) -> dict[str, list[Stage]]:
    groups: dict[str, list[Stage]] = {}
    for stage in lineage.graph.stages.values():
        if stage.cautions or (isinstance(stage, DbtStage) and not stage.dbt.is_plain):
            groups.setdefault(group_name(stage), []).append(stage)
    return groups


def warning_assets(lineage: Lineage) -> list[dg.AssetSpec]:
    groups = {
        group: [asset_keys(stage)[0] for stage in stages] for group, stages in _may_warn(lineage).items()
    }
    groups.setdefault(_GROUP, []).append(STATUS)
    said = "Missing while a check in this group warns. See the checks of the assets that lead here."
    return [
        dg.AssetSpec([group, _NO_WARNINGS], deps=keys, group_name=group, description=said)
        for group, keys in groups.items()
    ]


def status_asset(last: Stage) -> dg.AssetsDefinition:
    @dg.asset(
        key=STATUS,
        deps=asset_keys(last),  # or Dagster would materialize it first
        description=f"One row is a{Status.summary()[1:]}",
        group_name=_GROUP,
        metadata={"dagster/column_schema": column_schema(Status)},
        required_resource_keys={"project"},
        check_specs=[
            dg.AssetCheckSpec(
                PANDERA, asset=STATUS, blocking=True, description="Every row has a known state."
            ),
            dg.AssetCheckSpec(_UP_TO_DATE, asset=STATUS, description="No step is stale, missing or failed."),
        ],
    )
    def status(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
        metadata, is_fresh = _described(context.resources.project)
        result = partial(
            dg.AssetCheckResult,
            severity=dg.AssetCheckSeverity.WARN,
            description=as_markdown(metadata["summary"]),
        )
        checks = [result(check_name=PANDERA, passed=True), result(check_name=_UP_TO_DATE, passed=is_fresh)]
        return dg.MaterializeResult(metadata=metadata, check_results=checks)

    return status
