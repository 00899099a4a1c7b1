"""Our names as Dagster will take them. It refuses a hyphen, an accent, and words such as `context`."""

import re
from collections.abc import Iterable

import dagster as dg
from dagster._core.definitions.utils import is_valid_name

from semchange_assets.engine.graph import WHOLE
from semchange_assets.engine.stage import Stage
from semchange_assets.engine.table import Table
from semchange_assets.foundation.analysis import Foundation
from semchange_assets.project.hashing import hash_value
from semchange_assets.whole_report import WholeReport


def _plain(name: str) -> str:
    return re.sub(r"\W", "_", name, flags=re.ASCII)


def group_name(stage: Stage) -> str:
    # The corpus's figures also show the vectors and the quality, whose arrows would lead back to its group.
    if stage.study == f"{Foundation.section}{WHOLE}":
        return WholeReport.section
    return "/".join(map(_plain, stage.group.split("/")))


def op_name(stage: Stage) -> str:
    """In two parts, as no job's name is."""
    return f"{_plain(stage.study or stage.group)}__{_plain(stage.makes[0].table_name())}"


def asset_key(stage: Stage, table: type[Table]) -> dg.AssetKey:
    name = _plain(table.table_name())
    folder = stage.study or (not is_valid_name(name) and _plain(stage.group))
    return dg.AssetKey([folder, name] if folder else name)


def asset_keys(stage: Stage) -> list[dg.AssetKey]:
    return [asset_key(stage, table) for table in stage.makes]


def check_names(names: Iterable[str]) -> dict[str, str]:
    """Each check's name, and the test's or warning's that it stands for."""
    checks: dict[str, str] = {}
    for name in sorted(set(names), key=lambda name: (name != _plain(name), name)):
        checks[_plain(name) + f"_{hash_value(name)[:6]}" * (_plain(name) in checks)] = name
    return checks
