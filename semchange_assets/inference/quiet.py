"""Imports PyMC, ArviZ and nutpie without their notices, none of which a user could act on."""

import importlib
import logging
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

_NOTICES = ("g++ not", "Matplotlib is building the font cache")
_LOGGERS = ("pytensor.configdefaults", "matplotlib.font_manager")


def _is_worth_showing(record: logging.LogRecord) -> bool:
    return not record.getMessage().startswith(_NOTICES)


@contextmanager
def quiet_imports() -> Iterator[None]:
    """Hide the missing C compiler (numba does the compiling) and ArviZ's plans for version 1."""
    for name in _LOGGERS:
        logging.getLogger(name).addFilter(_is_worth_showing)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", r"\s*ArviZ is undergoing", FutureWarning)
            yield
    finally:
        for name in _LOGGERS:
            logging.getLogger(name).removeFilter(_is_worth_showing)


def import_pytensor() -> None:
    """It tries the compilers on PATH, which on a Mac can open the dialog that installs Xcode's tools."""
    path = os.environ.get("PATH", os.defpath)
    os.environ["PATH"] = os.devnull
    try:
        importlib.import_module("pytensor")
    finally:
        os.environ["PATH"] = path
