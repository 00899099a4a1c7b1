"""Telling the reader of published tables that they are out of date."""

from collections.abc import Callable, Collection

from semchange_assets.engine.pipeline import Pipeline
from semchange_assets.project.errors import SemchangeError


def stale_warning(load: Callable[[], Pipeline], named: Collection[str]) -> str | None:
    try:
        lineage = load()
    except SemchangeError as error:
        return f"The tables may be out of date, since the settings cannot be used: {error}"
    tables = {
        step: names
        for step in lineage.graph.steps
        if (
            names := [
                name
                for table in lineage.graph.stages[step.stage].makes
                if (name := table.table_name()).lower() in named
            ]
        )
    }
    verdicts = lineage.plan(tables) if tables else {}
    stale = dict.fromkeys(name for step in tables if verdicts[step].state != "fresh" for name in tables[step])
    if not stale:
        return None
    return (
        f"Not up to date, so the result may be old or incomplete: {', '.join(stale)}. Use `semchange run "
        f"{' '.join(stale)}`; `semchange status` says why."
    )
