"""Dagster's entry point, for the project in the current folder or at SEMCHANGE_PROJECT."""

from semchange_assets.analysis import Lineage
from semchange_assets.defs.assembly import with_warning_assets
from semchange_assets.defs.own_definitions import with_own_definitions
from semchange_assets.defs.resources import sound_settings
from semchange_assets.registry import load_project

_project = load_project(settings_file=sound_settings())
defs = with_own_definitions(with_warning_assets(Lineage(_project)), _project)
