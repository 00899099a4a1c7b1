"""TEI's own tokens and sentences, carried as marks through the rules for running text."""

import re
from collections.abc import Callable, Iterator

from semchange_assets.corpus.readers.markup import BEGINS, CLOSES, OPENS, Element, Piece
from semchange_assets.corpus.readers.tagged import Word, cut_at_full_stops

_TOKENS = ("w", "pc", "c")
_SENTENCE_OPENS, _SENTENCE_CLOSES = "\U000f0004", "\U000f0005"
_MARKS = OPENS + BEGINS + CLOSES + _SENTENCE_OPENS + _SENTENCE_CLOSES
# A marked token, or one of the words, gaps and stops that stand outside any.
_TOKEN = re.compile(rf"{OPENS}(\d+){BEGINS}([^{_MARKS}]*)|〈[^〉]*〉|[\w•]+(?:['’-][\w•]+)*|[^\s{_MARKS}]")


class MarkedTokens:
    def __init__(self, special: Callable[[Element], str | list[Piece] | None]) -> None:
        self._special = special
        self._labels: list[tuple[str | None, str | None]] = []

    def mark(self, element: Element) -> str | list[Piece] | None:
        if (stand_in := self._special(element)) is not None:
            return stand_in
        if element.tag == "s":
            return [f" {_SENTENCE_OPENS}", element, f"{_SENTENCE_CLOSES} "]
        if element.tag not in _TOKENS or next(element.iterancestors(*_TOKENS), None) is not None:
            return None
        if len(element):  # whose white space is only indentation
            for part in element.iter():
                part.text = part.text and part.text.strip()
                part.tail = part.tail if part is element else part.tail and part.tail.strip()
        self._labels.append((element.get("lemma"), element.get("pos") or element.get("type")))
        return [f"{OPENS}{len(self._labels) - 1}{BEGINS}", element, CLOSES]

    def sentences(self, paragraph: str) -> Iterator[list[Word]]:
        for stretch in re.split(f"(?={_SENTENCE_OPENS})|(?<={_SENTENCE_CLOSES})", paragraph):
            words = [
                Word(token[2], *self._labels[int(token[1])]) if token[1] else Word(token[0])
                for token in _TOKEN.finditer(stretch)
            ]
            words = [word for word in words if word.form.strip()]
            yield from [words] if stretch.startswith(_SENTENCE_OPENS) else cut_at_full_stops(words)
