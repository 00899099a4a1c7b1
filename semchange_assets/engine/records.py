"""What the store remembers about each step."""

from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel

from semchange_assets.project.hashing import hash_value


class Step(NamedTuple):
    """A stage's work for one bin, or for the whole corpus."""

    stage: str
    bin: str | None = None

    def __str__(self) -> str:
        return f"{self.stage} {self.bin}" if self.bin else self.stage


class Fingerprint(BaseModel):
    """All that decides a step's result. It is kept in parts so that `plan` can say which one changed."""

    code: str
    settings: dict[str, Any]
    inputs: dict[str, str]
    schemas: str = ""

    def digest(self) -> str:
        return hash_value(self.code, self.settings, self.inputs, self.schemas)


class StoredFile(BaseModel):
    rows: int
    hash: str
    suffix: str = ".parquet"


class Shard(BaseModel):
    """An immutable folder, named by its inputs' fingerprint, with a Parquet file for each table."""

    name: str
    files: dict[str, StoredFile]

    def path(self, step_folder: Path, table: str) -> Path:
        return step_folder.joinpath(self.name, table + self.files[table].suffix)


class Record(BaseModel):
    """A published step. Replacing its file is what publishes."""

    stage: str
    bin: str | None
    fingerprint: Fingerprint
    shards: list[Shard]
    tables: dict[str, str] = {}  # those that it publishes, and what a row of each is
    module: str | None = None  # the user's, if that made it
    bin_hashes: dict[str, str] | None = None  # lets a bin depend on its own rows of an unpartitioned table
    notes: list[str] = []
    cautions: dict[str, str] = {}  # the warning checks that failed, with their messages
    published_at: float
    seconds: float
    peak_megabytes: int

    @property
    def step(self) -> Step:
        return Step(self.stage, self.bin)

    def rows(self, table: str) -> int:
        return sum(shard.files[table].rows for shard in self.shards if table in shard.files)

    def content_hash(self, table: str, bin: str | None = None) -> str:
        """With what is kept beside the table, which its readers can read too."""
        if bin and self.bin_hashes is not None:
            return self.bin_hashes.get(bin, hash_value())
        files = (each for shard in self.shards for each in shard.files.items())
        return hash_value(*(file.hash for name, file in files if name == table or name not in self.tables))


class Attempt(BaseModel):
    """A step that has started and not published: it is running, or it failed."""

    fingerprint: str
    message: str | None = None  # why it failed; a killed step has left no word
    tries: int = 1
