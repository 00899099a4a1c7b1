"""The measures of change. A new one is a file here with a `Measure` of its name, and a line below."""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from semchange_assets.analyses.constructions.method.measures.base import Measure

MEASURES = (
    "meaning",
    "frequency",
    "shift",
    "diversity",
    "productivity",
    "word_class",
    "optimal_k",
    "sentiment",
)
OVERALL = "overall"  # the row of `change_tests` that holds the study's one verdict
SCORED = ("meaning", "frequency")  # the parts of its score
CHANGED_FROM = 1.28  # that score's line: the normal distribution's 90th percentile


@cache
def measure_named(name: str) -> "type[Measure[Any]]":
    """For a user's own, it has only wording."""
    from semchange_assets.analyses.constructions.method.measures.base import Measure, Words

    if name in MEASURES:
        return getattr(import_module(f"{__name__}.{name}"), name.title().replace("_", ""))
    return type(name, (Measure,), {"words": Words(name, name)})
