"""Measuring a step's memory."""

import threading
from contextlib import suppress
from typing import Self

import psutil


class PeakMemory:
    """The most resident memory that this process and its workers held together, sampled."""

    def __init__(self) -> None:
        self.megabytes = 0
        self._finished = threading.Event()
        self._watcher = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> Self:
        self._watcher.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._finished.set()
        self._watcher.join()

    def _watch(self) -> None:
        process = psutil.Process()
        while True:
            with suppress(psutil.Error):
                held = sum(each.memory_info().rss for each in [process, *process.children(recursive=True)])
                self.megabytes = max(self.megabytes, held >> 20)
            if self._finished.wait(0.25):
                return
