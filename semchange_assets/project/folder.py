"""A project: a folder with a `semchange.toml`."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from semchange_assets.project.bins import Bin
from semchange_assets.project.errors import SettingsError

if TYPE_CHECKING:
    from semchange_assets.project.settings import Settings

SETTINGS_FILE = "semchange.toml"
PROJECT_VARIABLE = "SEMCHANGE_PROJECT"
DATA_FOLDER = "data"
REVIEW_BACKUPS = "earlier reviews"


@dataclass(frozen=True)
class ProjectFolder:
    root: Path
    settings: "Settings"

    @property
    def data(self) -> Path:
        return self.root / DATA_FOLDER

    @cached_property
    def bins(self) -> list[Bin]:
        return self.settings.bins.periods()

    @cached_property
    def bin_labels(self) -> list[str]:
        return [period.label for period in self.bins]

    @property
    def workers(self) -> int:
        from joblib import cpu_count  # knows a container's or a batch job's limits

        return self.settings.workers or cpu_count()

    def locate(self, written: str) -> Path:
        """A path from the settings, made absolute."""
        path = Path(os.path.normpath(self.root / Path(written.replace("\\", "/")).expanduser()))
        if path.is_relative_to(self.data):
            raise SettingsError(
                f"{written} lies in {DATA_FOLDER}/, which holds derived files and may be deleted at any "
                f"time. Move it to another folder, such as texts/, and correct {SETTINGS_FILE}."
            )
        return path


def current_folder() -> Path:
    return Path(os.environ.get(PROJECT_VARIABLE) or ".")


def find_root(path: str | Path | None = None) -> Path:
    root = Path(path or current_folder()).expanduser().resolve()
    if root.name == SETTINGS_FILE:
        root = root.parent
    if not (root / SETTINGS_FILE).is_file():
        raise SettingsError(
            f"There is no {SETTINGS_FILE} in {root}. Change to a project's folder, set {PROJECT_VARIABLE}, "
            "or start a project with `semchange init DIR`."
        )
    return root
