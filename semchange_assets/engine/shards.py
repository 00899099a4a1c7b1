"""Dividing work into shards, and writing one."""

import hashlib
import shutil
import uuid
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TypeVar

import polars as pl
import pyarrow.parquet as pq

from semchange_assets.engine.records import Shard, StoredFile
from semchange_assets.engine.table import Table
from semchange_assets.project.durable import move_into_place
from semchange_assets.project.hashing import hash_file

Item = TypeVar("Item")
Batch = tuple[type[Table], pl.DataFrame]

MANIFEST = "shard.json"


def divide(
    items: Sequence[Item], key: Callable[[Item], str], size: Callable[[Item], int], limit: int
) -> list[list[Item]]:
    """Groups of at most `limit` in size, or of one item.

    A group that is too large is halved by the next bit of its keys' hashes, so a new item disturbs only
    the group that it falls into.
    """

    def halve(group: list[tuple[int, Item]], bit: int) -> list[list[Item]]:
        if len({code for code, _ in group}) <= 1 or sum(size(item) for _, item in group) <= limit:
            return [[item for _, item in group]] if group else []
        halves = ([pair for pair in group if pair[0] >> bit & 1 == side] for side in (0, 1))
        return [part for half in halves for part in halve(half, bit + 1)]

    ordered = sorted(items, key=key)
    return halve([(int.from_bytes(hashlib.sha256(key(item).encode()).digest()), item) for item in ordered], 0)


def parquet_path(folder: Path, table: str) -> Path:
    return folder / f"{table}.parquet"


def find_shard(folder: Path) -> Shard | None:
    """The finished shard in this folder, if all its files are there and undamaged."""
    with suppress(FileNotFoundError, ValueError):
        shard = Shard.model_validate_json((folder / MANIFEST).read_bytes())
        if all(hash_file(parquet_path(folder, table)) == file.hash for table, file in shard.files.items()):
            return shard
    return None


def write_shard(folder: Path, batches: Iterable[Batch]) -> Shard:
    """Check and write each batch in turn. The folder appears only when all have passed."""
    staging = folder.with_name(f"unfinished-{uuid.uuid4().hex}")
    staging.mkdir(parents=True)
    try:
        files = {
            table: StoredFile(rows=rows, hash=hash_file(parquet_path(staging, table)))
            for table, rows in _write_batches(staging, batches).items()
        }
        shard = Shard(name=folder.name, files=files)
        (staging / MANIFEST).write_text(shard.model_dump_json(), encoding="utf-8")
        if finished := find_shard(folder):  # by a worker that outlived its run
            return finished
        shutil.rmtree(folder, ignore_errors=True)
        move_into_place(staging, folder)
        return shard
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _write_batches(folder: Path, batches: Iterable[Batch]) -> dict[str, int]:
    writers: dict[str, pq.ParquetWriter] = {}
    rows: dict[str, int] = {}
    with ExitStack() as stack:
        for table, frame in batches:
            if frame.is_empty() and table.columns():  # otherwise only its file knows its columns
                continue
            name = table.table_name()
            # One chunk, so that the bytes and their hash do not depend on how the frame was assembled.
            arrow = table.checked(frame).rechunk().to_arrow()
            if name not in writers:
                writer = pq.ParquetWriter(parquet_path(folder, name), arrow.schema, compression="zstd")
                writers[name] = stack.enter_context(writer)
            writers[name].write_table(arrow)
            rows[name] = rows.get(name, 0) + len(frame)
    return rows
