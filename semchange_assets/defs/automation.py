"""The jobs, the schedule that looks at the sources, and the sensor that carries changes onward."""

from collections.abc import Iterable, Iterator

import dagster as dg

from semchange_assets.analysis import Lineage
from semchange_assets.defs.names import asset_keys
from semchange_assets.defs.resources import PARTITION_TAG, close_dead_runs, outdated, require_cron
from semchange_assets.defs.status import STATUS, show_status
from semchange_assets.engine.batches import Job, RunBatch, job_of, ready_batches
from semchange_assets.engine.failure_marks import with_mended
from semchange_assets.engine.graph import Graph
from semchange_assets.engine.stage import Stage

SENSOR_SECONDS = 10

_DESCRIPTIONS = {
    Job.SHOW_STATUS: "Shows on the asset `status` what is fresh, stale or failed.",
    Job.READ_SOURCES: "Reads new and changed files: texts, concordances, corrections and vectors.",
    Job.PROCESS_BIN: "Takes one bin from its files to tokens, lists and samples. It needs no other bin.",
    Job.BOOTSTRAP_BIN: "Clusters one bin's samples. It needs the vectors, which are trained on all bins.",
    Job.ACROSS_BINS: "Builds what unites the bins: vectors, models, senses, the ranking and the report.",
}
_UNFINISHED = [
    dg.DagsterRunStatus.QUEUED,
    dg.DagsterRunStatus.NOT_STARTED,
    dg.DagsterRunStatus.STARTING,
    dg.DagsterRunStatus.STARTED,
]


def build_jobs(graph: Graph, stages: Iterable[Stage]) -> dict[Job, "dg.UnresolvedAssetJobDefinition"]:
    keys: dict[Job, list[dg.AssetKey]] = {}
    for stage in stages:
        keys.setdefault(job_of(graph, stage), []).extend(asset_keys(stage))
    if Job.PROCESS_BIN in keys:
        keys[Job.PROCESS_BIN] += keys[Job.READ_SOURCES]  # so that one launch brings a bin up to date
    keys[Job.SHOW_STATUS] = [STATUS]
    return {
        job: dg.define_asset_job(job.value, selection=selection, description=_DESCRIPTIONS[job])
        for job, selection in keys.items()
    }


def batch_assets(graph: Graph, batch: RunBatch) -> list[dg.AssetKey]:
    return [key for step in batch.steps for key in asset_keys(graph.stages[step.stage])]


def build_automation(
    lineage: Lineage, jobs: dict[Job, "dg.UnresolvedAssetJobDefinition"]
) -> tuple[dg.ScheduleDefinition, dg.SensorDefinition]:
    settings = lineage.project.settings.automation
    onward: list[Job] = [job for job in jobs if job != Job.READ_SOURCES]

    def look_for_changes(context: dg.ScheduleEvaluationContext) -> Iterator[dg.RunRequest | dg.SkipReason]:
        yield from _requests(lineage, context.instance, [Job.READ_SOURCES])

    schedule = dg.ScheduleDefinition(
        name="look_for_changes",
        description="Reads the sources again if a file, a metadata table or the bins have changed.",
        job=jobs[Job.READ_SOURCES],
        cron_schedule=require_cron(settings.schedule),
        execution_fn=look_for_changes,
        default_status=dg.DefaultScheduleStatus["RUNNING" if settings.enabled else "STOPPED"],
    )

    @dg.sensor(
        description="Launches the bins whose inputs have changed, and then what depends on them.",
        jobs=[jobs[job] for job in onward],
        minimum_interval_seconds=SENSOR_SECONDS,
        default_status=dg.DefaultSensorStatus["RUNNING" if settings.enabled else "STOPPED"],
    )
    def build_what_is_stale(context: dg.SensorEvaluationContext) -> Iterator[dg.RunRequest | dg.SkipReason]:
        yield from _requests(lineage, context.instance, onward)

    return schedule, build_what_is_stale


def _requests(
    lineage: Lineage, instance: dg.DagsterInstance, jobs: list[Job]
) -> list[dg.RunRequest | dg.SkipReason]:
    if why := outdated(lineage.project):
        show_status(instance, lineage)
        return [dg.SkipReason(why)]
    close_dead_runs(instance)
    # Runs before the plan: one that ends in between then leaves fresh steps, not steps to launch twice.
    # A run key would not do, since a schedule's does not hold across ticks.
    runs = instance.get_runs(dg.RunsFilter(statuses=_UNFINISHED))
    busy = {(run.job_name, run.tags.get(PARTITION_TAG)) for run in runs}
    lineage.observe()
    lineage.tidy()
    verdicts = lineage.plan()
    requests: list[dg.RunRequest | dg.SkipReason] = [
        dg.RunRequest(
            job_name=batch.job.value,
            partition_key=batch.bin,
            asset_selection=batch_assets(lineage.graph, batch),
        )
        for batch in ready_batches(lineage.graph, verdicts if runs else with_mended(lineage.store, verdicts))
        if batch.job in jobs and (batch.job.value, batch.bin) not in busy
    ]
    show_status(instance, lineage)
    pending = (f"{step} is {it.state}. {it.why}" for step, it in verdicts.items() if it.state != "fresh")
    return requests or [dg.SkipReason(f"Nothing to launch: {next(pending, 'everything is up to date.')}")]
