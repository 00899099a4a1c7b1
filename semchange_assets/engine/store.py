"""The store under `data/`: immutable shards, and for each step a record that points at its own.

data/format.json
data/store/<stage>/<bin>/record.json, previous.json, attempt.json, <shard>/<table>.parquet
data/locks/
"""

import json
import logging
import shutil
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from semchange_assets.engine.file_hashes import FileHashes
from semchange_assets.engine.records import Attempt, Record, Step
from semchange_assets.project.durable import remove, replace_file
from semchange_assets.project.errors import SemchangeError, SettingsError

FORMAT_VERSION = 1
GRACE_SECONDS = 3600  # a query or a run that began before a publication may still be reading the old files
UNPARTITIONED = "all"

_log = logging.getLogger("semchange")

Model = TypeVar("Model", bound=BaseModel)


def _load(path: Path, model: type[Model]) -> Model | None:
    """None if it is missing or damaged."""
    with suppress(FileNotFoundError, ValidationError):
        return model.model_validate_json(path.read_bytes())
    return None


class Store:
    def __init__(self, data: Path) -> None:
        self.data = data
        self.hashes = FileHashes(data / "store_hashes.json")
        found = self._format()
        if found != FORMAT_VERSION:
            raise SemchangeError(
                f"{data} is in format {found}, and this semchange reads format {FORMAT_VERSION}. "
                "Upgrade semchange, or delete that folder to build it again."
            )

    def _format(self) -> object:
        marker = self.data / "format.json"
        foreign = [path.name for path in self.data.glob("[!.]*")]
        with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
            return json.loads(marker.read_bytes())["format"]
        if foreign and not marker.exists() and not {"store", "locks"} <= set(foreign):
            raise SettingsError(
                f"{self.data} holds files that semchange did not make, such as {foreign[0]}. That folder is "
                "for derived files, and may be deleted at any time. Give yours another name."
            )
        replace_file(marker, json.dumps({"format": FORMAT_VERSION}))
        if foreign:
            _log.warning("%s was damaged, and has been written again.", marker)
        return FORMAT_VERSION

    def folder(self, step: Step) -> Path:
        return self.data / "store" / step.stage.replace("/", ".") / (step.bin or UNPARTITIONED)

    def steps(self) -> list[Step]:
        return [
            Step(path.parent.name.replace(".", "/"), None if path.name == UNPARTITIONED else path.name)
            for path in sorted(self.data.glob("store/*/*/"))
        ]

    def record(self, step: Step) -> Record | None:
        return _load(self.folder(step) / "record.json", Record)

    def previous(self, step: Step) -> Record | None:
        return _load(self.folder(step) / "previous.json", Record)

    def has_lost_its_record(self, step: Step) -> bool:
        return (self.folder(step) / "record.json").exists() and not self.record(step)

    def records(self) -> dict[Step, Record]:
        return {step: record for step in self.steps() if (record := self.record(step))}

    def whole_records(self, stage: str) -> list[Record]:
        """Of all its bins, even if they are stale."""
        records = (self.record(step) for step in self.steps() if step.stage == stage)
        return [record for record in records if record and self.is_whole(record)]

    def files(self, record: Record, table: str) -> list[Path]:
        folder = self.folder(record.step)
        return [shard.path(folder, table) for shard in record.shards if table in shard.files]

    def is_whole(self, record: Record) -> bool:
        """Whether each file holds what was written."""
        folder = self.folder(record.step)
        return all(
            self.hashes.of(shard.path(folder, table)) == file.hash
            for shard in record.shards
            for table, file in shard.files.items()
        )

    def publish(self, record: Record) -> None:
        self._start_grace(record.step)
        replace_file(self.folder(record.step) / "record.json", record.model_dump_json())
        self.forget_attempt(record.step)

    def retire_all_but(self, wanted: Collection[Step]) -> list[Step]:
        """Withdraw the results of deleted studies and former bins."""
        retired = [step for step in self.steps() if step not in wanted and self.record(step)]
        for step in retired:
            self._start_grace(step)
            remove(self.folder(step) / "record.json")
        return retired

    def attempt(self, step: Step) -> Attempt | None:
        return _load(self.folder(step) / "attempt.json", Attempt)

    def note_attempt(self, step: Step, attempt: Attempt) -> None:
        replace_file(self.folder(step) / "attempt.json", attempt.model_dump_json())

    def forget_attempt(self, step: Step) -> None:
        remove(self.folder(step) / "attempt.json")

    def lock(self, name: Step | str) -> FileLock:
        """The operating system frees it when its process dies, so it cannot leak."""
        return FileLock(self.data / "locks" / f"{str(name).replace('/', '.')}.lock")

    def is_locked(self, name: Step | str) -> bool:
        with suppress(Timeout), self.lock(name).acquire(blocking=False):
            return False
        return True

    @contextmanager
    def scratch(self, step: Step) -> Iterator[Path]:
        """Working space for the holder of the step's lock, cleared of whatever a killed run left."""
        folder = self.folder(step) / "scratch"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True, exist_ok=True)  # Windows keeps a file that is still mapped
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def prune(self, wanted: Collection[Step], grace: float = GRACE_SECONDS) -> None:
        """Keep each step's published shards and, for the grace period, those published just before."""
        for step in self.steps():
            folder = self.folder(step)
            with suppress(Timeout), self.lock(step).acquire(blocking=False):
                self._forget_finished_attempt(step)
                if step in wanted and (self.attempt(step) or self.has_lost_its_record(step)):
                    continue  # the next try resumes from these shards
                previous = folder / "previous.json"
                if previous.exists() and time.time() - previous.stat().st_mtime >= grace:
                    remove(previous)
                loaded = {"record.json": self.record(step), "previous.json": self.previous(step)}
                records = {name: record for name, record in loaded.items() if record}
                used = {shard.name for record in records.values() for shard in record.shards}
                for path in folder.glob("*"):
                    if path.name not in used and path.name not in records:
                        shutil.rmtree(path, ignore_errors=True) if path.is_dir() else remove(path)
                if not records:
                    with suppress(OSError):
                        folder.rmdir()

    def _forget_finished_attempt(self, step: Step) -> None:
        """A kill just after publishing leaves one, which would keep old files for ever."""
        record = (attempt := self.attempt(step)) and self.record(step)
        if (
            attempt
            and record
            and attempt.fingerprint == record.fingerprint.digest()
            and self.is_whole(record)
        ):
            self.forget_attempt(step)

    def _start_grace(self, step: Step) -> None:
        if record := self.record(step):
            replace_file(self.folder(step) / "previous.json", record.model_dump_json())
