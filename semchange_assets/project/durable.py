"""Writing files so that a kill or a power cut leaves the old one or the new one, on any platform."""

import os
import re
import stat
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

# Windows will not replace a file while another process reads it, which is mostly for a moment.
WAITS = (0.01, 0.05, 0.2, 0.5)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Where to write so that a reader sees the old file or the new one, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    staging = path.with_name(f".{uuid.uuid4().hex}.{path.name}")
    try:
        yield staging
        move_into_place(staging, path)
    finally:
        staging.unlink(missing_ok=True)


def replace_file(path: Path, text: str) -> None:
    with replacing(path) as staging:
        staging.write_text(text, encoding="utf-8")


def remove_unfinished(folder: Path, name: str | None = None) -> None:
    """What `replacing` left when it was killed: of that file, or of any."""
    for path in folder.glob(".*"):
        if (left := re.fullmatch(r"\.[0-9a-f]{32}\.(.+)", path.name)) and name in (None, left[1]):
            remove(path)


def move_into_place(staging: Path, path: Path) -> None:
    """A file, or a folder of files. The content reaches the disk before the name does."""
    for each in [*staging.iterdir(), staging] if staging.is_dir() else [staging]:
        _flush(each)
    for wait in WAITS:
        with suppress(PermissionError):
            staging.replace(path)
            break
        time.sleep(wait)
    else:
        staging.replace(path)
    _flush(path.parent)


def set_writable(path: Path, writable: bool) -> None:
    with suppress(FileNotFoundError):
        mode = path.stat().st_mode & ~(stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH)
        path.chmod(mode | stat.S_IWUSR * writable)


def remove(path: Path) -> None:
    """Windows deletes no read-only file. An open one is left for the next time."""
    with suppress(PermissionError):
        set_writable(path, True)
        path.unlink(missing_ok=True)


def _flush(path: Path) -> None:
    is_folder = path.is_dir()
    try:
        descriptor = os.open(path, os.O_RDONLY if is_folder else os.O_RDWR)
        try:
            os.fsync(descriptor)
            if sys.platform == "darwin":  # whose fsync stops at the drive's cache
                import fcntl

                with suppress(OSError):  # a network drive has no such call
                    fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
        finally:
            os.close(descriptor)
    except OSError:
        if not is_folder:  # Windows and some network drives cannot flush a folder
            raise
