"""Parsing XML safely, and turning marked-up text into paragraphs."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from html.entities import html5
from typing import TypeAlias

from lxml import etree

from semchange_assets.corpus.paragraphs import finish_paragraphs
from semchange_assets.corpus.readers.entry import Entry
from semchange_assets.corpus.texts import Unreadable

Element: TypeAlias = etree._Element

SGML = "it is SGML, which semchange does not read; convert it to XML, as with OpenSP's osx"
ILLEGIBLE_LETTER = "•"
# Marks that no text holds, placed while walking the tree and resolved afterwards.
BREAK = "\x01"  # a paragraph ends
JOIN = "\x02"  # the word goes on, whatever white space stands around
APART = "\x03"  # something was taken out; words on both sides stay two
LINE_END = "\x04"
# Around a token that the file marks, whose number follows the first. They outlast the mending of words.
OPENS, BEGINS, CLOSES = "\U000f0000", "\U000f0001", "\U000f0002"

Piece: TypeAlias = str | Element  # as it stands, or an element's content

_JOINED = re.compile(rf"[ {APART}{LINE_END}]*+[{JOIN}\u2223¦\u00ad][ {APART}{LINE_END}{JOIN}]*")
_NEXT_TOKEN = rf"(?:{CLOSES}[ {APART}]*)?{{}}(?:{OPENS}\d+{BEGINS})?"
_TOKEN_GOES_ON = re.compile(_NEXT_TOKEN.format(rf"{JOIN}[ {APART}{LINE_END}{JOIN}]*"))
_HYPHENATED = re.compile(
    rf"(?:{CLOSES}{OPENS}\d+{BEGINS})?[-‐⸗]"
    + _NEXT_TOKEN.format(rf" ?[{JOIN}{LINE_END}][ {APART}{LINE_END}{JOIN}]*")
)
_BETWEEN_LETTERS = re.compile(rf"(?<=[\w.,;:!?]){APART}+(?=\w)")


def parse_xml(entry: Entry) -> Element:
    """The root, with every tag and attribute in lower case and without its namespace.

    No DTD and no outside entity is loaded. libxml2 bounds the nesting and the expansion of entities.
    """
    parser = etree.XMLParser(
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        encoding=entry.options.encoding,
    )
    data = entry.data().lstrip(b" \r\n\t")
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        if re.match(rb"<!DOCTYPE", data, re.IGNORECASE) and re.search(rb"</[\w.]+>\s*$", data[-200:]):
            raise Unreadable(f"{SGML} ({error.msg})") from None
        raise Unreadable(f"it is not well-formed XML, and may be cut short ({error.msg})") from None
    _spell_out_entities(root)
    for element in root.iter(etree.Element):
        element.tag = _plain_name(element.tag)
        for name in [name for name in element.attrib if not name.islower() or "}" in name]:
            element.set(_plain_name(name), element.attrib.pop(name))
    return root


def _plain_name(name: str) -> str:
    return name.rpartition("}")[2].lower()


def _spell_out_entities(root: Element) -> None:
    """Those that the file itself defines as plain text, and the usual ones such as &mdash;."""
    subset = root.getroottree().docinfo.internalDTD
    own = {each.name: each.content for each in subset.iterentities()} if subset is not None else {}
    for entity in list(root.iter(etree.Entity)):
        content = own.get(entity.name) or html5.get(f"{entity.name};")
        is_plain = content and len(content) < 200 and (len(content) == 1 or not re.search("[<&]", content))
        spelled = etree.Element("entity")
        spelled.text, spelled.tail = content if is_plain else ILLEGIBLE_LETTER, entity.tail
        entity.getparent().replace(entity, spelled)


def words_of(element: Element | None) -> str | None:
    return (" ".join("".join(element.itertext()).split()) or None) if element is not None else None


@dataclass(frozen=True)
class Flow:
    """How a vocabulary's elements bear on the running text. Any other element is part of its sentence."""

    blocks: Collection[str]
    dropped: Collection[str]
    lines: Collection[str] = ()  # end a word, and not a sentence
    asides: Collection[str] = ()  # are moved behind the paragraph that they interrupt
    special: Callable[[Element], str | list[Piece] | None] = lambda element: None  # stands in for it
    begins_word: Callable[[Element], bool] = lambda element: False  # though no space comes before it
    is_indentation: Callable[[Element], bool] = lambda element: False  # of the white space after it

    def paragraphs(self, root: Element, entry: Entry) -> list[str]:
        pieces: list[str] = []
        waiting: list[Element] = []
        self._walk(root, pieces, waiting)
        self._close(pieces, waiting)
        text = re.sub(r"\s+", " ", "".join(pieces))
        text = _HYPHENATED.sub(_at_a_line_end, text)
        text = _JOINED.sub("", _TOKEN_GOES_ON.sub(_joined, text) if OPENS in text else text)
        text = _BETWEEN_LETTERS.sub(" ", text).replace(APART, "")
        return finish_paragraphs(
            re.sub(f"{LINE_END}[ {LINE_END}]*", "\n", text).split(BREAK), entry.options.is_word
        )

    def _walk(self, element: Element, pieces: list[str], waiting: list[Element]) -> None:
        pieces.append(element.text or "")
        for child in element:
            self._visit(child, pieces, waiting)
            tail = child.tail or ""
            if not (tail.isspace() and "\n" in tail and self.is_indentation(child)):
                pieces.append(tail)

    def _visit(self, element: Element, pieces: list[str], waiting: list[Element]) -> None:
        stand_in = self.special(element)
        pieces.append(APART if self.begins_word(element) else "")
        if isinstance(stand_in, str):
            pieces.append(stand_in)
        elif stand_in is not None:
            for part in stand_in:
                pieces.append(part) if isinstance(part, str) else self._walk(part, pieces, waiting)
        elif element.tag in self.dropped:
            pieces.append(APART)
        elif element.tag in self.asides:
            pieces.append(APART)
            waiting.append(element)
        elif element.tag in self.blocks:
            self._close(pieces, waiting)
            self._walk(element, pieces, waiting)
            self._close(pieces, waiting)
        else:
            is_line = element.tag in self.lines
            pieces.append(" " if is_line else "")
            self._walk(element, pieces, waiting)
            pieces.append(APART if is_line else "")

    def _close(self, pieces: list[str], waiting: list[Element]) -> None:
        pieces.append(BREAK)
        while waiting:
            self._walk(waiting.pop(0), pieces, waiting)
            pieces.append(BREAK)


def _is_one_token(around: re.Match[str]) -> bool:
    return around[0].count(OPENS) == around[0].count(CLOSES)


def _at_a_line_end(hyphen: re.Match[str]) -> str:
    """The mending of words decides whether the hyphen stays."""
    follows_letter = hyphen.string[hyphen.start() - 1 : hyphen.start()].isalpha()
    return f"-{LINE_END}" if follows_letter and _is_one_token(hyphen) else hyphen[0]


def _joined(join: re.Match[str]) -> str:
    return JOIN if _is_one_token(join) else join[0]


def outermost(root: Element, *tags: str) -> Iterator[Element]:
    return (element for element in root.iter(*tags) if next(element.iterancestors(*tags), None) is None)
