"""Is the construction's own word used in another sense, as *going* is in *going to rain*?"""

from collections.abc import Sequence

from semchange_assets.analyses.constructions.method.measures.base import Examples, Row, Words
from semchange_assets.analyses.constructions.method.measures.shift import Shift


class Meaning(Shift):
    """The shift of that word's vectors in context, in place of the collocates' vectors."""

    is_of_uses = True
    words = Words(
        "Meaning",
        "energy distance, cut before bin",
        "the uses lie apart by an energy distance of",
        method="Meaning is the energy distance between earlier and later contextual vectors of the "
        "construction's own content word, on a sample that is spread over authors.",
    )

    @classmethod
    def plainly(cls, test: Row, drivers: Sequence[Row]) -> str:
        said = f"its own word is used differently from {int(test['change_bin'][:4])} on"
        if test["movement"] and (usual := test["usual_movement"]):
            return f"{said} ({test['movement'] / usual:.1f} times the usual shift)"
        return said

    @classmethod
    def details(cls, drivers: Sequence[Row]) -> str:
        return ""

    @classmethod
    def evidence(cls, test: Row, found: Examples) -> tuple[list[str] | None, list[str]]:
        return None, [bin for bin in found.bins if bin >= test["change_bin"]]
