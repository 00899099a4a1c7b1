"""Finding the paragraphs of plain text, whose blank lines and page breaks often fall inside a sentence."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

LONGEST_WRAPPED_LINE = 250
MOST_WORDS_IN_A_HEAD = 10
DOUBLE_SPACED_SHARE = 0.4  # of blocks that are one line, and that the next carries on

_BLANK_LINE = re.compile(r"\n\s*\n")
_PAGE_NUMBER = re.compile(r"[-–—\[({ ]*(?:(?:page|pg|p)\.? ?)?\d{1,4}[-–—\])} ]*", re.IGNORECASE)
# No author writes these, so they go wherever they stand: "## p. 12 (#20) ###", "[Pg 12]", "-- 12 --".
_PAGE_LINE = re.compile(
    r"\n[ \t]*+(?:## p\. .*#|[-=#*_\[{<( ]++(?:page|pg|p)\.? ?(?:\d{1,4}|[ivxlc]+|break)"
    r"(?: of \d+)?[-=#*_\]}>) ]+|page \d{1,4}(?: of \d+)?|[-–—]++ ?\d{1,4} ?[-–—]+|digitized by google)"
    r"[ \t]*(?=\n|$)",
    re.IGNORECASE,
)
_TITLE = r"[A-Z][\w'’.,]*(?: (?:[A-Z][\w'’.,]*|of|the|and|in|on|to|an?))*"
_NUMBERED_HEAD = re.compile(rf"\W?\d{{1,4}}\W* {_TITLE}|{_TITLE} \W?\d{{1,4}}\W?|[\[(]?[ivxl]{{2,7}}[\])]?")
_FALSE_BREAK = re.compile(r"(?<=[^\n]{20}[a-z,;])[ \t]*\n[ \t]*\n(?=[ \t]*[A-Z][a-z ][^\n\d]*(?:\n|$))")
_RULE = re.compile(r"[-_=* ]{3,}")
# No sentence ends in one of these.
_DANGLING = re.compile(
    r"(?<![\w'’-])(?:the|an?|of|to|and|or|but|by|with|from|for|in|into|at|as|than|my|your|their|our|its"
    r"|Mrs?\.|Dr\.)$"
)
_SPLIT_WORD = re.compile(r"[^\W\d_][-‐⸗¬\u00ad]$")
_FINISHED = re.compile(r"""[.!?]["'”’)\]_]*$""")


def find_paragraphs(text: str) -> list[str]:
    """Each still has its printed line ends."""
    text = with_plain_line_ends(text)
    has_capitals = bool(re.search("[A-Z]", text)) or text != text.lower()  # or a small letter says nothing
    blocks = list(_blocks(_single_spaced(text) if has_capitals else text))
    paragraphs: list[list[str]] = []
    asides: list[list[str]] = []
    is_new_page = False
    for at, block in enumerate(blocks):
        if block is None or (paragraphs and len(block) < 30 and _PAGE_NUMBER.fullmatch(block)):
            is_new_page = True
            continue
        before = paragraphs[-1][-1][-80:] if paragraphs else ""
        if before and not _FINISHED.search(before[-5:]) and _interrupts(blocks[at : at + 5], is_new_page):
            # Without a sign of a new page, it may be the author's own.
            is_new_page = is_new_page or _is_numbered(block) or None in blocks[at + 1 : at + 2]
            asides += [] if is_new_page else [[block]]
            continue
        if before and _goes_on(before, block, is_new_page, has_capitals):
            paragraphs[-1].append(block)
        else:
            paragraphs += [*asides, [block]]
            asides = []
        is_new_page = False
    return ["\n".join(paragraph) for paragraph in paragraphs + asides]


def with_plain_line_ends(text: str) -> str:
    """Two conversions for Windows leave two returns before each line feed."""
    return re.sub("\r+\n|\r", "\n", text) if "\r" in text else text


def carries_on(before: str, after: str) -> bool:
    return after.lstrip()[:1].islower() and not before.rstrip().endswith((".", "!", "?"))


def join_interrupted(blocks: Iterable[str]) -> list[str]:
    """Each block is a paragraph, unless it plainly carries on the sentence before."""
    paragraphs: list[list[str]] = []
    for block in blocks:
        if paragraphs and _goes_on(paragraphs[-1][-1][-80:].rstrip(), block, False, True):
            paragraphs[-1].append(block)
        else:
            paragraphs.append([block])
    return ["\n".join(paragraph) for paragraph in paragraphs]


def _goes_on(before: str, after: str, is_new_page: bool, has_capitals: bool) -> bool:
    if (has_capitals or is_new_page) and carries_on(before, after):
        return True
    if is_new_page and (before[-1].islower() or before[-1] in ",;"):
        return True
    if _SPLIT_WORD.fullmatch(before[-2:]):
        return before[-2].isupper() == after[:1].isupper()
    return bool(_DANGLING.search(before, max(0, len(before) - 6)))


def _is_numbered(line: str) -> bool:
    line = " ".join(line.split())
    return bool(_PAGE_NUMBER.fullmatch(line) or _NUMBERED_HEAD.fullmatch(line))


def _may_be_a_head(block: str, is_new_page: bool = False) -> bool:
    if len(block) > LONGEST_WRAPPED_LINE or "\n" in block or len(block.split()) > MOST_WORDS_IN_A_HEAD:
        return False
    is_title = is_new_page and re.fullmatch(_TITLE, block)
    return bool(block.isupper() or is_title or _is_numbered(block) or _RULE.fullmatch(block))


def _interrupts(blocks: list[str | None], is_new_page: bool) -> bool:
    """Whether the first is a running head, or the like, after which a sentence goes on."""
    if not _may_be_a_head(blocks[0] or "", is_new_page):
        return False
    resumed = next((each for each in blocks[1:] if each and not _may_be_a_head(each)), "")
    return resumed[:1].islower()


def _single_spaced(text: str) -> str:
    """Where OCR, or a doubled line end, has put a blank line after every line, a capital may not be new."""
    lines = [line.strip() for line in _BLANK_LINE.split(text[:50_000])]
    broken = sum(
        "\n" not in line and 20 < len(line) < 120 and carries_on(line, following)
        for line, following in pairwise(lines)
    )
    if broken < max(2, DOUBLE_SPACED_SHARE * len(lines)):
        return text
    return _FALSE_BREAK.sub("\n", text)


def _blocks(text: str) -> Iterator[str | None]:
    """What stands between blank lines, with None for a page break."""
    pages = _PAGE_LINE.sub("\f", f"\n{text}").split("\f")
    for number, page in enumerate(pages):
        if number:
            yield None
        lines = page.strip().splitlines()
        # Beside a page break, a page's number or head needs no blank line to stand apart.
        head = [lines.pop(0)] if number and lines and _may_be_a_head(lines[0].strip()) else []
        foot = [lines.pop()] if number + 1 < len(pages) and lines and _is_numbered(lines[-1]) else []
        for block in filter(None, map(str.strip, [*head, *_BLANK_LINE.split("\n".join(lines)), *foot])):
            own = block.split("\n")
            # Lines too long to have been wrapped are paragraphs.
            yield from [block] if max(map(len, own)) <= LONGEST_WRAPPED_LINE else map(str.strip, own)
