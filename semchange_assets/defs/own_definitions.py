"""A project's own `definitions.py`, in the same lineage as ours."""

import runpy

import dagster as dg

from semchange_assets.analysis import Project
from semchange_assets.defs.metadata import as_markdown
from semchange_assets.engine.own_code import DEFINITIONS, describe_fault, open_folder
from semchange_assets.project.errors import SemchangeError


def with_own_definitions(ours: dg.Definitions, project: Project) -> dg.Definitions:
    """If theirs are at fault, an asset in their place says how."""
    try:
        return join_own_definitions(ours, project)
    except SemchangeError as error:
        fault = str(error)

    @dg.asset(name="your_definitions", group_name="yours", description=as_markdown(f"Not loaded. {fault}"))
    def stand_in() -> None:
        raise dg.Failure(fault, allow_retries=False)

    return dg.Definitions.merge(ours, dg.Definitions(assets=[stand_in]))


def join_own_definitions(ours: dg.Definitions, project: Project) -> dg.Definitions:
    if not (path := project.root / DEFINITIONS).is_file():
        return ours
    beside = open_folder(project.root)
    try:
        theirs = runpy.run_path(str(path), run_name="definitions").get("defs")
        theirs = theirs() if callable(theirs) else theirs  # as @dg.definitions gives them
        if not isinstance(theirs, dg.Definitions):
            raise TypeError("it needs a line such as defs = dg.Definitions(assets=[...])")
        both = _automated(dg.Definitions.merge(ours, theirs), ours, project)
        dg.Definitions.validate_loadable(both)
    except (Exception, SystemExit) as error:
        raise SemchangeError(describe_fault(error, [path, *beside]) or f"{DEFINITIONS}: {error}") from None
    return both


def _automated(both: dg.Definitions, ours: dg.Definitions, project: Project) -> dg.Definitions:
    """With a sensor for their assets that stand on ours, and that no such sensor of theirs looks after."""
    graph, select = both.resolve_asset_graph(), dg.AssetSelection.assets
    own = select(*ours.resolve_all_asset_keys())
    chosen = own.downstream().materializable() - own
    for sensor in both.sensors or ():
        if isinstance(sensor, dg.AutomationConditionSensorDefinition):
            chosen -= sensor.asset_selection
    if not (keys := chosen.resolve(graph)):
        return both
    # Alone, `eager` would leave what was already missing or old when it was switched on.
    when = dg.AutomationCondition
    at_first = when.initial_evaluation().since(when.newly_requested())
    can_run = ~when.any_deps_missing() & ~when.any_deps_in_progress() & ~when.in_progress()
    following = dg.AutomationConditionSensorDefinition(
        "build_your_assets",
        description=f"Builds the assets of {DEFINITIONS} when what they read has been built.",
        target=select(*sorted(keys)).without_checks(),
        default_condition=when.eager() | (when.in_latest_time_window() & at_first & can_run),
        use_user_code_server=True,  # which a default condition needs
        default_status=dg.DefaultSensorStatus[
            "RUNNING" if project.settings.automation.enabled else "STOPPED"
        ],
    )
    return dg.Definitions.merge(both, dg.Definitions(sensors=[following]))
