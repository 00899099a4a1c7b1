"""The measures of change. A new one is a file here with a `Measure` of its name, and a line below."""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from semchange_assets.analyses.constructions.method.measures.base import Measure

MEASURES = (
    "shift",
    "diversity",
    "frequency",
    "productivity",
    "word_class",
    "optimal_k",
    "sentiment",
)


@cache
def measure_named(name: str) -> "type[Measure[Any]]":
    """For a user's own, it has only wording."""
    from semchange_assets.analyses.constructions.method.measures.base import Measure, Words

    if name in MEASURES:
        return getattr(import_module(f"{__name__}.{name}"), name.title().replace("_", ""))
    return type(name, (Measure,), {"words": Words(name, name)})
