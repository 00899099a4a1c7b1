"""What a run lends to its assets."""

import socket
from contextlib import suppress

import dagster as dg
import psutil

from semchange_assets.warehouse.records import Record, Step

PROCESS_TAG = "semchange/process"
PARTITION_TAG = "dagster/partition"


class Observer:
    """Hears how steps go. The command has one that draws progress; in the UI the event log does that."""

    def progress(self, step: Step, share: float) -> None: ...

    def finished(self, record: Record, built: bool) -> None: ...

    def failed(self, step: Step, error: Exception) -> None: ...


def claim_run(context: dg.InitResourceContext) -> None:
    """Mark the run as this process's, for `close_dead_runs`."""
    if context.instance and context.run:
        context.instance.add_run_tags(context.run.run_id, {PROCESS_TAG: _identity(psutil.Process())})


def close_dead_runs(instance: dg.DagsterInstance) -> None:
    """A killed run cannot report its own end, and would hold its place in the queue for good."""
    unfinished = dg.RunsFilter(statuses=[dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.CANCELING])
    for run in instance.get_runs(unfinished):
        host, _, process = run.tags.get(PROCESS_TAG, "").partition(" ")
        if host == _host() and not _is_alive(int(process.split()[0]), run.tags[PROCESS_TAG]):
            instance.report_run_failed(run, "The run's process was stopped.")


def _host() -> str:
    return socket.gethostname()


def _identity(process: psutil.Process) -> str:
    """With the start time, since process ids are reused."""
    return f"{_host()} {process.pid} {process.create_time():.0f}"


def _is_alive(pid: int, identity: str) -> bool:
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        started = float(identity.split()[-1])
        return process.status() != psutil.STATUS_ZOMBIE and abs(process.create_time() - started) < 5
    return False
