"""A project's Dagster definitions."""

from collections.abc import Iterator

import dagster as dg

from semchange_assets.defs.assets import stage_assets
from semchange_assets.defs.automation import build_automation, build_jobs
from semchange_assets.defs.resources import Observer, claim_run
from semchange_assets.pipeline.lineage import Lineage
from semchange_assets.pipeline.workers import LocalWorkers


def build_definitions(lineage: Lineage) -> dg.Definitions:
    @dg.resource(description="The project's settings and store, and the state of its source files.")
    def project(context: dg.InitResourceContext) -> Iterator[Lineage]:
        claim_run(context)
        lineage.observe()
        lineage.tidy()
        try:
            yield lineage
        finally:
            lineage.show_results()

    @dg.resource(description="The processes that compute shards.")
    def workers() -> Iterator[LocalWorkers]:
        with LocalWorkers(lineage.project.workers) as local:
            yield local

    return assemble(lineage, {"project": project, "map": workers, "observer": Observer()})


def assemble(lineage: Lineage, resources: dict[str, object]) -> dg.Definitions:
    bins = dg.StaticPartitionsDefinition(lineage.graph.bins)
    jobs = build_jobs(lineage.graph)
    schedule, sensor = build_automation(lineage, jobs)
    return dg.Definitions(
        assets=[stage_assets(lineage, stage, bins) for stage in lineage.graph.stages.values()],
        jobs=list(jobs.values()),
        schedules=[schedule],
        sensors=[sensor],
        resources=resources,
        # A process for each step would cost seconds; the shards of a step are what run side by side.
        executor=dg.in_process_executor,
    )
