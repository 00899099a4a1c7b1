"""Paragraphs on one line, with the words that the page broke made whole."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable

from semchange_assets.corpus.debris import without_markup
from semchange_assets.corpus.decoding import mend_encoding
from semchange_assets.corpus.layout import find_paragraphs

# Where this share of line ends falls inside a word with no hyphen, the OCR has dropped the hyphens.
LOST_HYPHEN_SHARE = 0.03
COUNTED_AT_ONCE = 1 << 21  # characters, since a list of words is ten times the size of its text

IsWord = Callable[[str], bool]

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u00ad\u200b\u2060\ufeff\u2223\ud800-\udfff]")
_SOFT_BREAK = re.compile(r"[\u00ad¬\u2223][ \t]*\n\s*")
_HYPHEN_BREAK = re.compile(r"[-‐⸗][ \t]*\n[ \t]*([^\W\d_]+)")
_BARE_BREAK = re.compile(r"\n([a-z]+)")
_LAST_WORD = re.compile(r"[^\W\d_]+$")
_SPACED_BREAK = re.compile(r"- (?<=[a-z]- )(?!(?:and|or|nor|to)\b)([a-z]+)")


def no_dictionary(word: str) -> bool:
    return False


def tidy(text: str) -> str:
    """The text on one line, with single spaces and nothing invisible."""
    text = mend_encoding(text)
    if not text.isprintable() or "\u2223" in text or "  " in text:
        text = " ".join(_INVISIBLE.sub("", text).split())
    return unicodedata.normalize("NFC", text.strip())


def split_paragraphs(text: str, is_word: IsWord = no_dictionary) -> list[str]:
    return finish_paragraphs(find_paragraphs(without_markup(text)), is_word)


def finish_paragraphs(paragraphs: Iterable[str], is_word: IsWord = no_dictionary) -> list[str]:
    """Paragraphs that still have their printed line ends, each mended and on one line."""
    text = mend_broken_words("\u2029".join(paragraphs), is_word)
    return [tidied for paragraph in text.split("\u2029") if (tidied := tidy(paragraph.replace("\n", " ")))]


def mend_broken_words(text: str, is_word: IsWord = no_dictionary) -> str:
    """Rejoin words that a line end has split: `consti-tution` solid, `well-known` with its hyphen."""
    text = _SPACED_BREAK.sub(lambda gap: f"-\n{gap[1]}" if _was_unwrapped(gap, is_word) else gap[0], text)
    if "\n" not in text:
        return text
    text = _SOFT_BREAK.sub("", unicodedata.normalize("NFC", text))
    if _has_lost_hyphens(text, is_word):
        text = _BARE_BREAK.sub(lambda line: line[1] if _is_split(line, is_word) else line[0], text)
    if not _HYPHEN_BREAK.search(text):
        return text
    counts: Counter[str] = Counter()
    for start in range(0, len(text), COUNTED_AT_ONCE):
        counts.update(re.findall(r"\w+(?:-\w+)*", text[start : start + COUNTED_AT_ONCE].lower()))

    def join(broken: re.Match[str]) -> str:
        head, tail = _word_before(broken), broken[1]
        if not head:  # a dash, not a hyphen
            return broken[0]
        halves = head.lower(), tail.lower()
        solid, hyphenated = counts["".join(halves)], counts["-".join(halves)]
        if solid or hyphenated:  # the rest of the text knows best
            return f"-{tail}" if hyphenated > solid else tail
        are_words = all(len(half) > 2 and (is_word(half) or counts[half] > 1) for half in halves)
        is_name = head[-1].islower() and tail[0].isupper()
        return f"-{tail}" if is_name or (are_words and not is_word("".join(halves))) else tail

    return _HYPHEN_BREAK.sub(join, text)


def _word_before(match: re.Match[str]) -> str:
    word = _LAST_WORD.search(match.string[max(0, match.start() - 30) : match.start()].replace("\n", " "))
    return word[0] if word else ""


def _is_split(line: re.Match[str], is_word: IsWord) -> bool:
    head, tail = _word_before(line).lower(), line[1]
    return bool(head) and is_word(head + tail) and not (is_word(head) and is_word(tail))


def _was_unwrapped(gap: re.Match[str], is_word: IsWord) -> bool:
    """`fright- ened`. Two short words, as in `he- at`, are more likely parted by a dash."""
    whole = _word_before(gap).lower() + gap[1]
    return _is_split(gap, is_word) or (len(whole) > 6 and is_word(whole))


def _has_lost_hyphens(text: str, is_word: IsWord) -> bool:
    sample = list(_BARE_BREAK.finditer(text, 0, 50_000))
    splits = sum(_is_split(line, is_word) for line in sample)
    return splits >= max(3, LOST_HYPHEN_SHARE * len(sample))
