"""Content hashes of files, remembered so that an unchanged file is not read again."""

import json
import time
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from semchange_assets.project.durable import replace_file
from semchange_assets.project.hashing import hash_file

# A file written this recently could be written again within one tick of a coarse clock, unseen.
SETTLING_SECONDS = 2


class FileHashes:
    def __init__(self, memory: Path) -> None:
        self._memory = memory
        self._learnt = False

    @cached_property
    def _known(self) -> dict[str, list[str]]:
        with suppress(FileNotFoundError, ValueError, TypeError):  # losing it costs only time
            return dict(json.loads(self._memory.read_bytes()))
        return {}

    def of(self, path: Path) -> str:
        try:
            status = path.stat()
            signature = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
            known = self._known.get(str(path))
            if known and known[0] == signature:
                return known[1]
            content = hash_file(path) if path.is_file() else "not a file"
        except OSError as error:  # reading it will fail too, and say why
            return f"unreadable: {error.errno}"
        # On Windows, ctime is the time of creation.
        if min(abs(time.time() - moment) for moment in (status.st_ctime, status.st_mtime)) > SETTLING_SECONDS:
            self._known[str(path)], self._learnt = [signature, content], True
        return content

    def save(self) -> None:
        if self._learnt:
            present = {path: known for path, known in self._known.items() if Path(path).exists()}
            with suppress(OSError):
                replace_file(self._memory, json.dumps(present))
            self._learnt = False
