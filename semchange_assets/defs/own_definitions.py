"""A project's own `definitions.py`, in the same lineage as ours."""

import runpy

import dagster as dg

from semchange_assets.defs.metadata import as_markdown
from semchange_assets.engine.own_code import DEFINITIONS, describe_fault, open_folder
from semchange_assets.project.errors import SemchangeError
from semchange_assets.project.folder import Project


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
        both = dg.Definitions.merge(ours, theirs)
        dg.Definitions.validate_loadable(both)
    except (Exception, SystemExit) as error:
        raise SemchangeError(describe_fault(error, [path, *beside]) or f"{DEFINITIONS}: {error}") from None
    return both
