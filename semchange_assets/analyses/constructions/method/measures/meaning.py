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
        """The style of a period moves every word's vectors, so it is never stated without the yardstick."""
        said = f"'{test['word']}' stands in other contexts from {int(test['change_bin'][:4])} on"
        if test["movement"] and (usual := test["usual_movement"]):
            return f"{said} ({test['movement'] / usual:.1f} times the shift in an ordinary frame)"
        return f"{said} (which may be only the style of the time)"

    @classmethod
    def briefly(cls, test: Row, drivers: Sequence[Row]) -> str:
        return cls.plainly(test, drivers)

    @classmethod
    def details(cls, drivers: Sequence[Row]) -> str:
        return ""

    @classmethod
    def evidence(cls, test: Row, found: Examples) -> tuple[list[str] | None, list[str]]:
        return None, [bin for bin in found.bins if bin >= test["change_bin"]]
