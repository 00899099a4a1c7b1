"""Running a plan to its end in this process. Dagster's command cannot mix partitioned and other assets."""

from collections.abc import Collection
from dataclasses import replace

import dagster as dg

from semchange_assets.defs.assembly import assemble
from semchange_assets.defs.automation import batch_assets
from semchange_assets.defs.history import dagster_home, open_history
from semchange_assets.defs.resources import Observer, claim_run
from semchange_assets.pipeline.batches import ready_batches
from semchange_assets.pipeline.lineage import Lineage
from semchange_assets.pipeline.workers import LocalWorkers
from semchange_assets.warehouse.catalog import refresh_catalog
from semchange_assets.warehouse.records import Step

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def drive(lineage: Lineage, targets: Collection[Step], observer: Observer) -> None:
    """Try each step that the targets need, once. A failure holds up only what depends on it."""

    # All these runs share one look at the sources, and one set of workers.
    @dg.resource
    def project(context: dg.InitResourceContext) -> Lineage:
        claim_run(context)
        return lineage

    workers = LocalWorkers(lineage.project.workers)
    definitions = assemble(lineage, {"project": project, "map": workers, "observer": observer})
    tried: set[Step] = set()
    with workers, dagster_home(lineage.store) as home, open_history(lineage.store, home) as instance:
        while True:
            # Unlike the sensor, a person who asks for a run wants failures retried and other runs waited for.
            verdicts = {
                step: replace(verdict, state="stale") if verdict.state in ("failed", "running") else verdict
                for step, verdict in lineage.plan(targets).items()
                if step not in tried
            }
            refresh_catalog(lineage.store)
            batches = ready_batches(lineage.graph, verdicts)
            if not batches:
                return
            for batch in batches:
                tried.update(batch.steps)
                result = definitions.resolve_job_def(batch.job.value).execute_in_process(
                    instance=instance,
                    partition_key=batch.bin,
                    asset_selection=batch_assets(lineage.graph, batch),
                    run_config=_QUIET,
                    raise_on_error=False,
                )
                errors = [event.step_failure_data.error for event in result.get_step_failure_events()]
                if any(error and error.cls_name == "DagsterExecutionInterruptedError" for error in errors):
                    raise KeyboardInterrupt
