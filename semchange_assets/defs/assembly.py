"""A project's Dagster definitions."""

from collections.abc import Collection, Iterator

import dagster as dg

from semchange_assets.analysis import Lineage
from semchange_assets.defs.assets import stage_assets
from semchange_assets.defs.automation import build_automation, build_jobs
from semchange_assets.defs.history import prune_history
from semchange_assets.defs.resources import Observer, claim_run
from semchange_assets.defs.status import show_status, status_asset, warning_assets
from semchange_assets.engine.workers import Workers, open_workers


def build_definitions(lineage: Lineage) -> dg.Definitions:
    @dg.resource(description="The project's settings and store, and the state of its source files.")
    def project(context: dg.InitResourceContext) -> Iterator[Lineage]:
        claim_run(context)
        lineage.observe()
        lineage.tidy()
        if context.instance:
            prune_history(lineage.store, context.instance)
        try:
            yield lineage
        finally:
            lineage.show_results()
            if context.instance:
                show_status(context.instance, lineage)

    @dg.resource(
        description="What computes shards: this machine's cores, or the workers of a dask scheduler."
    )
    def workers() -> Iterator[Workers]:
        with open_workers(lineage.project) as opened:
            yield opened

    return assemble(
        lineage, {"project": project, "map": workers, "observer": Observer()}, lineage.graph.stages
    )


def with_warning_assets(lineage: Lineage) -> dg.Definitions:
    return dg.Definitions.merge(build_definitions(lineage), dg.Definitions(assets=warning_assets(lineage)))


def assemble(lineage: Lineage, resources: dict[str, object], needed: Collection[str]) -> dg.Definitions:
    """Of the needed stages alone, since dbt's may take seconds to load."""
    stages = [stage for key, stage in lineage.graph.stages.items() if key in needed]
    bins = dg.StaticPartitionsDefinition(lineage.graph.bins)
    jobs = build_jobs(lineage.graph, stages)
    schedule, sensor = build_automation(lineage, jobs)
    return dg.Definitions(
        assets=[stage_assets(lineage, stage, bins) for stage in stages] + [status_asset(last=stages[-1])],
        jobs=list(jobs.values()),
        schedules=[schedule],
        sensors=[sensor],
        resources=resources,
        # A process for each step would cost seconds; the shards of a step are what run side by side.
        executor=dg.in_process_executor,
    )
