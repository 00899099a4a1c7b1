"""Where shards are computed."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, as_completed
from dataclasses import dataclass
from typing import TypeVar

from joblib.externals.loky import get_reusable_executor

from semchange_assets.project.errors import SemchangeError

Result = TypeVar("Result")

IDLE_SECONDS = 20  # long enough to serve the next step, short enough to free memory for training
_ONE_THREAD = dict.fromkeys(["POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")


@dataclass(frozen=True)
class LocalWorkers:
    count: int

    def map(self, tasks: Sequence[Callable[[], Result]]) -> Iterator[Result]:
        """The tasks' results, as they finish."""
        if self.count == 1 or len(tasks) <= 1:
            yield from (task() for task in tasks)
            return
        pool = get_reusable_executor(self.count, timeout=IDLE_SECONDS, env=_ONE_THREAD)
        try:
            yield from (future.result() for future in as_completed([pool.submit(task) for task in tasks]))
        except BrokenExecutor as error:
            raise SemchangeError(
                "A worker process died, most likely for lack of memory. Set a lower `workers` in "
                "semchange.toml and run again; finished work is kept."
            ) from error
        except BaseException:
            pool.shutdown(wait=False, kill_workers=True)
            raise
