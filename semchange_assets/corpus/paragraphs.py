"""Plain text to paragraphs."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable

LONGEST_WRAPPED_LINE = 250

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\u00ad\u200b\u2060\ufeff\u2223\ud800-\udfff]")
_SOFT_BREAK = re.compile(r"[\u00ad¬\u2223][ \t]*\n\s*")
_HAS_BROKEN_WORD = re.compile(r"[-‐⸗][ \t]*\n")
_BROKEN_WORD = re.compile(r"\b([^\W\d_]+)[-‐⸗][ \t]*\n[ \t]*([^\W\d_]+)")


def tidy(text: str) -> str:
    """The text on one line, with single spaces and nothing invisible."""
    return unicodedata.normalize("NFC", " ".join(_INVISIBLE.sub("", text).split()))


def split_paragraphs(text: str) -> list[str]:
    text = mend_broken_words("\n".join(text.splitlines()))
    paragraphs: list[str] = []
    for block in re.split(r"\n\s*\n", text):
        lines = block.split("\n")
        paragraphs += [block] if max(map(len, lines)) <= LONGEST_WRAPPED_LINE else _unwrapped(lines)
    return [tidied for paragraph in paragraphs if (tidied := tidy(paragraph))]


def _unwrapped(lines: list[str]) -> list[str]:
    """Each line is a paragraph, unless it plainly carries on the one before."""
    paragraphs: list[list[str]] = []
    for line in lines:
        if paragraphs and line.lstrip()[:1].islower():
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    return [" ".join(paragraph) for paragraph in paragraphs]


def mend_broken_words(text: str) -> str:
    """Rejoin words that a line end has split."""
    text = _SOFT_BREAK.sub("", text)
    if not _HAS_BROKEN_WORD.search(text):
        return text
    join = word_joiner(_BROKEN_WORD.sub(" ", text))
    return _BROKEN_WORD.sub(lambda broken: join(broken[1], broken[2]), text)


def word_joiner(text: str) -> Callable[[str, str], str]:
    """Joins two halves as the rest of the text would: `consti-tution` solid, `well-known` hyphenated."""
    counts = Counter(re.findall(r"\w+(?:-\w+)*", text.lower()))

    def join(head: str, tail: str) -> str:
        solid, hyphenated = counts[(head + tail).lower()], counts[f"{head}-{tail}".lower()]
        halves_are_words = all(len(half) > 3 and counts[half.lower()] for half in (head, tail))
        new_name = head[-1].islower() and tail[0].isupper()
        keep = hyphenated > solid or (not solid and (halves_are_words or new_name))
        return f"{head}-{tail}" if keep else head + tail

    return join
