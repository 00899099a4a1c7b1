"""Running a plan to its end in this process. Dagster's command cannot mix partitioned and other assets."""

from collections.abc import Collection
from dataclasses import replace

import dagster as dg
from sqlalchemy.exc import DBAPIError

from semchange_assets.analysis import Lineage
from semchange_assets.defs.assembly import assemble
from semchange_assets.defs.assets import build_report
from semchange_assets.defs.automation import batch_assets
from semchange_assets.defs.history import dagster_home, open_history, prune_history
from semchange_assets.defs.resources import Observer, claim_run
from semchange_assets.defs.status import show_status
from semchange_assets.engine.batches import Job, ready_batches
from semchange_assets.engine.failure_marks import with_mended
from semchange_assets.engine.records import Step
from semchange_assets.engine.workers import open_workers
from semchange_assets.project.errors import SemchangeError
from semchange_assets.whole_report import REPORT

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def drive(lineage: Lineage, targets: Collection[Step], observer: Observer, then_report: bool = False) -> None:
    """Try each step that the targets need, once. A failure holds up only what depends on it.

    With `then_report`, the report is put together from whatever is then up to date.
    """

    # All these runs share one look at the sources, and one set of workers.
    @dg.resource
    def project(context: dg.InitResourceContext) -> Lineage:
        claim_run(context)
        return lineage

    needed = {step.stage for step in lineage.graph.with_ancestors(targets)}
    try:
        with (
            open_workers(lineage.project) as workers,
            dagster_home(lineage.project) as home,
            open_history(lineage.store, home) as instance,
        ):
            resources = {"project": project, "map": workers, "observer": observer}
            _run_all(lineage, targets, assemble(lineage, resources, needed), instance)
            if then_report and lineage.plan([REPORT], at_once=True)[REPORT].fingerprint:
                for event in build_report(lineage, workers, observer):
                    instance.report_runless_asset_event(event)
            show_status(instance, lineage)
            prune_history(lineage.store, instance)
    except DBAPIError as error:
        raise SemchangeError(
            f"The history of runs could not be written: {error.orig}. If the disk is full, free some space; "
            "if the history is damaged, delete data/dagster. Then run again; finished work is kept."
        ) from None


def _run_all(
    lineage: Lineage, targets: Collection[Step], definitions: dg.Definitions, instance: dg.DagsterInstance
) -> None:
    def execute(job: Job, bin: str | None = None, assets: list[dg.AssetKey] | None = None) -> None:
        result = definitions.resolve_job_def(job.value).execute_in_process(
            instance=instance,
            partition_key=bin,
            asset_selection=assets,
            run_config=_QUIET,
            raise_on_error=False,
        )
        errors = [event.step_failure_data.error for event in result.get_step_failure_events()]
        if any(error and error.cls_name == "DagsterExecutionInterruptedError" for error in errors):
            raise KeyboardInterrupt

    tried: set[Step] = set()
    while True:
        # Unlike the sensor, a person who asks for a run wants failures retried and other runs waited for.
        verdicts = {
            step: replace(verdict, state="stale") if verdict.state in ("failed", "running") else verdict
            for step, verdict in with_mended(lineage.store, lineage.plan(targets)).items()
            if step not in tried
        }
        lineage.refresh_catalog()
        if not (batches := ready_batches(lineage.graph, verdicts)):
            return
        for batch in batches:
            tried.update(batch.steps)
            execute(batch.job, batch.bin, batch_assets(lineage.graph, batch))
