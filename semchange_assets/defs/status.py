"""The asset `status`: the plan, for the UI. Dagster's own Unsynced label looks only one step up."""

import dagster as dg
import polars as pl

from semchange_assets.defs.assets import PANDERA
from semchange_assets.defs.metadata import as_table, column_schema
from semchange_assets.pipeline.lineage import Lineage
from semchange_assets.pipeline.plan import Plan, summarise
from semchange_assets.warehouse.hashing import hash_value
from semchange_assets.warehouse.table import Table, column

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


def is_shown(instance: dg.DagsterInstance, lineage: Lineage, verdicts: Plan) -> bool:
    event = instance.get_latest_materialization_event(status.key)
    shown = event and event.asset_materialization and event.asset_materialization.metadata.get("fingerprint")
    return bool(shown and shown.value == hash_value(_rows(lineage, verdicts).rows()))


@dg.asset(
    description=f"One row is a{Status.summary()[1:]}",
    group_name="report",
    metadata={"dagster/column_schema": column_schema(Status)},
    required_resource_keys={"project"},
    check_specs=[
        dg.AssetCheckSpec(PANDERA, asset="status", blocking=True, description="Every row has a known state."),
        dg.AssetCheckSpec(_UP_TO_DATE, asset="status", description="No step is stale, missing or failed."),
    ],
)
def status(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
    lineage: Lineage = context.resources.project
    verdicts = lineage.plan()
    rows, pending = _rows(lineage, verdicts), sum(verdict.state != "fresh" for verdict in verdicts.values())
    said = f"{pending} of {len(verdicts)} steps are not up to date."
    return dg.MaterializeResult(
        metadata={
            "summary": said,
            "plan": as_table(rows.to_dicts()),
            "dagster/row_count": len(rows),
            "fingerprint": hash_value(rows.rows()),
        },
        check_results=[
            dg.AssetCheckResult(check_name=PANDERA, passed=True),  # `_rows` would have raised
            dg.AssetCheckResult(
                check_name=_UP_TO_DATE,
                passed=not pending,
                severity=dg.AssetCheckSeverity.WARN,
                description=said,
            ),
        ],
    )
