"""`semchange ui`: Dagster's webserver and daemon, reloaded when the settings change."""

import http.client
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import IO

import click

from semchange_assets.defs.assembly import build_definitions
from semchange_assets.defs.history import dagster_home, open_history
from semchange_assets.defs.own_definitions import join_own_definitions
from semchange_assets.defs.resources import SOUND_SETTINGS, close_dead_runs
from semchange_assets.engine.lineage import Lineage
from semchange_assets.engine.own_code import DEFINITIONS
from semchange_assets.project.durable import move_into_place
from semchange_assets.project.errors import SemchangeError, SettingsError
from semchange_assets.project.folder import PROJECT_VARIABLE, SETTINGS_FILE, Project
from semchange_assets.registry import load_project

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
    for name in ("SIGTERM", "SIGHUP"):  # the second is a closed terminal's, which Windows lacks
        signal.signal(getattr(signal, name, signal.SIGTERM), signal.default_int_handler)
    with lineage.store.lock("ui"), dagster_home(project) as home:
        with open_history(lineage.store, home) as instance:
            close_dead_runs(instance, has_daemon=False)
        shutil.copyfile(project.root / SETTINGS_FILE, home / SETTINGS_FILE)
        with _start_dagster(project, home, port) as dagster:
            try:
                _watch(project, home, port, dagster)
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
        SOUND_SETTINGS: str(home / SETTINGS_FILE),
    }
    command = [sys.executable, "-m", "dagster", "dev", *options]
    dagster = subprocess.Popen(
        command, cwd=home, env=os.environ | variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    Thread(target=_pass_on, args=[dagster.stdout], daemon=True).start()
    return dagster


def _pass_on(output: IO[bytes]) -> None:
    """Dagster prints every event of a run that the UI launches, whatever its log level. The UI has them."""
    with suppress(OSError, ValueError):  # the terminal or the pipe is closed
        for line in output:
            if b" - dagster - DEBUG - " not in line:
                click.echo(line.decode(errors="replace"), nl=False, err=True)


def _watch(project: Project, home: Path, port: int, dagster: subprocess.Popen[bytes]) -> None:
    while dagster.poll() is None and not _is_up(port):
        time.sleep(0.5)
    if dagster.poll() is None:
        click.echo(f"The Dagster UI is at http://{LOOPBACK}:{port}. Ctrl-C stops it.", err=True)
    seen = _edited_files(project)
    _say_faults(project)
    while dagster.poll() is None:
        time.sleep(1)
        if (now := _edited_files(project)) == seen:
            continue
        time.sleep(0.3)
        if now != _edited_files(project):  # it is still being saved
            continue
        seen, trial = now, home / "trial.toml"
        try:
            shutil.copyfile(project.root / SETTINGS_FILE, trial)
            project = _try_settings(project.root, trial)
        except (SemchangeError, OSError) as error:
            click.echo(f"{error}\nThe UI keeps the last settings that worked.", err=True)
            continue
        move_into_place(trial, home / SETTINGS_FILE)
        _say_faults(project)
        click.echo(_reload(port), err=True)


def _edited_files(project: Project) -> dict[Path, bytes]:
    """All that the definitions are made from, with their contents."""
    patterns = (SETTINGS_FILE, "*.py", "models/**/*.*", "tests/**/*.sql", "macros/**/*.sql")
    contents = {}
    for path in {*project.own_code(), *(path for each in patterns for path in project.root.glob(each))}:
        with suppress(OSError):  # an editor may be replacing it
            contents[path] = (
                path.read_bytes() if path.suffix in (".toml", ".py", ".sql", ".yml", ".yaml") else b""
            )
    return {path: content for path, content in contents.items() if content}


def _try_settings(root: Path, settings_file: Path) -> Project:
    project = load_project(root, settings_file)
    build_definitions(Lineage(project))
    return project


def _say_faults(project: Project) -> None:
    faults = [kind.module.fault for kind in project.kinds if kind.module and kind.module.fault]
    try:
        if (project.root / DEFINITIONS).exists():
            join_own_definitions(build_definitions(Lineage(project)), project)
    except SemchangeError as error:
        faults.append(str(error))
    for fault in faults:
        click.echo(f"{fault}\nThe UI goes on without it.", err=True)


def _reload(port: int) -> str:
    from dagster_graphql import (
        DagsterGraphQLClient,
        DagsterGraphQLClientError,
        ReloadRepositoryLocationStatus,
    )

    try:
        result = DagsterGraphQLClient(LOOPBACK, port).reload_repository_location(LOCATION)
    except DagsterGraphQLClientError as error:
        return f"The UI could not be reloaded: {error}"
    is_done = result.status == ReloadRepositoryLocationStatus.SUCCESS
    return "Reloaded the project." if is_done else f"The UI could not be reloaded: {result.message}"


def _is_up(port: int) -> bool:
    connection = http.client.HTTPConnection(LOOPBACK, port, timeout=300)
    try:
        connection.request("GET", "/server_info")
        return connection.getresponse().status == http.client.OK
    except (OSError, http.client.HTTPException):
        return False
    finally:
        connection.close()
