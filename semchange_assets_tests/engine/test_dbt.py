"""The project in `dbt/`: as dbt's users run it, and as the wheel ships it."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import duckdb
import pytest
import yaml
from hatchling.builders.wheel import WheelBuilder

from semchange_assets.engine.dbt import DBT_FOLDER, files_in
from semchange_assets.registry import built_in_tables
from semchange_assets_tests.small_project import build, environment, rows

MARTS = sorted(path.stem for path in DBT_FOLDER.glob("models/marts/*/*.sql"))
LEFT_BY_DBT = ("target", "logs", "marts.duckdb")
OFFLINE_DBT = """
import os, sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and os._exit(99))
from dbt.cli.main import dbtRunner
sys.exit(not all(dbtRunner().invoke(command).success for command in (["build"], ["docs", "generate"])))
"""


def test_the_yaml_describes_each_table_as_its_class_does():
    tables = {table.table_name(): table for table in built_in_tables()}
    (source,) = yaml.safe_load((DBT_FOLDER / "models/staging/_sources.yml").read_bytes())["sources"]
    written = map(yaml.safe_load, files_in("models/marts/*/*.yml").values())
    marts = [mart for each in written for mart in each["models"]]
    assert sorted(mart["name"] for mart in marts) == MARTS
    for entry in (*source["tables"], *marts):
        assert entry["description"] == tables[entry["name"]].summary()
    for mart in marts:
        assert [(each["name"], each["description"]) for each in mart["columns"]] == [
            (each.name, each.description) for each in tables[mart["name"]].columns()
        ]


@pytest.mark.slow
def test_dbt_builds_the_published_marts_offline_and_leaves_the_project_alone(project, tmp_path):
    def stored():
        return {path: path.stat().st_mtime_ns for path in root.rglob("*")}

    root = project.rename(tmp_path / "Zoë's [new] study")
    build(root, *MARTS)
    assert len(list(root.glob("data/dbt/*"))) == 1, "one compilation should serve every stage"
    folder = shutil.copytree(DBT_FOLDER, tmp_path / "marts", ignore=shutil.ignore_patterns(*LEFT_BY_DBT))
    before = stored()
    done = subprocess.run(
        [sys.executable, "-c", OFFLINE_DBT], cwd=folder, env=environment(root), capture_output=True, text=True
    )
    assert (done.returncode, "WARNING" in done.stdout) == (0, False), done.stdout + done.stderr
    assert stored() == before
    documented = json.loads((folder / "target" / "catalog.json").read_bytes())
    assert "source.semchange.semchange.attestations" in documented["sources"]
    with duckdb.connect(folder / "marts.duckdb") as marts:
        for name in MARTS:
            query = f"from {name} order by all"
            assert marts.sql(query).fetchall() == rows(root, query) != []
            assert f"model.semchange.{name}" in documented["nodes"]


def test_the_wheel_has_the_project_without_what_dbt_leaves(tmp_path):
    repository, clone = DBT_FOLDER.parent, tmp_path / "clone"
    left_out = shutil.ignore_patterns("__pycache__", "*.onnx", "*.npz", *LEFT_BY_DBT)
    for name in ("dbt", "semchange_assets"):
        shutil.copytree(repository / name, clone / name, ignore=left_out)
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(repository / name, clone)
    own = {path.relative_to(clone) for path in clone.glob("dbt/**/*.*")}
    for name in ("target/compiled/a.sql", "logs/dbt.log", "marts.duckdb"):
        (clone / "dbt" / name).parent.mkdir(parents=True, exist_ok=True)
        (clone / "dbt" / name).touch()
    (wheel,) = WheelBuilder(str(clone)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site := tmp_path / "site")
    package = site / "semchange_assets"
    assert {path.relative_to(package) for path in package.glob("dbt/**/*.*")} == own
    assert not (site / "dbt").exists(), "that is dbt's own package"
    ask = [sys.executable, "-c", "from semchange_assets.engine.dbt import DBT_FOLDER; print(DBT_FOLDER)"]
    found = subprocess.check_output(ask, cwd=site, env=os.environ | {"PYTHONPATH": str(site)}, text=True)
    assert found.strip() == str(package / "dbt")
