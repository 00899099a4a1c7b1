"""Where shards are computed."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import Protocol, TypeVar

from semchange_assets.engine.memory_limit import usable_memory
from semchange_assets.project.errors import SemchangeError
from semchange_assets.project.folder import ProjectFolder

PROCESS_BYTES = 3 << 29  # what the hungriest shards need, and the run itself

Result = TypeVar("Result")


class Workers(Protocol):
    count: int  # of this machine's cores, for work that is not shared out
    is_remote: bool

    def map(self, tasks: Sequence[Callable[[], Result]]) -> Iterator[Result]:
        """The tasks' results, as they finish."""

    def release(self) -> None:
        """Free what the workers hold. The next `map` takes it again."""


@contextmanager
def open_workers(project: ProjectFolder) -> Iterator[Workers]:
    workers: Workers = LocalWorkers(project.workers, project.settings.workers)
    if project.settings.cluster.scheduler:
        from semchange_assets.engine.cluster import ClusterWorkers

        workers = ClusterWorkers(project)
    try:
        yield workers
    finally:
        workers.release()


class LocalWorkers:
    """Processes on this machine. They last from step to step, since starting one takes seconds."""

    is_remote = False

    def __init__(self, count: int, processes: int | None = None) -> None:
        """Unless told how many, no more processes start than memory holds."""
        self.count = count
        self._processes = processes or max(1, min(count, usable_memory() // PROCESS_BYTES - 1))
        self._pool: ProcessPoolExecutor | None = None

    def map(self, tasks: Sequence[Callable[[], Result]]) -> Iterator[Result]:
        if not self._pool and (self._processes == 1 or len(tasks) <= 1):
            yield from (task() for task in tasks)
            return
        pool = self._pool or self._start()
        try:
            yield from (future.result() for future in as_completed([pool.submit(task) for task in tasks]))
        except BaseException as error:
            self.release()
            if isinstance(error, BrokenExecutor):
                raise SemchangeError(
                    "A worker process died, most likely for lack of memory. Set a lower `workers` in "
                    "semchange.toml and run again; finished work is kept."
                ) from error
            raise

    def release(self) -> None:
        if self._pool:
            self._lifeline.close()
            self._pool.shutdown(cancel_futures=True)
            self._pool = None

    def _start(self) -> ProcessPoolExecutor:
        context = multiprocessing.get_context("spawn")
        watched, self._lifeline = context.Pipe(duplex=False)
        self._pool = ProcessPoolExecutor(self._processes, context, _prepare_worker, (watched,))
        return self._pool


def _prepare_worker(lifeline: Connection) -> None:
    os.environ.update(dict.fromkeys(["POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1"))
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the run's to handle

    def die_with_the_run() -> None:
        with suppress(OSError):  # which is how Windows says so
            lifeline.poll(None)  # returns when the other end is closed, even by a kill
        os._exit(0)

    threading.Thread(target=die_with_the_run, daemon=True).start()


@contextmanager
def compiling_ahead(tasks: Sequence[Callable[[], object]]) -> Iterator[None]:
    """On whatever core is idle meanwhile. A step that gets there first compiles for itself."""
    context = multiprocessing.get_context("spawn")
    watched, lifeline = context.Pipe(duplex=False)
    if tasks:
        context.Process(target=_compile, args=(tasks, watched), daemon=True).start()
    with lifeline:
        yield


def _compile(tasks: Sequence[Callable[[], object]], lifeline: Connection) -> None:
    _prepare_worker(lifeline)
    with suppress(Exception):  # the step itself will report it
        if hasattr(os, "nice"):
            os.nice(5)
        for task in tasks:
            task()
