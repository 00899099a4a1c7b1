"""Stopping a search that would hold up others. Compiled loops cannot be interrupted, so matching asks."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from semchange_assets.project.errors import SettingsError

_ADVICE = "Make it narrower, with a rarer word or fewer repeats. `semchange count` and `kwic` have no limit."


@dataclass
class _Allowance:
    seconds: float
    matches: int
    started: float
    found: int = 0


_ALLOWANCE: ContextVar[_Allowance | None] = ContextVar("allowance", default=None)


@contextmanager
def limited(seconds: float, matches: int) -> Iterator[None]:
    """The time is this thread's own, so that a search is not blamed for others."""
    token = _ALLOWANCE.set(_Allowance(seconds, matches, time.thread_time()))
    try:
        yield
    finally:
        _ALLOWANCE.reset(token)


def spend(matches: int) -> None:
    if allowance := _ALLOWANCE.get():
        allowance.found += matches
        if allowance.found > allowance.matches:
            raise SettingsError(f"The search was stopped at {allowance.matches:,} hits. {_ADVICE}")
        if time.thread_time() - allowance.started > allowance.seconds:
            raise SettingsError(f"The search was stopped after {allowance.seconds:g} seconds. {_ADVICE}")
