"""What a run lends to its assets."""

import os
import socket
from contextlib import suppress
from pathlib import Path

import dagster as dg
import psutil

from semchange_assets.analysis import Project
from semchange_assets.engine.dbt import DbtStage
from semchange_assets.engine.records import Record, Step
from semchange_assets.project.errors import SemchangeError, SettingsError
from semchange_assets.project.hashing import hash_value
from semchange_assets.registry import load_project

PROCESS_TAG = "semchange/process"
PARTITION_TAG = "dagster/partition"
SOUND_SETTINGS = "SEMCHANGE_SOUND_SETTINGS"  # where `semchange ui` keeps the last settings that loaded


class Observer:
    """Hears how steps go. The command has one that draws progress; in the UI the event log does that."""

    def progress(self, step: Step, share: float) -> None: ...

    def finished(self, record: Record, built: bool) -> None: ...

    def failed(self, step: Step, error: Exception) -> None: ...


def sound_settings() -> Path | None:
    return Path(os.environ[SOUND_SETTINGS]) if SOUND_SETTINGS in os.environ else None


def require_cron(line: str) -> str:
    try:
        dg.ScheduleDefinition(job_name="trial", cron_schedule=line)
    except dg.DagsterInvalidDefinitionError:
        raise SettingsError(
            f'[automation] schedule = {line!r} is not a cron line such as "0 2 * * *".'
        ) from None
    return line


def outdated(project: Project) -> str | None:
    """Why the project that was loaded is not the one in the folder."""
    try:
        now = load_project(project.root)
        require_cron(now.settings.automation.schedule)
        is_same = _definition_of(now) == _definition_of(project)
    except (SemchangeError, OSError) as error:
        return f"The settings cannot be used. {error}"
    return None if is_same else "The project has changed; waiting for the definitions to be reloaded."


def _definition_of(project: Project) -> str:
    """A hash of all that Dagster's definitions are made from."""
    stages = [stage for each in project.analyses for stage in each.own_stages]
    models = [stage.dbt.all_files for stage in stages if isinstance(stage, DbtStage)]
    faults = [kind.module.fault for kind in project.kinds if kind.module]
    return hash_value(
        project.settings.model_dump(mode="json"),
        [(each.key, each.version) for each in stages],
        models,
        faults,
    )


def claim_run(context: dg.InitResourceContext) -> None:
    """Mark the run as this process's, for `close_dead_runs`."""
    if context.instance and context.run:
        context.instance.add_run_tags(context.run.run_id, {PROCESS_TAG: _identity(psutil.Process())})


def close_dead_runs(instance: dg.DagsterInstance, has_daemon: bool = True) -> None:
    """A killed run cannot report its own end, and would hold its place in the queue for good.

    One that the UI launched, and that has not yet named its process, ended with the UI's daemon.
    """
    unfinished = dg.RunsFilter(
        statuses=[dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.CANCELING]
    )
    for run in instance.get_runs(unfinished):
        host, _, process = run.tags.get(PROCESS_TAG, "").partition(" ")
        is_unclaimed = not host and not has_daemon and run.remote_job_origin is not None
        if is_unclaimed or (
            host == _host() and not _is_alive(int(process.split()[0]), run.tags[PROCESS_TAG])
        ):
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
