"""The project's Dagster instance, which keeps the history of runs from the command and the UI alike."""

from pathlib import Path

import dagster as dg

from semchange_assets.defs.resources import close_dead_runs
from semchange_assets.warehouse.store import Store, replace_file

INSTANCE_SETTINGS = """\
telemetry:
  enabled: false
nux:
  enabled: false
concurrency:
  runs:
    max_concurrent_runs: 2 # each run can use every core
retention:
  schedule:
    purge_after_days: 7
  sensor:
    purge_after_days:
      skipped: 1
"""


def dagster_home(store: Store) -> Path:
    return store.data / "dagster"


def open_history(store: Store) -> dg.DagsterInstance:
    home = dagster_home(store)
    with store.lock("history"):  # two processes must not both create its tables
        if not (home / "dagster.yaml").exists():
            replace_file(home / "dagster.yaml", INSTANCE_SETTINGS)
        instance = dg.DagsterInstance.from_config(str(home))
        close_dead_runs(instance)
    return instance
