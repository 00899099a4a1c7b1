"""`semchange ui`: Dagster's webserver and daemon, reloaded when the settings change."""

import http.client
import json
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import click

from semchange_assets.defs.assembly import build_definitions
from semchange_assets.defs.history import dagster_home, open_history
from semchange_assets.pipeline.lineage import Lineage
from semchange_assets.project.errors import SemchangeError, SettingsError
from semchange_assets.project.folder import PROJECT_VARIABLE, SETTINGS_FILE, Project, load_project

LOOPBACK = "127.0.0.1"
LOCATION = "semchange"
WORKSPACE = f"""\
load_from:
  - python_module:
      module_name: semchange_assets.definitions
      location_name: {LOCATION}
"""


def serve(project: Project, port: int) -> None:
    lineage = Lineage(project)
    if lineage.store.is_locked("ui"):
        raise SemchangeError("`semchange ui` is already running for this project. Use that one, or stop it.")
    with socket.socket() as probe:
        if probe.connect_ex((LOOPBACK, port)) == 0:
            raise SettingsError(f"Port {port} is in use. Choose another, as in --port {port + 1}.")
    build_definitions(lineage)  # so that a fault shows here, as a message
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with lineage.store.lock("ui"), dagster_home(project) as home:
        open_history(lineage.store, home).dispose()
        with _start_dagster(project, home, port) as dagster:
            try:
                _watch(project, port, dagster)
            except KeyboardInterrupt:
                dagster.terminate()
            else:
                raise SemchangeError("Dagster has stopped; its messages above say why.")


def _start_dagster(project: Project, home: Path, port: int) -> subprocess.Popen[bytes]:
    (home / "workspace.yaml").write_text(WORKSPACE, encoding="utf-8")
    options = ["-w", "workspace.yaml", "--log-level", "warning", "--host", LOOPBACK, "--port", str(port)]
    variables = {
        "DAGSTER_HOME": str(home),
        "DAGSTER_DISABLE_TELEMETRY": "1",
        "PYTHONWARNINGS": "ignore",
        PROJECT_VARIABLE: str(project.root),
    }
    command = [sys.executable, "-m", "dagster", "dev", *options]
    return subprocess.Popen(command, cwd=home, env=os.environ | variables, stdout=sys.stderr)


def _watch(project: Project, port: int, dagster: subprocess.Popen[bytes]) -> None:
    loaded, complaint, is_up = project.settings, "", False
    while dagster.poll() is None:
        time.sleep(1)
        if not is_up:
            if is_up := _ask(port, "{ version }"):
                click.echo(f"The Dagster UI is at http://{LOOPBACK}:{port}. Ctrl-C stops it.", err=True)
            continue
        try:
            settings = load_project(project.root).settings
        except SettingsError as error:
            if str(error) != complaint:
                click.echo(complaint := str(error), err=True)
            continue
        reload = (
            f'mutation {{ reloadRepositoryLocation(repositoryLocationName: "{LOCATION}") {{ __typename }} }}'
        )
        if (settings != loaded or complaint) and _ask(port, reload):
            loaded, complaint = settings, ""
            click.echo(f"Reloaded {SETTINGS_FILE}.", err=True)


def _ask(port: int, query: str) -> bool:
    connection = http.client.HTTPConnection(LOOPBACK, port, timeout=300)
    try:
        connection.request(
            "POST", "/graphql", json.dumps({"query": query}), {"Content-Type": "application/json"}
        )
        return connection.getresponse().status == http.client.OK
    except (OSError, http.client.HTTPException):
        return False
    finally:
        connection.close()
