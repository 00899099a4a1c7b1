"""`semchange ui`: Dagster's webserver and daemon, reloaded when the settings change."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from subprocess import PIPE, STDOUT
from threading import Thread
from typing import IO

import click

from semchange_assets.analysis import Lineage, Project
from semchange_assets.defs.assembly import with_warning_assets
from semchange_assets.defs.driver import drive
from semchange_assets.defs.history import dagster_home, open_history
from semchange_assets.defs.own_definitions import join_own_definitions
from semchange_assets.defs.resources import SOUND_SETTINGS, Observer, close_dead_runs
from semchange_assets.defs.server import LOCATION
from semchange_assets.defs.status import show_status
from semchange_assets.engine.failure_marks import mended
from semchange_assets.engine.own_code import DEFINITIONS
from semchange_assets.explorer.guard import LOOPBACK, keyed_address, new_key
from semchange_assets.project.durable import move_into_place
from semchange_assets.project.errors import SemchangeError, SettingsError
from semchange_assets.project.folder import PROJECT_VARIABLE, SETTINGS_FILE
from semchange_assets.registry import load_project


def serve(project: Project, port: int) -> None:
    lineage = Lineage(project)
    if lineage.store.is_locked("ui"):
        raise SemchangeError("`semchange ui` is already running for this project. Use that one, or stop it.")
    if _is_up(port):
        raise SettingsError(f"Port {port} is in use. Choose another, as in --port {port + 1}.")
    with_warning_assets(lineage)  # so that a fault shows here, as a message
    # After a run, Dagster turns SIGTERM into SIGINT, which a background job would ignore.
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):  # the last is a closed terminal's, which Windows lacks
        signal.signal(getattr(signal, name, signal.SIGTERM), signal.default_int_handler)
    with lineage.store.lock("ui"), dagster_home(project) as home:
        with open_history(lineage.store, home) as instance:
            close_dead_runs(instance, has_daemon=False)
        shutil.copyfile(project.root / SETTINGS_FILE, home / SETTINGS_FILE)
        key = new_key()
        with _start_dagster(project, home, port, key) as dagster, suppress(KeyboardInterrupt):
            _watch(project, home, port, key, dagster)
            raise SemchangeError("Dagster has stopped; its messages above say why.")


@contextmanager
def _start_dagster(project: Project, home: Path, port: int, key: str) -> Iterator[subprocess.Popen[bytes]]:
    variables = {
        "DAGSTER_HOME": str(home),
        "DAGSTER_DISABLE_TELEMETRY": "1",
        "PYTHONWARNINGS": "ignore",
        "TMPDIR": str(home),  # for the code server's sockets: no other user can enter it
        PROJECT_VARIABLE: str(project.root),
        SOUND_SETTINGS: str(home / SETTINGS_FILE),
    }
    command = [sys.executable, "-m", "semchange_assets.cli.ui_server"]
    dagster = subprocess.Popen(
        command, cwd=home, env=os.environ | variables, stdin=PIPE, stdout=PIPE, stderr=STDOUT
    )
    assert dagster.stdin
    Thread(target=_pass_on, args=[dagster.stdout], daemon=True).start()
    try:
        with dagster.stdin:
            os.write(dagster.stdin.fileno(), f"{port} {key}\n".encode())  # others can read a command line
            yield dagster
    finally:
        dagster.wait()


def _pass_on(output: IO[bytes]) -> None:
    """Dagster prints every event of a run that the UI launches, whatever its log level. The UI has them."""
    with suppress(OSError, ValueError):  # the terminal or the pipe is closed
        for line in output:
            if not re.search(rb" - dagster - (DEBUG|INFO - \S+ - build_your_assets) - ", line):
                click.echo(line.decode(errors="replace"), nl=False, err=True)


def _watch(project: Project, home: Path, port: int, key: str, dagster: subprocess.Popen[bytes]) -> None:
    seen = _edited_files(project)
    _renew_status(project, home)
    while dagster.poll() is None and not _is_up(port):
        time.sleep(0.5)
    if dagster.poll() is None:
        click.echo(f"The Dagster UI is at {keyed_address(port, key)}\nCtrl-C stops it.", err=True)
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
            trial.write_bytes((project.root / SETTINGS_FILE).read_bytes())
            project = _try_settings(project.root, trial)
            move_into_place(trial, home / SETTINGS_FILE)
            _say_faults(project)
            click.echo(_reload(port, key), err=True)
        except Exception as error:  # whatever it is, the next edit may mend it
            click.echo(f"{error}\nThe UI keeps the last settings that worked.", err=True)
        _renew_status(project, home)


def _renew_status(project: Project, home: Path) -> None:
    """And take the red off the steps whose mistake has been undone."""
    try:
        lineage = Lineage(project)
        if steps := mended(lineage.store, lineage.plan()):
            drive(lineage, steps, Observer())
        with open_history(lineage.store, home) as instance:
            show_status(instance, lineage)
    except Exception as error:  # which must not end the reloading
        click.echo(f"The asset `status` could not be renewed. {error}", err=True)


def _edited_files(project: Project) -> dict[Path, bytes]:
    """All that the definitions are made from, with their contents."""
    patterns = (SETTINGS_FILE, "*.py", "models/**/*.*", "tests/**/*.*", "macros/**/*.sql")
    contents = {}
    for path in {*project.own_code(), *(path for each in patterns for path in project.root.glob(each))}:
        with suppress(OSError):  # an editor may be replacing it
            contents[path] = (
                path.read_bytes() if path.suffix in (".toml", ".py", ".sql", ".yml", ".yaml") else b""
            )
    return {path: content for path, content in contents.items() if content}


def _try_settings(root: Path, settings_file: Path) -> Project:
    project = load_project(root, settings_file)
    with_warning_assets(Lineage(project))
    return project


def _say_faults(project: Project) -> None:
    faults = [kind.module.fault for kind in project.kinds if kind.module and kind.module.fault]
    try:
        if (project.root / DEFINITIONS).exists():
            join_own_definitions(with_warning_assets(Lineage(project)), project)
    except SemchangeError as error:
        faults.append(str(error))
    for fault in faults:
        click.echo(f"{fault}\nThe UI goes on without it.", err=True)


def _reload(port: int, key: str) -> str:
    from dagster_graphql import (
        DagsterGraphQLClient,
        DagsterGraphQLClientError,
        ReloadRepositoryLocationStatus,
    )

    try:
        client = DagsterGraphQLClient(LOOPBACK, port, headers={"Authorization": f"Bearer {key}"})
        result = client.reload_repository_location(LOCATION)
    except DagsterGraphQLClientError as error:
        return f"The UI could not be reloaded: {error}"
    is_done = result.status == ReloadRepositoryLocationStatus.SUCCESS
    return "Reloaded the project." if is_done else f"The UI could not be reloaded: {result.message}"


def _is_up(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0
