"""dbt models as stages, built in a scratch database that sees exactly the step's inputs."""

import glob
import json
import os
import re
import subprocess
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import chdir, suppress
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from semchange_assets.engine.build import Build
from semchange_assets.engine.file_hashes import FileHashes
from semchange_assets.engine.stage import Source, Stage
from semchange_assets.engine.table import MOST_FAILING_ROWS, CheckFailed, Table
from semchange_assets.project.durable import replace_file
from semchange_assets.project.errors import SemchangeError
from semchange_assets.project.folder import ProjectFolder
from semchange_assets.project.hashing import hash_value
from semchange_assets.project.text import shorten

if TYPE_CHECKING:
    import duckdb

_PACKAGE = Path(__file__).parents[1]
# A wheel has it inside the package, and a clone beside it.
DBT_FOLDER = _PACKAGE / "dbt" if (_PACKAGE / "dbt").is_dir() else _PACKAGE.with_name("dbt")
DATABASE = "semchange.duckdb"  # the name by which the sources know it
MODELS, FILES = "its SQL", "a file that it reads"  # the sources
# From every quote, so that an apostrophe in a comment hides nothing.
_QUOTED = re.compile(r"""(?='((?:[^'\n]|'')+)'|"([^"\n]+)")""")
_WRITTEN = re.compile(r"""\b(?:to|location"?\s*[=:])\s*['"][^'"]*""", re.IGNORECASE)  # by a hook, or by dbt

Manifest = dict[str, Any]


class TestsFailed(SemchangeError):
    def __init__(
        self, failures: Mapping[str, SemchangeError], ran: Collection[str], warnings: Mapping[str, str]
    ) -> None:
        super().__init__("\n".join(map(str, failures.values())))
        self.failures, self.ran, self.warnings = failures, ran, warnings


@dataclass(frozen=True)
class DbtProject:
    files: Mapping[str, str]  # by their paths in it, besides the settings and generic tests that all share
    project: ProjectFolder
    # Ours are compiled once and then run without dbt, which takes seconds to start. The user's may have
    # hooks, or macros that look at the data.
    is_plain: bool

    @cached_property
    def all_files(self) -> dict[str, str]:
        return {**files_in("dbt_project.yml", "profiles.yml", "tests/generic/*.sql"), **self.files}

    def observe(self, hashes: object) -> Source:
        return Source(hash_value(self.all_files), self)

    def observe_files(self, hashes: FileHashes) -> Source:
        paths, root = self.files_named(self.files.values()), self.project.root
        named = [(str(path).removeprefix(str(root)), hashes.of(path)) for path in sorted(paths)]
        return Source(hash_value(named), paths)

    def files_named(self, texts: Iterable[str]) -> set[Path]:
        """Those that a quoted path or pattern stands for. Jinja within it may stand for anything."""
        root, paths = self.project.root, set[Path]()
        for text in texts:
            for single, double in _QUOTED.findall(re.sub(r"\{\{[^'\"]*?\}\}", "*", _WRITTEN.sub("", text))):
                name = os.path.expanduser(single.replace("''", "'") or double)  # noqa: PTH111
                paths.add(root / name)
                if re.search(r"\w/|\.\w", name):  # which '*' or '.*' is not
                    paths.update(root / each for each in glob.glob(name, root_dir=root, recursive=True))  # noqa: PTH207
        # Unlike Path's, this test bears a text that is too long for a name.
        return {each for each in paths if os.path.isfile(each) and self.project.data not in each.parents}  # noqa: PTH113

    def manifest(self) -> Manifest:
        from importlib.metadata import version

        path = self.project.data / "dbt" / f"{hash_value(version('dbt-core'), self.all_files)}.json"
        with suppress(OSError, ValueError):
            return dict(json.loads(path.read_bytes()))
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            if error := self.invoke(Path(folder), Path(folder), "compile" if self.is_plain else "parse"):
                raise SemchangeError(error)
            nodes = json.loads((Path(folder) / "target" / "manifest.json").read_bytes())["nodes"]
        replace_file(path, json.dumps(nodes))
        return dict(nodes)

    def invoke(self, folder: Path, home: Path, *arguments: str) -> str | None:
        """What went wrong, if anything did. Relative paths start from `home`."""
        for name, text in self.all_files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
        # Without the user's own dbt settings, which are for other projects.
        variables = {name: value for name, value in os.environ.items() if not name.startswith("DBT_")}
        variables |= {"PYTHONUTF8": "1", "SEMCHANGE_DATABASE": os.path.relpath(folder / DATABASE, home)}
        command = [sys.executable, "-P", "-c", "from dbt.cli.main import cli; cli()", *arguments]
        command += ["--log-format=json", "--log-level=error", "--log-level-file=none", "--no-use-colors"]
        command += [f"--project-dir={folder}", f"--profiles-dir={folder}", "--target=staging"]
        done = subprocess.run(command, cwd=home, env=variables, capture_output=True, encoding="utf-8")
        if not done.returncode:
            return None
        said = [json.loads(line)["info"]["msg"] for line in done.stdout.splitlines() if line.startswith("{")]
        error = max(said, key=len, default=done.stderr[-500:]).replace("Encountered an error:", "")
        return error.replace(f"{folder}{os.sep}", "").strip()


@dataclass(frozen=True, eq=False, kw_only=True)
class DbtStage(Stage):
    dbt: DbtProject

    def tests(self) -> dict[str, str]:
        """Each test's name, and the model that it tests."""
        with suppress(SemchangeError):  # building the stage will say why
            return {test["name"]: model for test, model in _tests(self.dbt, self)}
        return {}


