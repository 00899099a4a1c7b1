"""The errors that users see. Each message names the cause and the next step."""


class SemchangeError(Exception):
    """A run cannot go on. Shown without a traceback; exit status 1."""

    exit_status = 1


class SettingsError(SemchangeError):
    """The settings or the arguments are wrong; exit status 2."""

    exit_status = 2
