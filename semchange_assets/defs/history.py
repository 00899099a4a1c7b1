"""The project's Dagster instance, which keeps the history of runs from the command and the UI alike."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import dagster as dg

from semchange_assets.defs.resources import close_dead_runs
from semchange_assets.warehouse.store import Store


@contextmanager
def dagster_home(store: Store) -> Iterator[Path]:
    """A DAGSTER_HOME whose storage is the project's.

    It is not the project's own folder because Dagster looks for its settings by a glob. In a path with
    brackets it would not find them, and would turn its telemetry on.
    """
    history = store.data / "dagster"
    settings = {
        "telemetry": {"enabled": False},
        "nux": {"enabled": False},
        "storage": {"sqlite": {"base_dir": str(history)}},
        "compute_logs": {
            "module": "dagster.core.storage.local_compute_log_manager",
            "class": "LocalComputeLogManager",
            "config": {"base_dir": str(history / "output")},
        },
        "concurrency": {"runs": {"max_concurrent_runs": 2}},  # each run can use every core
        "retention": {"schedule": {"purge_after_days": 7}, "sensor": {"purge_after_days": {"skipped": 1}}},
    }
    with tempfile.TemporaryDirectory(prefix="semchange-") as home:
        (Path(home) / "dagster.yaml").write_text(json.dumps(settings, ensure_ascii=False), encoding="utf-8")
        yield Path(home)


def open_history(store: Store, home: Path) -> dg.DagsterInstance:
    with store.lock("history"):  # two processes must not both create its tables
        instance = dg.DagsterInstance.from_config(str(home))
        close_dead_runs(instance)
    return instance
