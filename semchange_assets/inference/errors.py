"""The error raised for data that cannot support a regression."""

from semchange_assets.project.errors import SemchangeError


class CannotFit(SemchangeError):
    """The data cannot support a regression on time; `reason` says why in plain language."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason
