"""The categories that researchers type into a column."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from difflib import get_close_matches

_EMPTY = re.compile(
    r"NA|N/A|n/a|<NA>|NaN|NaT|\\N|#(?:N/A|NV|[A-Z/0]+[!?])"
)  # "none" and "null" are variants in linguistics
_UNDECIDED = re.compile(r"\?+|/+|\.+")  # not - or 0, which stand for a zero variant or a feature's absence
_WIDE = re.compile("[\uff00-\uffef]+")
LIKENESS, SLIPS, SHORTEST = 0.85, 0.1, 5
HABIT = 0.2  # of the commoner spelling's count, from which another is too frequent for a slip


def read_code(cell: str) -> str:
    return "" if _EMPTY.fullmatch(cell := " ".join(cell.split())) else cell


def spelt_alike(values: Iterable[str]) -> dict[str, str]:
    """For each value the commonest that differs from it only in letter case, width or a closing stop.

    A mark such as ? gives nothing, unless the column codes punctuation.
    """
    counts, usual = Counter(values), dict[str, str]()
    for value in sorted(counts, key=lambda value: (-counts[value], value)):
        usual.setdefault(_bare(value), value)
    has_words = sum(bool(re.search(r"[\w+-]", value)) for value in usual) >= 2
    return {
        value: "" if has_words and _UNDECIDED.fullmatch(value) else usual[_bare(value)] for value in counts
    }


def second_spellings(counts: Counter[str], usual: Mapping[str, str]) -> list[str]:
    """Those that `spelt_alike` gives up, and that are frequent enough to be meant, as Sie beside sie."""
    return sorted(
        value
        for value, count in counts.items()
        if usual[value] not in (value, "") and count > 1 and count >= HABIT * counts[usual[value]]
    )


def _bare(value: str) -> str:
    """Not by casefold or NFKC, which take ß for ss and ſ for s."""
    narrow = _WIDE.sub(lambda wide: unicodedata.normalize("NFKC", wide[0]), value)
    return narrow.lower().rstrip(".,;") or value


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
