"""Dagster's entry point, for the project in the current folder or at SEMCHANGE_PROJECT."""

from semchange_assets.defs.assembly import build_definitions
from semchange_assets.pipeline.lineage import Lineage
from semchange_assets.project.folder import load_project

defs = build_definitions(Lineage(load_project()))
