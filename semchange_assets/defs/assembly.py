"""A project's Dagster definitions."""

import dagster as dg

from semchange_assets.defs.assets import stage_assets
from semchange_assets.defs.automation import build_automation, build_jobs
from semchange_assets.defs.resources import Observer, lineage_resource
from semchange_assets.pipeline.lineage import Lineage
from semchange_assets.pipeline.workers import LocalWorkers


def build_definitions(lineage: Lineage, observer: Observer | None = None) -> dg.Definitions:
    """With an `observer`, the caller drives the runs, and has looked at the sources once for them all."""

    def prepare() -> None:
        if observer is None:
            lineage.observe()
            lineage.tidy()

    bins = dg.StaticPartitionsDefinition(lineage.graph.bins)
    jobs = build_jobs(lineage.graph)
    schedule, sensor = build_automation(lineage, jobs)
    return dg.Definitions(
        assets=[stage_assets(lineage, stage, bins) for stage in lineage.graph.stages.values()],
        jobs=list(jobs.values()),
        schedules=[schedule],
        sensors=[sensor],
        resources={
            "project": lineage_resource(lineage, prepare),
            "map": LocalWorkers(lineage.project.workers),
            "observer": observer or Observer(),
        },
        # A process for each step would cost seconds; the shards of a step are what run side by side.
        executor=dg.in_process_executor,
    )
