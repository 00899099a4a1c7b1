"""Dividing work into shards, and writing one."""

import hashlib
import shutil
import uuid
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import polars as pl

from semchange_assets.engine.records import Shard, StoredFile
from semchange_assets.engine.table import Table
from semchange_assets.project.durable import move_into_place
from semchange_assets.project.errors import SemchangeError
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


def find_shard(folder: Path) -> Shard | None:
    """The finished shard in this folder, if all its files are there and undamaged."""
    with suppress(FileNotFoundError, ValueError):
        shard = Shard.model_validate_json((folder / MANIFEST).read_bytes())
        if all(hash_file(folder / (table + file.suffix)) == file.hash for table, file in shard.files.items()):
            return shard
    return None


def write_shard(folder: Path, batches: Iterable[Batch]) -> Shard:
    """Check and write each batch in turn. The folder appears only when all have passed."""
    staging = folder.with_name(f"unfinished-{uuid.uuid4().hex}")
    staging.mkdir(parents=True)
    try:
        files = {
            path.stem: StoredFile(rows=rows, hash=hash_file(path), suffix=path.suffix)
            for path, rows in _write_batches(staging, batches).items()
        }
        shard = Shard(name=folder.name, files=files)
        (staging / MANIFEST).write_text(shard.model_dump_json(), encoding="utf-8")
        if finished := find_shard(folder):  # by a worker that outlived its run
            return finished
        shutil.rmtree(folder, ignore_errors=True)
        _fill_in(staging, folder) if folder.exists() else move_into_place(staging, folder)
        return shard
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _fill_in(staging: Path, folder: Path) -> None:
    """Windows neither deletes nor replaces a mapped file. It will do as it is, if it holds the same bytes."""
    for path in sorted(staging.iterdir(), key=lambda path: path.name == MANIFEST):
        if (old := folder / path.name).exists() and hash_file(old) == hash_file(path):
            continue
        try:
            move_into_place(path, old)
        except PermissionError:
            raise SemchangeError(
                f"{old} must be written again, and is open in another program. Stop `semchange explore` and "
                "any notebook on this project, and run again. Finished work is kept."
            ) from None


def _write_batches(folder: Path, batches: Iterable[Batch]) -> dict[Path, int]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    writers: dict[Path, Any] = {}
    rows: Counter[Path] = Counter()
    with ExitStack() as stack:
        for table, frame in batches:
            if frame.is_empty() and table.columns():  # otherwise only its file knows its columns
                continue
            path = folder / (table.table_name() + (".arrow" if table.is_mapped else ".parquet"))
            assert not (table.is_mapped and path in writers)
            # One chunk, so that the bytes and their hash do not depend on how the frame was assembled.
            arrow = table.checked(frame).rechunk().to_arrow()
            if path not in writers:
                writers[path] = stack.enter_context(
                    pa.ipc.new_file(str(path), arrow.schema)
                    if table.is_mapped
                    else pq.ParquetWriter(path, arrow.schema, compression="zstd", **_encodings(table))
                )
            writers[path].write_table(arrow)
            rows[path] += len(frame)
    return rows


def _encodings(table: type[Table]) -> dict[str, Any]:
    """Counters and offsets are smaller as differences, and several times as fast to write."""
    columns = table.columns()
    counters = {each.name: "DELTA_BINARY_PACKED" for each in columns if each.type == pl.Int32}
    return {
        "column_encoding": counters,
        "write_statistics": [each.name for each in columns if each.name in ("doc_id", "bin", "study")],
        "use_dictionary": [each.name for each in columns if each.type == pl.String],
    }


def map_arrays(shard: Path, table: type[Table]) -> dict[str, np.ndarray]:
    """A mapped table's columns, which are read from disk only where they are used."""
    import pyarrow as pa

    with pa.memory_map(f"{shard}/{table.table_name()}.arrow") as file:
        batch = pa.ipc.open_file(file, options=pa.ipc.IpcReadOptions(use_threads=False)).get_batch(0)
    return {
        name: np.frombuffer(column.buffers()[1], str(column.type), len(column))
        for name, column in zip(batch.schema.names, batch.columns, strict=True)
    }


def read_beside(shard: Path, table: type[Table]) -> pl.DataFrame:
    path = shard / f"{table.table_name()}.parquet"
    return pl.read_parquet(path, glob=False, hive_partitioning=False) if path.exists() else table.frame()