def files_in(*patterns: str) -> dict[str, str]:
    found = sorted(path for pattern in patterns for path in DBT_FOLDER.glob(pattern))
    return {path.relative_to(DBT_FOLDER).as_posix(): path.read_text(encoding="utf-8") for path in found}


def dbt_stage(
    project: ProjectFolder, makes: tuple[type[Table], ...], reads: tuple[type[Table], ...]
) -> DbtStage:
    """For marts of `dbt/`. Every such stage has the whole of it, so that they share one compilation."""
    dbt = DbtProject(files_in("models/**/[!.]*.sql", "models/**/[!.]*.yml"), project, is_plain=True)
    return DbtStage(makes=makes, reads=reads, build=build_models, sources={MODELS: dbt.observe}, dbt=dbt)


def _tests(dbt: DbtProject, stage: Stage) -> Iterator[tuple[dict[str, Any], str]]:
    """With the model that each tests. A project of the user's holds the tests of one stage alone."""
    made = [table.table_name() for table in stage.makes]
    for node in dbt.manifest().values():
        model = (node.get("attached_node") or made[0]).split(".")[-1]
        if node["resource_type"] == "test" and (model in made or not dbt.is_plain):
            yield node, model


def build_models(build: Build) -> None:
    from semchange_assets.engine.catalog import connect

    dbt: DbtProject = build.sources[MODELS]
    run_models(build)
    manifest, order = dbt.manifest(), " order by all" * dbt.is_plain
    with chdir(dbt.project.root), connect(build.scratch / DATABASE) as connection:
        for table in build.stage.makes:
            build.write(table, connection.sql(f"from {_model(manifest, table)['relation_name']}{order}").pl())


def _model(manifest: Manifest, table: type[Table]) -> dict[str, Any]:
    if not (model := manifest.get(f"model.semchange.{table.table_name()}")):
        raise SemchangeError(f"The model {table.table_name()} is not enabled. Enable it, or remove its file.")
    return dict(model)


def run_models(build: Build) -> None:
    """Make the models in the scratch database, and run every test."""
    from semchange_assets.engine.catalog import connect, create_view

    dbt: DbtProject = build.sources[MODELS]
    manifest, database = dbt.manifest(), build.scratch / DATABASE
    with connect(database) as connection:
        for table in build.stage.reads:
            create_view(connection, table.table_name(), [piece.path for piece in build.pieces(table)], table)
        if dbt.is_plain:
            for table in build.stage.makes:
                _create(connection, manifest, _model(manifest, table))
            tests = list(_tests(dbt, build.stage))
            failures = {
                test["name"]: failure
                for test, name in tests
                if (failure := _failure(connection, name, test["name"], test["compiled_code"])).failures
            }
            if failures:
                raise TestsFailed(failures, [test["name"] for test, _ in tests], {})
    if not dbt.is_plain:
        _build_by_dbt(build, dbt, manifest)


def _create(connection: "duckdb.DuckDBPyConnection", manifest: Manifest, model: dict[str, Any]) -> None:
    """After the models that it reads."""
    for name in model["depends_on"]["nodes"]:
        if name in manifest:  # which a source is not
            _create(connection, manifest, manifest[name])
    kind, relation = model["config"]["materialized"], model["relation_name"]
    connection.execute(f"create {kind} if not exists {relation} as {model['compiled_code']}")


def _build_by_dbt(build: Build, dbt: DbtProject, manifest: Manifest) -> None:
    from semchange_assets.engine.catalog import connect

    name, file = build.stage.makes[0].table_name(), build.scratch / "target" / "run_results.json"
    selected = [f"fqn:{name}", "resource_type:test"]
    error = dbt.invoke(build.scratch, dbt.project.root, "build", "--select", *selected)
    results = json.loads(file.read_bytes())["results"] if file.exists() else []
    failures: dict[str, SemchangeError] = {}
    ran = []
    for result in (each for each in results if each["unique_id"] in manifest and each["status"] != "skipped"):
        node = manifest[result["unique_id"]]
        test, path = node["name"], node["original_file_path"]
        ran.append(test)
        if result["status"] == "warn":
            build.cautions[test] = f"{result['failures']:,} row(s) fail the test {test}."
        elif result["status"] == "fail":
            with chdir(dbt.project.root), connect(build.scratch / DATABASE) as connection:
                failures[test] = _failure(connection, name, test, result["compiled_code"])
        elif result["status"] == "error":
            failures[test] = SemchangeError(_with_place(path, dbt.files.get(path, ""), result["message"]))
        for unseen in dbt.files_named([result.get("compiled_code") or ""]) - build.sources[FILES]:
            raise SemchangeError(f"{path} reads {unseen}. Write that path out, so that changes are seen.")
    if failures:
        raise TestsFailed(failures, ran, build.cautions)
    if error:
        raise SemchangeError(error)


def _with_place(file: str, sql: str, message: str) -> str:
    """DuckDB numbers the lines of the statement that dbt has made of the file."""
    said = re.sub(r"^\w+ Error in .*\n", "", message).partition("LINE ")[0]
    shown = re.search(r"LINE \d+: (.*)", message)
    lines = sql.splitlines()
    closest = get_close_matches(shown[1], lines, n=1, cutoff=0) if shown else []
    return f"{file}{f', line {lines.index(closest[0]) + 1}' if closest else ''}: {' '.join(said.split())}"


def _failure(connection: "duckdb.DuckDBPyConnection", table: str, test: str, sql: str) -> CheckFailed:
    failing = connection.sql(sql).pl()
    rows = [{name: shorten(row[name]) for name in row} for row in failing.head(MOST_FAILING_ROWS).to_dicts()]
    return CheckFailed(table, test, len(failing), rows)
