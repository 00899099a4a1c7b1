"""The categories that researchers type into a column."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from difflib import get_close_matches

_EMPTY = re.compile(r"NA|N/A|n/a|#(?:N/A|NV|[A-Z/0]+[!?])")  # "none" and "null" are variants in linguistics
LIKENESS, SLIPS, SHORTEST = 0.85, 0.1, 5


def read_code(cell: str) -> str:
    return "" if _EMPTY.fullmatch(cell := " ".join(cell.split())) else cell


def spelt_alike(values: Iterable[str]) -> dict[str, str]:
    """For each value the commonest that differs from it only in letter case, width or a closing stop."""
    counts, usual = Counter(values), dict[str, str]()
    for value in sorted(counts, key=lambda value: (-counts[value], value)):
        usual.setdefault(_bare(value), value)
    return {value: usual[_bare(value)] for value in counts}


def _bare(value: str) -> str:
    return unicodedata.normalize("NFKC", value).casefold().rstrip(".,;") or value


def slips(column: str, values: Iterable[str], allowed: Collection[str] = ()) -> Iterator[str]:
    """Values that are not allowed; with no such list, those that are nearly a much commoner one."""
    counts = Counter(values)
    for value, count in sorted(counts.items()):
        commoner = [
            each
            for each in counts
            if len(value) >= SHORTEST and count <= max(1, SLIPS * counts[each]) and count < counts[each]
        ]
        meant = (
            get_close_matches(value, allowed, 1)
            if allowed
            else get_close_matches(value, commoner, 1, LIKENESS)
        )
        if value not in allowed and (allowed or meant):
            fault = f", which is not among {', '.join(allowed)}" if allowed else ""
            guess = f" Did you mean “{meant[0]}”?" if meant else ""
            yield f"In {column}, {count:,} hit(s) have “{value}”{fault}.{guess}"
