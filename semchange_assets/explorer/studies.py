"""Making a search into a study, building it, and showing it."""

import json
import os
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from threading import Thread
from typing import Any

from semchange_assets.analysis import Lineage
from semchange_assets.project.durable import replacing
from semchange_assets.project.errors import SettingsError
from semchange_assets.project.folder import PROJECT_VARIABLE, SETTINGS_FILE
from semchange_assets.project.setting_types import plain_name
from semchange_assets.project.text import choices
from semchange_assets.registry import load_project
from semchange_assets.report.folder import drawn_section
from semchange_assets.search.query import is_query


@dataclass
class Run:
    process: subprocess.Popen[bytes]
    output: list[str] = field(default_factory=list)


_runs: dict[str, Run] = {}


def _quoted(text: str) -> str:
    """As a person would write it in TOML."""
    return (
        f"'{text}'"
        if '"' in text and "'" not in text and text.isprintable()
        else json.dumps(text, ensure_ascii=False)
    )


def add_study(lineage: Lineage, asked: Mapping[str, str]) -> str:
    """At the end of the settings, so that all else stays as it was written."""
    name, sought, path = asked["name"].strip(), asked["q"].strip(), lineage.project.root / SETTINGS_FILE
    try:
        plain_name(name)
    except ValueError as error:
        raise SettingsError(f"{str(error).capitalize()}.") from None
    if name.lower() in {each.name.lower() for each in lineage.project.analyses}:
        raise SettingsError(f"There is already a study or an analysis called {name}. Choose another name.")
    given = {
        "query" if is_query(sought) else "phrase": sought,
        **{key: asked.get(key) for key in ("collocate", "side")},
    }
    lines = [
        "",
        f"[constructions.{name}]",
        *(f"{key} = {_quoted(value)}" for key, value in given.items() if value),
        "",
    ]
    with lineage.store.lock(SETTINGS_FILE), replacing(path.resolve()) as staging:
        before = path.read_bytes()
        end = "\r\n" if b"\r\n" in before else "\n"
        staging.write_bytes(before + (end * (not before.endswith(b"\n")) + end.join(lines)).encode())
        staging.chmod(path.stat().st_mode)
        changed = Lineage(load_project(lineage.project.root, staging))  # which refuses what a run would
    return build_study(changed, {"name": name})


def _steps(lineage: Lineage, name: str) -> list[Any]:
    if name not in (studies := [each.name for each in lineage.project.analyses if each.has_studies]):
        raise SettingsError(f"There is no study {name}. {choices(name, studies)}")
    return [step for step in lineage.graph.steps if lineage.graph.stages[step.stage].group == name]


def build_study(lineage: Lineage, asked: Mapping[str, str]) -> str:
    """In a process of its own, as from the terminal."""
    _steps(lineage, name := asked["name"])
    if name not in _runs or _runs[name].process.poll() is not None:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "semchange_assets.cli", "run", f"{name}/figures"],
            env=os.environ | {PROJECT_VARIABLE: str(lineage.project.root), "PYTHONIOENCODING": "utf-8"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        _runs[name] = run = Run(process)
        Thread(
            target=run.output.extend,
            args=[(line.decode(errors="replace") for line in process.stdout or ())],
            daemon=True,
        ).start()
    return name


def stop_builds() -> None:
    """Their finished steps are kept."""
    for run in _runs.values():
        run.process.terminate()


def progress(lineage: Lineage, asked: Mapping[str, str]) -> dict[str, Any]:
    run = _runs.get(asked["name"])
    status = run.process.poll() if run else 0
    verdicts = lineage.plan(_steps(lineage, asked["name"]))
    running = [str(step) for step, verdict in verdicts.items() if verdict.state == "running"]
    return {
        "steps": len(verdicts),
        "fresh": sum(verdict.state == "fresh" for verdict in verdicts.values()),
        "isBuilding": status is None or bool(running),
        "step": ", ".join(running),
        "failure": "".join(run.output).rpartition("Error: ")[2][-2000:] if run and status else "",
    }


def show_study(lineage: Lineage, asked: Mapping[str, str]) -> dict[str, Any] | None:
    _steps(lineage, asked["name"])
    return drawn_section(lineage.store, asked["name"])
