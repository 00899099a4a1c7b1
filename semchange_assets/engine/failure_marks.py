"""The steps that the history of runs shows as failed.

Once a mistake is undone they are fresh and need no work, but only another run takes the red off them.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from semchange_assets.engine.plan import Plan
from semchange_assets.engine.records import Step
from semchange_assets.engine.store import Store
from semchange_assets.project.durable import remove


def _mark(store: Store, step: Step) -> Path:
    return store.data / "dagster" / "failed" / str(step).replace("/", ".")


def mark_failed(store: Store, steps: Iterable[Step]) -> None:
    for step in steps:
        with suppress(OSError):  # the disk may be full
            _mark(store, step).parent.mkdir(parents=True, exist_ok=True)
            _mark(store, step).touch()


def unmark(store: Store, step: Step) -> None:
    remove(_mark(store, step))


def mended(store: Store, verdicts: Plan) -> list[Step]:
    return [step for step, it in verdicts.items() if it.state == "fresh" and _mark(store, step).exists()]


def with_mended(store: Store, verdicts: Plan) -> Plan:
    """As if they were stale, so that a run takes them in."""
    return verdicts | {step: replace(verdicts[step], state="stale") for step in mended(store, verdicts)}
