"""Study how words and constructions change meaning."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_cache_path

if TYPE_CHECKING:
    from semchange_assets.warehouse.query import ProjectTables

# numba would otherwise keep compiled kernels beside the source, in site-packages.
os.environ.setdefault("NUMBA_CACHE_DIR", str(user_cache_path("semchange") / "numba"))


def open_project(path: str | Path | None = None) -> "ProjectTables":
    """The tables of the project in that folder: `open_project(path).sql("from documents")`."""
    from semchange_assets.project.folder import find_root
    from semchange_assets.warehouse.query import ProjectTables

    root = find_root(path)

    def stale_warning(query: str) -> str | None:
        from semchange_assets.pipeline import staleness  # slow to import

        return staleness.stale_warning(root, query)

    return ProjectTables(root, stale_warning)
