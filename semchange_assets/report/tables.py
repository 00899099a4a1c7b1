"""The report's files."""

import polars as pl

from semchange_assets.engine.table import Table, column

SECTION_FILE = "section.json"
_FILE = r"^(index\.html|methods\.txt|section\.json|figures/[\w-]+\.(svg|pdf|csv))$"


class Report(Table):
    """A file of the report, under `data/report/`."""

    file: str = column("The file's path in that folder.", unique=True, str_matches=_FILE)
    title: str = column("What it shows.")
    bytes: pl.Int64 = column("Its size.", ge=1)


class Figures(Report):
    """A file of one study's or analysis's figures."""

    study: str = column("The study; or the analysis, followed by `-report`.")


class ReportContents(Table):
    """A file of the report as it was built, from which `data/report/` is written."""

    file: str = column("The file's path in that folder.", unique=True, str_matches=_FILE)
    content: pl.Binary = column("Its bytes.")
