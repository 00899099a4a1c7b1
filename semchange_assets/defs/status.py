"""The asset `status`: the plan, for the UI. Dagster's own Unsynced label looks only one step up."""

from functools import partial
from typing import Any

import dagster as dg
import polars as pl

from semchange_assets.defs.assets import PANDERA, asset_keys
from semchange_assets.defs.metadata import as_table, column_schema
from semchange_assets.engine.lineage import Lineage
from semchange_assets.engine.plan import Plan, summarise
from semchange_assets.engine.stage import Stage
from semchange_assets.engine.table import Table, column
from semchange_assets.project.hashing import hash_value

STATUS = dg.AssetKey("status")
_UP_TO_DATE = "up_to_date"


class Status(Table):
    """A table's bins that are in one state, as in `semchange status`. Materialize it to look again."""

    table: str = column("The table.")
    bins: str = column("Its bins.")
    state: str = column(
        "fresh, stale, missing, running or failed.", isin=["fresh", "stale", "missing", "running", "failed"]
    )
    why: str = column("What has changed, or gone wrong.")


def _rows(lineage: Lineage, verdicts: Plan) -> pl.DataFrame:
    rows = pl.DataFrame(summarise(verdicts, lineage.graph.bins), Status.polars_schema(), orient="row")
    return Status.checked(rows).sort(pl.col("state") == "fresh", maintain_order=True)


def _described(lineage: Lineage) -> tuple[dict[str, Any], bool]:
    verdicts = lineage.plan()
    rows, pending = _rows(lineage, verdicts), sum(verdict.state != "fresh" for verdict in verdicts.values())
    metadata = {
        "summary": f"{pending} of {len(verdicts)} steps are not up to date."
        if pending
        else "Everything is up to date.",
        "plan": as_table(rows.to_dicts(), longest=10_000),
        "dagster/row_count": len(rows),
        "fingerprint": hash_value(rows.rows()),
    }
    return metadata, not pending


def show_status(instance: dg.DagsterInstance, lineage: Lineage) -> None:
    """Without a run of its own, so that every run can end with it."""
    (metadata, is_fresh), event = _described(lineage), instance.get_latest_materialization_event(STATUS)
    shown = event and event.asset_materialization and event.asset_materialization.metadata.get("fingerprint")
    if not shown or shown.value != metadata["fingerprint"]:
        instance.report_runless_asset_event(dg.AssetMaterialization(STATUS, metadata=metadata))
        for name, passed in ((PANDERA, True), (_UP_TO_DATE, is_fresh)):  # `_rows` would have raised
            severity, said = dg.AssetCheckSeverity.WARN, metadata["summary"]
            instance.report_runless_asset_event(
                dg.AssetCheckEvaluation(STATUS, name, passed, severity=severity, description=said)
            )


def status_asset(last: Stage) -> dg.AssetsDefinition:
    @dg.asset(
        key=STATUS,
        deps=asset_keys(last),  # or Dagster would materialize it first
        description=f"One row is a{Status.summary()[1:]}",
        group_name="report",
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
            dg.AssetCheckResult, severity=dg.AssetCheckSeverity.WARN, description=metadata["summary"]
        )
        checks = [result(check_name=PANDERA, passed=True), result(check_name=_UP_TO_DATE, passed=is_fresh)]
        return dg.MaterializeResult(metadata=metadata, check_results=checks)

    return status
