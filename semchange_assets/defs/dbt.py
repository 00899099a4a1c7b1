"""dbt through dagster-dbt: its models' specs and tests, and running it."""

import json
import logging
import os
import shutil
import sysconfig
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout, suppress
from functools import cached_property
from importlib.metadata import version
from io import StringIO
from pathlib import Path
from typing import Any

import dagster as dg
from dagster_dbt import DagsterDbtTranslator, DbtCliResource, dbt_assets
from packaging.version import Version

from semchange_assets.pipeline.graph import Graph
from semchange_assets.pipeline.stage import Stage
from semchange_assets.pipeline.stages.marts import DATABASE, copy_dbt_project, dbt_version
from semchange_assets.project.errors import SemchangeError
from semchange_assets.warehouse.catalog import connect
from semchange_assets.warehouse.store import Store
from semchange_assets.warehouse.table import MOST_FAILING_ROWS, CheckFailed, shorten


class OfflineDbt(DbtCliResource):
    @cached_property
    def _cli_version(self) -> Version:
        # `dbt --version` asks the network for the latest release.
        return Version(version("dbt-core"))


class Translator(DagsterDbtTranslator):
    """Expands a source, which is one view, to the asset of every study."""

    def __init__(self, graph: Graph) -> None:
        super().__init__()
        self._graph = graph

    def get_asset_key(self, dbt_resource_props: Mapping[str, Any]) -> dg.AssetKey:
        return dg.AssetKey(dbt_resource_props["name"])

    def get_asset_spec(self, manifest: Mapping[str, Any], unique_id: str, project: Any) -> dg.AssetSpec:
        spec = super().get_asset_spec(manifest, unique_id, project)
        sources = {dep.asset_key.path[-1] for dep in spec.deps}
        return spec.replace_attributes(
            deps=[
                dg.AssetKey(stage.asset_path(table))
                for stage in self._graph.stages.values()
                for table in stage.makes
                if table.table_name() in sources
            ]
        )


def dbt_specs(store: Store, graph: Graph, stage: Stage) -> tuple[list[dg.AssetSpec], list[dg.AssetCheckSpec]]:
    # Only its specs are used: the stage's own op runs dbt, so that it can check and publish the result.
    models = dbt_assets(
        name="models",
        manifest=json.loads((_parsed_project(store) / "manifest.json").read_bytes()),
        select=" ".join(table.table_name() for table in stage.makes),
        dagster_dbt_translator=Translator(graph),
    )(lambda: None)
    return list(models.specs), list(models.check_specs)


def run_dbt(store: Store, folder: Path, models: Sequence[str]) -> None:
    """Build and test the models of the project copied into this folder."""
    shutil.copytree(_parsed_project(store), folder / "target")
    if (error := _invoke(folder, ["build", "--select", " ".join(models)])) is None:
        return
    results = folder / "target" / "run_results.json"
    for result in json.loads(results.read_bytes())["results"] if results.exists() else []:
        if result["status"] == "fail":
            test = json.loads((folder / "target" / "manifest.json").read_bytes())["nodes"][
                result["unique_id"]
            ]
            with connect(folder / DATABASE) as connection:
                failing = connection.sql(result["compiled_code"]).limit(MOST_FAILING_ROWS).pl()
            rows = [{name: shorten(value) for name, value in row.items()} for row in failing.to_dicts()]
            raise CheckFailed(test["attached_node"].split(".")[-1], test["name"], result["failures"], rows)
    raise SemchangeError(f"dbt failed: {error}")


def _invoke(folder: Path, arguments: list[str]) -> Exception | None:
    logging.getLogger("dagster.builtin").setLevel(logging.WARNING)
    os.environ["PYTHONSAFEPATH"] = "1"  # or dbt imports from the folder of scripts, and leaves bytecode there
    # The dbt of this environment, which need not be on PATH.
    search = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    dbt = OfflineDbt(
        project_dir=str(folder),
        profiles_dir=str(folder),
        dbt_executable=shutil.which("dbt", path=search) or "dbt",
    )
    with redirect_stdout(StringIO()):
        return dbt.cli(arguments, raise_on_error=False, target_path=folder / "target").get_error()


def _parsed_project(store: Store) -> Path:
    """dbt's target folder after parsing, which takes seconds and so is done once for each version."""
    parsed = store.data / "dbt" / f"{version('dbt-core')}-{dbt_version()}"
    with store.lock("dbt"):
        if not _is_sound(parsed):
            shutil.rmtree(parsed.parent, ignore_errors=True)
            folder = parsed.with_name("parsing")
            copy_dbt_project(folder)
            if error := _invoke(folder, ["parse"]):
                raise SemchangeError(f"dbt could not parse its project: {error}")
            (folder / "target").rename(parsed)
            shutil.rmtree(folder)
    return parsed


def _is_sound(parsed: Path) -> bool:
    with suppress(OSError, ValueError):
        return bool(json.loads((parsed / "manifest.json").read_bytes()))
    return False
