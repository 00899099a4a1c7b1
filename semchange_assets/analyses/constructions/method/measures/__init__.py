"""The measures of change. A new one is a file here with a `Measure` of its name, and a line below."""

from importlib import import_module
from typing import Any

from semchange_assets.analyses.constructions.method.measures.base import Measure, Words

NAMES = (
    "shift",
    "diversity",
    "frequency",
    "productivity",
    "word_class",
    "optimal_k",
    "sentiment",
)

MEASURES: dict[str, type[Measure[Any]]] = {
    name: getattr(import_module(f"{__name__}.{name}"), name.title().replace("_", "")) for name in NAMES
}


def measure_named(name: str) -> type[Measure[Any]]:
    """For a user's own, it has only wording."""
    return MEASURES.get(name) or type(name, (Measure,), {"words": Words(name, name)})
