"""The workers of a dask scheduler, which share the project's folder."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

from distributed import Client, KilledWorker
from distributed.client import FutureCancelledError
from distributed.comm import CommClosedError

from semchange_assets.project.errors import SemchangeError
from semchange_assets.project.folder import ProjectFolder

Result = TypeVar("Result")

CONNECT_SECONDS, LOOK_SECONDS = 15, 0.05
_ONE_AT_A_TIME = threading.Lock()  # a tagger's caches are not made for threads


class ClusterWorkers:
    is_remote = True

    def __init__(self, project: ProjectFolder) -> None:
        self.count, self._settings, self._data = project.workers, project.settings.cluster, project.data
        self._client: Any = None

    def map(self, tasks: Sequence[Callable[[], Result]]) -> Iterator[Result]:
        """dask gives the tasks of a worker that dies to the others."""
        if not tasks:
            return
        client, staffed_at = self._client or self._connect(), time.monotonic()
        pending = {client.submit(partial(_run, task, self._data, _version()), pure=False) for task in tasks}
        try:
            while pending:
                time.sleep(LOOK_SECONDS)
                finished = {future for future in pending if future.done()}
                yield from (future.result() for future in finished)
                pending -= finished
                if finished or client.nthreads():
                    staffed_at = time.monotonic()
                elif time.monotonic() - staffed_at > self._settings.wait:
                    raise self._failure(
                        f"has had no worker for {self._settings.wait} s. Start some, or raise `wait`"
                    )
        except KilledWorker:
            raise self._failure("lost several workers to one shard, most likely for lack of memory") from None
        except (FutureCancelledError, CommClosedError):
            raise self._failure("has stopped, or dropped the work") from None
        finally:
            if pending:
                self.release()  # the scheduler then forgets them

    def release(self) -> None:
        if self._client:
            self._client.close()
            self._client = None

    def _connect(self) -> Any:
        try:
            self._client = Client(self._settings.scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise self._failure(f"cannot be reached ({error}). Start it, or remove `scheduler`") from None
        return self._client

    def _failure(self, what: str) -> SemchangeError:
        return SemchangeError(
            f"The dask scheduler at {self._settings.scheduler} {what}. Finished work is kept."
        )


@cache
def _version() -> str:
    return version("semchange-assets")


def _run(task: Callable[[], Result], data: Path, wanted: str) -> Result:
    if _version() != wanted:
        raise SemchangeError(
            f"A worker has semchange {_version()}, not {wanted}. Install the same everywhere."
        )
    if not (data / "format.json").exists():
        raise SemchangeError(
            f"A worker cannot see {data}. Keep the project at the same path on every machine."
        )
    with _ONE_AT_A_TIME:
        return task()
