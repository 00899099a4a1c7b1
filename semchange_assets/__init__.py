"""Study how words and constructions change meaning."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_cache_path

if TYPE_CHECKING:
    from semchange_assets.notebook import OpenProject

# numba would otherwise keep compiled kernels beside the source, in site-packages.
os.environ.setdefault("NUMBA_CACHE_DIR", str(user_cache_path("semchange") / "numba"))


def open_project(path: str | Path | None = None) -> "OpenProject":
    """The project in that folder: `open_project(path).sql("from documents")`."""
    from semchange_assets.notebook import OpenProject
    from semchange_assets.project.folder import find_root

    return OpenProject(find_root(path))
