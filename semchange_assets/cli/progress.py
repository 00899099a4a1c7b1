"""Showing a run as it goes."""

import time

from rich.progress import (
    BarColumn,
    Progress,
    SpinnerColumn,
    TaskProgressColumn,
    TextColumn,
    TimeElapsedColumn,
)

from semchange_assets.defs.resources import Observer
from semchange_assets.engine.graph import Graph
from semchange_assets.engine.lineage import describe_failure
from semchange_assets.engine.records import Record, Step
from semchange_assets.foundation.tables.corpus import Documents
from semchange_assets.report.terminal import console, plain

QUIET_SECONDS = 30  # between lines about one step, where there is no terminal for a bar


class RunDisplay(Observer):
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.built: list[Record] = []
        self.noted: set[Step] = set()
        self.failures: dict[Step, Exception] = {}
        self.bar = Progress(
            SpinnerColumn(),
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TimeElapsedColumn(),
            console=console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        self._task = self.bar.add_task("starting", total=None)
        self._spoke_at = time.monotonic()

    def progress(self, step: Step, share: float) -> None:
        self.bar.update(self._task, description=str(step), completed=share, total=1)
        if not self.bar.console.is_terminal and share and time.monotonic() - self._spoke_at > QUIET_SECONDS:
            self._say(f"{step}: {share:.0%}")

    def finished(self, record: Record, built: bool) -> None:
        if built:
            self.built.append(record)
            rows = record.rows(self.graph.stages[record.stage].makes[0].table_name())
            self._say(f"built  {record.step!s:<48} {rows:>11,} rows {record.seconds:>6.1f} s")
            if record.stage == Documents.table_name():  # a misreading should show before hours are spent
                self.noted.add(record.step)
                for note in record.notes:
                    self._say(f"       {plain(note)}")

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
