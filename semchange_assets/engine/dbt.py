"""dbt models as stages. dbt works in a scratch database that sees exactly the step's inputs."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from semchange_assets.engine.build import Build
from semchange_assets.engine.stage import Source, Stage
from semchange_assets.engine.table import MOST_FAILING_ROWS, CheckFailed, Table
from semchange_assets.project.durable import replace_file
from semchange_assets.project.errors import SemchangeError
from semchange_assets.project.folder import Project
from semchange_assets.project.hashing import hash_value
from semchange_assets.project.text import shorten

if TYPE_CHECKING:
    import duckdb

SKELETON = Path(__file__).with_name("dbt_project")
DATABASE = "staging.duckdb"  # as in profiles.yml
MODELS = "its SQL"  # the source

Manifest = dict[str, Any]


@dataclass(frozen=True)
class DbtProject:
    files: Mapping[str, str]  # by their paths in it, besides the skeleton's
    sources: Sequence[str]
    cache: Path
    # Ours are compiled once and then run without dbt, which takes seconds to start. The user's may have
    # hooks, or macros that look at the data.
    is_plain: bool

    @cached_property
    def all_files(self) -> dict[str, str]:
        sources = [
            {"name": "semchange", "schema": "main", "tables": [{"name": name} for name in self.sources]}
        ]
        return {
            **files_in(SKELETON),
            "models/semchange_sources.yml": json.dumps({"sources": sources}),
            **self.files,
        }

    def observe(self, hashes: object) -> Source:
        return Source(hash_value(self.all_files), self)

    def manifest(self) -> Manifest:
        from importlib.metadata import version

        path = self.cache / f"{hash_value(version('dbt-core'), self.all_files)}.json"
        with suppress(OSError, ValueError):
            return dict(json.loads(path.read_bytes()))
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            if error := self.invoke(Path(folder), "compile" if self.is_plain else "parse"):
                raise SemchangeError(error)
            nodes = json.loads((Path(folder) / "target" / "manifest.json").read_bytes())["nodes"]
        replace_file(path, json.dumps(nodes))
        return dict(nodes)

    def invoke(self, folder: Path, *arguments: str) -> str | None:
        """What went wrong, if anything did."""
        for name, text in self.all_files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
        # Without the user's own dbt settings, which are for other projects.
        variables = {name: value for name, value in os.environ.items() if not name.startswith("DBT_")}
        options = [
            "--log-format",
            "json",
            "--log-level",
            "error",
            "--log-level-file",
            "none",
            "--profiles-dir",
            ".",
        ]
        done = subprocess.run(
            [
                sys.executable,
                "-c",
                "from dbt.cli.main import cli; cli()",
                *arguments,
                *options,
                "--no-use-colors",
            ],
            cwd=folder,
            env=variables | {"PYTHONUTF8": "1"},
            capture_output=True,
            encoding="utf-8",
        )
        if not done.returncode:
            return None
        said = [json.loads(line)["info"]["msg"] for line in done.stdout.splitlines() if line.startswith("{")]
        return max(said, key=len, default=done.stderr[-500:]).replace("Encountered an error:", "").strip()


@dataclass(frozen=True, eq=False, kw_only=True)
class DbtStage(Stage):
    dbt: DbtProject

    def tests(self) -> dict[str, str]:
        """Each test's name, and the model that it tests."""
        with suppress(SemchangeError):  # building the stage will say why
            return {test["name"]: model for test, model in _tests(self.dbt.manifest(), self)}
        return {}


def files_in(folder: Path, under: str = "") -> dict[str, str]:
    found = (path for path in sorted(folder.rglob("[!.]*")) if path.suffix in (".sql", ".yml"))
    return {under + path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8") for path in found}


def dbt_stage(
    project: Project, models: Path, makes: tuple[type[Table], ...], reads: tuple[type[Table], ...]
) -> DbtStage:
    """For a folder of our own models."""
    names = [table.table_name() for table in reads]
    dbt = DbtProject(files_in(models, "models/"), names, project.data / "dbt", is_plain=True)
    return DbtStage(makes=makes, reads=reads, build=build_models, sources={MODELS: dbt.observe}, dbt=dbt)


def _tests(manifest: Manifest, stage: Stage) -> Iterator[tuple[dict[str, Any], str]]:
    for node in manifest.values():
        if node["resource_type"] == "test":
            yield node, (node.get("attached_node") or stage.makes[0].table_name()).split(".")[-1]


def build_models(build: Build) -> None:
    from semchange_assets.engine.catalog import connect, create_view

    dbt: DbtProject = build.sources[MODELS]
    manifest, database = dbt.manifest(), build.scratch / DATABASE
    models = {table: manifest[f"model.semchange.{table.table_name()}"] for table in build.stage.makes}
    with connect(database) as connection:
        for table in build.stage.reads:
            create_view(connection, table.table_name(), [piece.path for piece in build.pieces(table)], table)
        if dbt.is_plain:
            for model in models.values():
                connection.execute(f"create table {model['relation_name']} as {model['compiled_code']}")
            for test, name in _tests(manifest, build.stage):
                _require_none(connection, name, test["name"], test["compiled_code"])
    if not dbt.is_plain:
        _build_by_dbt(build, dbt, manifest)
    with connect(database) as connection:
        for table, model in models.items():
            build.write(
                table, connection.sql(f"from {model['relation_name']}{' order by all' * dbt.is_plain}").pl()
            )


def _build_by_dbt(build: Build, dbt: DbtProject, manifest: Manifest) -> None:
    from semchange_assets.engine.catalog import connect

    name, results = build.stage.makes[0].table_name(), build.scratch / "target" / "run_results.json"
    error = dbt.invoke(build.scratch, "build", "--select", f"fqn:{name}")
    for result in json.loads(results.read_bytes())["results"] if results.exists() else []:
        node = manifest.get(result["unique_id"], {"name": result["unique_id"]})
        if result["status"] == "warn":
            build.cautions[node["name"]] = f"{result['failures']:,} row(s) fail the test {node['name']}."
        elif result["status"] == "fail" and result.get("compiled_code"):
            with connect(build.scratch / DATABASE) as connection:
                _require_none(connection, name, node["name"], result["compiled_code"])
        elif result["status"] == "error" and (file := node.get("original_file_path")):
            raise SemchangeError(_with_place(file, dbt.files.get(file, ""), result["message"]))
    if error:
        raise SemchangeError(error)


def _with_place(file: str, sql: str, message: str) -> str:
    """DuckDB numbers the lines of the statement that dbt has made of the file."""
    said = re.sub(r"^\w+ Error in .*\n", "", message).partition("LINE ")[0]
    shown = re.search(r"LINE \d+: (.*)", message)
    lines = sql.splitlines()
    closest = get_close_matches(shown[1], lines, n=1, cutoff=0) if shown else []
    return f"{file}{f', line {lines.index(closest[0]) + 1}' if closest else ''}: {' '.join(said.split())}"


def _require_none(connection: "duckdb.DuckDBPyConnection", table: str, test: str, sql: str) -> None:
    if len(failing := connection.sql(sql).pl()):
        rows = failing.head(MOST_FAILING_ROWS).to_dicts()
        raise CheckFailed(
            table, test, len(failing), [{name: shorten(row[name]) for name in row} for row in rows]
        )
