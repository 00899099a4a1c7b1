"""All that an analysis of your own imports. The manual's page on extending has an example."""

from semchange_assets.analysis import Analysis
from semchange_assets.corpus.texts import Text, Unreadable
from semchange_assets.engine.build import Build
from semchange_assets.engine.stage import Stage, file_source
from semchange_assets.engine.table import Table, column
from semchange_assets.project.settings import SettingsSection
from semchange_assets.registry import built_in_tables
from semchange_assets.report.parts import Figure, listing

__all__ = [
    "TABLES",
    "Analysis",
    "Build",
    "Figure",
    "SettingsSection",
    "Stage",
    "Table",
    "Text",
    "Unreadable",
    "column",
    "file_source",
    "listing",
]

TABLES = {table.table_name(): table for table in built_in_tables()}
