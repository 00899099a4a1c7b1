"""The project as the explorer holds it between requests."""

from pathlib import Path
from threading import Lock

from semchange_assets.analysis import Lineage, Project
from semchange_assets.coding.analysis import CodedAnalysis
from semchange_assets.engine.plan import summarise
from semchange_assets.engine.store import Store
from semchange_assets.foundation.as_built import TABLES, AsBuilt, corpus_as_built
from semchange_assets.foundation.questions import Scope
from semchange_assets.foundation.tables.corpus import Documents
from semchange_assets.project.errors import SemchangeError
from semchange_assets.project.folder import SETTINGS_FILE
from semchange_assets.registry import load_project


class Workspace:
    def __init__(self, project: Project) -> None:
        self.project, self.fault = project, ""
        self._settings, self._lock = self._settings_now(), Lock()
        self._published: list[tuple[Path, int]] | None = None

    def _settings_now(self) -> bytes:
        path = self.project.root / SETTINGS_FILE
        return path.read_bytes() if path.exists() else b""

    def lineage(self) -> AsBuilt:
        """With the last settings that worked, and what is published now. Each request needs its own."""
        with self._lock:
            if (settings := self._settings_now()) != self._settings:
                self._settings = settings
                try:
                    self.project, self.fault = Lineage(load_project(self.project.root)).project, ""
                except SemchangeError as error:
                    self.fault = f"{error}\nThe explorer keeps the last settings that worked."
            store = self.project.data / "store"
            records = (path for table in TABLES for path in store.glob(f"{table.table_name()}/*/record.json"))
            if (published := [(path, path.stat().st_mtime_ns) for path in records]) != self._published:
                self._corpus, self._published = corpus_as_built(Store(self.project.data)), published
            return AsBuilt(self.project, self._corpus)


def describe_project(lineage: AsBuilt) -> dict[str, object]:
    project, texts = lineage.project, Scope().texts(lineage.corpus(Documents))
    return {
        "name": project.root.name,
        "bins": project.bin_labels,
        "texts": len(texts),
        "genres": texts["genre"].n_unique(),
        "studies": [
            {
                "name": each.name,
                "isCoded": isinstance(each, CodedAnalysis),
                "summary": getattr(each.settings, "summary", str)(),
            }
            for each in project.analyses
            if each.has_studies
        ],
        "words": sorted({word for each in project.analyses for word in each.words()}),
    }


def stale_tables(lineage: Lineage) -> list[tuple[str, ...]]:
    return [row for row in summarise(lineage.plan(), lineage.graph.bins) if row[2] != "fresh"]
