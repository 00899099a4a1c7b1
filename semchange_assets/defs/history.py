"""The project's Dagster instance, which keeps the history of runs from the command and the UI alike."""

import json
import logging
import os
import re
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.util import find_spec
from pathlib import Path

import dagster as dg
from sqlalchemy import NullPool, create_engine
from sqlalchemy.exc import SQLAlchemyError

from semchange_assets.analysis import Project
from semchange_assets.defs.resources import PARTITION_TAG, close_dead_runs
from semchange_assets.engine.store import Store
from semchange_assets.project.durable import remove
from semchange_assets.project.errors import SettingsError

RECENT_RUNS = 20


@contextmanager
def dagster_home(project: Project) -> Iterator[Path]:
    """A DAGSTER_HOME whose storage is the project's.

    It is not the project's own folder because Dagster looks for its settings by a glob. In a path with
    brackets it would not find them, and would turn its telemetry on.
    """
    history, variable = project.data / "dagster", project.settings.cluster.history_variable
    settings = {
        "telemetry": {"enabled": False},
        "nux": {"enabled": False},
        "storage": {"sqlite": {"base_dir": str(history)}},
        "local_artifact_storage": {  # what the user's assets hand each other
            "module": "dagster.core.storage.root",
            "class": "LocalArtifactStorage",
            "config": {"base_dir": str(history)},
        },
        "compute_logs": {
            "module": "dagster.core.storage.noop_compute_log_manager",
            "class": "NoOpComputeLogManager",  # capturing output starts two processes for each run
        },
        "concurrency": {"runs": {"max_concurrent_runs": 2}},  # each run can use every core
        "retention": {"schedule": {"purge_after_days": 7}, "sensor": {"purge_after_days": {"skipped": 1}}},
    }
    if variable:
        _prepare_postgres(variable)
        settings["storage"] = {"postgres": {"postgres_url": {"env": variable}}}
    with tempfile.TemporaryDirectory(prefix="semchange-", ignore_cleanup_errors=True) as home:
        (Path(home) / "dagster.yaml").write_text(json.dumps(settings, ensure_ascii=False), encoding="utf-8")
        yield Path(home)


def _prepare_postgres(variable: str) -> None:
    if not (os.environ.get(variable) and find_spec("dagster_postgres")):
        raise SettingsError(
            "[cluster] history_variable needs a PostgreSQL URL in the environment variable "
            f'{variable}, and the extra `postgres`: pip install ".[postgres]".'
        )
    # Dagster comes with psycopg2, which is not SQLAlchemy's default.
    os.environ[variable] = re.sub(r"^postgres(ql)?://", "postgresql+psycopg2://", os.environ[variable])
    try:
        create_engine(os.environ[variable], poolclass=NullPool).connect().close()
    except SQLAlchemyError as error:
        reason = str(getattr(error, "orig", "it is no PostgreSQL URL")).strip()
        raise SettingsError(f"The database in {variable} cannot be reached: {reason}") from None


def open_history(store: Store, home: Path) -> dg.DagsterInstance:
    with store.lock("history"):  # two processes must not both create its tables
        # Dagster cannot open a history whose tables a kill left half made.
        history = store.data / "dagster"
        is_new = not (history / "created").exists()
        if is_new or not all(map(_is_sound, history.glob("**/*.db"))):
            if not is_new:
                logging.getLogger("semchange").warning("The history of runs was damaged, and begins afresh.")
            shutil.rmtree(history, ignore_errors=True)
        instance = dg.DagsterInstance.from_config(str(home))
        history.mkdir(exist_ok=True)
        (history / "created").touch()
        close_dead_runs(instance)
    return instance


def _is_sound(database: Path) -> bool:
    if database.parent.name == "runs" and database.name != "index.db":
        return True  # one run's log, which may be in the making, and which no later run needs
    try:
        with closing(sqlite3.connect(database, timeout=60)) as connection:
            return bool(connection.execute("select name from sqlite_master").fetchall())
    except sqlite3.DatabaseError as error:  # being busy, or having a full disk, is no damage
        return error.sqlite_errorcode not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def prune_history(store: Store, instance: dg.DagsterInstance) -> None:
    """Keep the recent runs, and for each asset and bin the last that built it, which the UI shows."""
    if Path(instance.root_directory) != store.data / "dagster":
        return  # an instance of the user's own, which may hold other work
    history = store.data / "dagster"
    seen: set[tuple[object, str | None]] = set()
    for number, run in enumerate(instance.get_runs()):  # newest first
        built = {(key, run.tags.get(PARTITION_TAG)) for key in run.asset_selection or [run.job_name]}
        if number >= RECENT_RUNS and run.is_finished and built <= seen:
            instance.delete_run(run.run_id)
            for path in history.glob(f"history/runs/{run.run_id}.db*"):
                remove(path)  # deleting a run only empties its file
        elif run.is_success:
            seen |= built
