"""What `dagster dev` would start, but with its web application in our hands, so that it can be guarded."""

import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import dagster as dg
from dagster._cli.proxy_server_manager import ProxyServerManager
from dagster._core.workspace.context import WorkspaceProcessContext
from dagster._core.workspace.load_target import ModuleTarget, WorkspaceFileTarget
from dagster_webserver.webserver import DagsterWebserver
from starlette.types import ASGIApp

from semchange_assets.analysis import Lineage
from semchange_assets.defs.assets import other_bins_wanted
from semchange_assets.defs.names import asset_keys
from semchange_assets.defs.resources import sound_settings
from semchange_assets.registry import load_project

LOCATION = "semchange"


@contextmanager
def dagster_services(home: Path) -> Iterator[tuple[ASGIApp, subprocess.Popen[bytes]]]:
    """The web application, and the daemon's process. They share one code server."""
    code = ModuleTarget("semchange_assets.definitions", None, str(home), LOCATION)
    with dg.DagsterInstance.get() as instance, ProxyServerManager(instance, code, "warning") as servers:
        workspace = home / "workspace.yaml"
        workspace.write_text(json.dumps({"load_from": servers.get_code_server_specs()}), encoding="utf-8")
        command = [
            sys.executable,
            "-m",
            "dagster._daemon",
            "run",
            "-w",
            workspace.name,
            "--log-level=warning",
        ]
        with subprocess.Popen(command, cwd=home, stdin=subprocess.DEVNULL) as daemon:
            try:
                instance.optimize_for_webserver(statement_timeout=15_000, pool_recycle=3600, max_overflow=20)
                target = WorkspaceFileTarget([str(workspace)])
                with WorkspaceProcessContext(instance, target, version=dg.__version__) as context:
                    yield _Webserver(context).create_asgi_app(), daemon
            finally:
                daemon.terminate()


class _Webserver(DagsterWebserver):
    def build_graphql_middleware(self) -> list[Any]:
        return [_within_chosen_bins]


def _within_chosen_bins(resolve: Callable[..., Any], root: object, info: Any, **arguments: Any) -> Any:
    """A backfill fails if it skips an asset, so it is not given those that need other bins."""
    asked = arguments.get("backfillParams") if info.field_name == "launchPartitionBackfill" else None
    if asked and asked.get("assetSelection") and asked.get("partitionNames"):
        lineage = Lineage(load_project(settings_file=sound_settings()))
        left_out = needing_other_bins(lineage, asked["partitionNames"])
        graph = info.context.asset_graph
        for key in graph.toposorted_asset_keys:  # with `status` and the user's own
            left_out |= {key} if graph.get(key).parent_keys & left_out else set()
        keys = [key for each in asked["assetSelection"] if (key := dg.AssetKey(each["path"])) not in left_out]
        if any(graph.has(key) and graph.get(key).is_partitioned for key in keys):  # as a backfill needs
            arguments["backfillParams"] = {**asked, "assetSelection": [{"path": key.path} for key in keys]}
    return resolve(root, info, **arguments)


def needing_other_bins(lineage: Lineage, bins: list[str]) -> set[dg.AssetKey]:
    return {
        key
        for step, wanted in other_bins_wanted(lineage.plan(), bins).items()
        if wanted and step.bin in (None, *bins)
        for key in asset_keys(lineage.graph.stages[step.stage])
    }
