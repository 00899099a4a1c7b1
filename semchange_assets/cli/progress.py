"""Showing a run as it goes."""

import time
from collections.abc import Collection

from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    SpinnerColumn,
    TextColumn,
    TimeElapsedColumn,
)

from semchange_assets.defs.resources import Observer
from semchange_assets.engine.pipeline import describe_failure
from semchange_assets.engine.records import Record, Step
from semchange_assets.foundation.tables.corpus import Documents
from semchange_assets.report.terminal import console, plain

QUIET_SECONDS = 30  # between lines, where there is no terminal for a bar


class RunDisplay(Observer):
    def __init__(self, pending: Collection[Step]) -> None:
        self.pending, self.total = set(pending), len(pending)
        self.built: list[Record] = []
        self.noted: set[Step] = set()
        self.failures: dict[Step, Exception] = {}
        self.bar = Progress(
            SpinnerColumn(),
            BarColumn(bar_width=24),
            MofNCompleteColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.description}", markup=False),
            console=console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        self._task = self.bar.add_task("starting", total=self.total)
        self._spoke_at = time.monotonic()

    def progress(self, step: Step, share: float) -> None:
        done = self.total - len(self.pending)
        self.bar.update(self._task, description=str(step), completed=done + share * (step in self.pending))
        if not self.bar.console.is_terminal and time.monotonic() - self._spoke_at > QUIET_SECONDS:
            self._say(f"{done} of {self.total} steps are done; now {step}")

    def finished(self, record: Record, built: bool) -> None:
        self.pending.discard(record.step)
        if built:
            self.built.append(record)
            if record.stage == Documents.table_name():  # a misreading should show before hours are spent
                self.noted.add(record.step)
                for note in record.notes:
                    self._say(plain(note))

    def failed(self, step: Step, error: Exception) -> None:
        self.failures[step] = error
        self._say(f"FAILED {step}")

    def failure_messages(self) -> list[str]:
        """One for each cause, which may have struck every bin."""
        first = {describe_failure(error): step for step, error in reversed(self.failures.items())}
        return [f"{step}: {message}" for message, step in reversed(first.items())]

    def _say(self, line: str) -> None:
        self._spoke_at = time.monotonic()
        self.bar.console.print(line)
