"""The views that analyses add: their scripts, and what they draw in Python."""

import json
from collections.abc import Mapping

from semchange_assets.analysis import Analysis, Lineage, Project
from semchange_assets.engine.own_code import blamed_on
from semchange_assets.project.errors import SettingsError
from semchange_assets.project.text import choices
from semchange_assets.report.assembly import Drawn, draw
from semchange_assets.report.parts import Section


def _with_a_view(project: Project) -> dict[str, Analysis]:
    return {each.name: each for each in project.analyses if type(each).view is not Analysis.view}


def scripts_of(project: Project) -> list[str]:
    paths = dict.fromkeys(path for kind in project.kinds for path in kind.scripts)
    return [
        *(path.read_text(encoding="utf-8") for path in paths),
        *(f"views[{name}] ??= drawnByServer({name});" for name in map(json.dumps, _with_a_view(project))),
    ]


def view(lineage: Lineage, asked: Mapping[str, str]) -> Drawn:
    if not (analysis := (viewed := _with_a_view(lineage.project)).get(name := asked["name"])):
        raise SettingsError(f"There is no view {name}. {choices(name, viewed)}")
    scan = lineage.published(*analysis.shows(), study=analysis.study)
    with blamed_on(lineage.project.own_code()):
        return draw(Section(name, name).add(analysis.view(scan, asked.get("q", "").strip())))
