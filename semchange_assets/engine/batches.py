"""Grouping a plan's ready steps into runs."""

from collections import defaultdict
from dataclasses import dataclass
from enum import StrEnum

from semchange_assets.engine.graph import Graph
from semchange_assets.engine.plan import Plan
from semchange_assets.engine.records import Step
from semchange_assets.engine.stage import Stage


class Job(StrEnum):
    READ_SOURCES = "read_sources"
    PROCESS_BIN = "process_bin"
    BOOTSTRAP_BIN = "bootstrap_bin"
    ACROSS_BINS = "across_bins"
    SHOW_STATUS = "show_status"


@dataclass(frozen=True)
class RunBatch:
    job: Job
    bin: str | None
    steps: list[Step]


def job_of(graph: Graph, stage: Stage) -> Job:
    if not stage.reads:
        return Job.READ_SOURCES
    if not stage.per_bin:
        return Job.ACROSS_BINS
    return Job.BOOTSTRAP_BIN if graph.needs_other_bins(stage) else Job.PROCESS_BIN


def ready_batches(graph: Graph, verdicts: Plan) -> list[RunBatch]:
    """The ready steps by job and bin, each batch with the steps that wait only for its own.

    Starting a run takes seconds, and a step that turns out to be fresh takes none.
    """
    jobs = {key: job_of(graph, stage) for key, stage in graph.stages.items()}
    groups: dict[tuple[Job, str | None], list[Step]] = defaultdict(list)
    # What can do without a failed step goes last, when it is known which have failed.
    others = {step: it for step, it in verdicts.items() if not graph.stages[step.stage].can_do_without}
    for step, verdict in (others if any(it.ready for it in others.values()) else verdicts).items():
        group = groups[jobs[step.stage], step.bin]
        follows = step in others and verdict.waits_for and all(each in group for each in verdict.waits_for)
        if verdict.ready or follows:
            group.append(step)
    return [RunBatch(job, bin, steps) for (job, bin), steps in groups.items() if steps]
