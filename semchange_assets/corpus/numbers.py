"""A column of numbers, as people and spreadsheets in different countries write them."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

MOST_LEVELS = 12  # a column with no more values holds categories, even if they are digits


class Numbers(NamedTuple):
    values: dict[str, float]  # by cell; none unless most cells are numbers, and of many values
    ambiguous: str | None = None  # a cell such as 1,145, if no other shows what its mark means


def read_numbers(cells: Iterable[str]) -> Numbers:
    """One decimal mark holds for the whole column: the one with which more cells are numbers."""
    counts = Counter(cells)
    readings = [
        {cell: number for cell in counts if (number := _number(cell, *marks)) is not None}
        for marks in (".,", ",.")
    ]
    values, other = sorted(readings, key=len, reverse=True)
    differing = [cell for cell in values if len(values) == len(other) and other.get(cell) != values[cell]]
    if differing and differing[0] in other:
        # Every mark has three digits after it. Beside whole numbers such as 987, it parts the thousands.
        are_thousands = any(abs(number) >= 10 for cell, number in values.items() if cell not in differing)
        values = (max if are_thousands else min)(readings, key=lambda reading: abs(reading[differing[0]]))
    if len(set(values.values())) <= MOST_LEVELS or 2 * sum(counts[cell] for cell in values) <= counts.total():
        return Numbers({})
    return Numbers(values, next(iter(differing), None))


def _number(cell: str, point: str, comma: str) -> float | None:
    cell = " ".join(cell.replace("−", "-").removesuffix("%").split())
    whole = rf"[1-9]\d{{0,2}}(?:[{comma} '’]\d{{3}})+|\d{{0,30}}"
    if not re.fullmatch(rf"[-+]?(?=[{point}]?\d)(?:{whole})(?:[{point}]\d*)?(?:[eE][-+]?\d\d?)?", cell):
        return None
    return float(re.sub(f"[{comma} '’]", "", cell).replace(point, "."))
