"""TEI: P5, and P4 as the Text Creation Partnership issues it, with its separate `.hdr` files."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from semchange_assets.corpus.readers.entry import Entry
from semchange_assets.corpus.readers.markup import (
    APART,
    ILLEGIBLE_LETTER,
    JOIN,
    LINE_END,
    Element,
    Flow,
    Piece,
    outermost,
    parse_xml,
    words_of,
)
from semchange_assets.corpus.readers.tagged import add_sentences
from semchange_assets.corpus.readers.tei_header import describe, detach_dated_parts
from semchange_assets.corpus.readers.tei_tokens import MarkedTokens
from semchange_assets.corpus.texts import Text, Unreadable

ROOTS = ("tei", "tei.2", "teicorpus", "teicorpus.2", "ets", "header", "teiheader")

_BLOCKS = {
    *("p", "ab", "head", "lg", "sp", "u", "item", "list", "row", "cell", "table", "div", "text", "front"),
    *("body", "back", "opener", "closer", "trailer", "signed", "dateline", "byline", "argument", "epigraph"),
    *("letter", "postscript", "titlepart", "titlepage", "docimprint", "castitem", "floatingtext"),
    *(f"div{level}" for level in range(8)),
}  # fmt: skip
_DROPPED = {
    "note",
    "fw",
    "figure",
    "speaker",
    "del",
    "desc",
    "rdg",
    "headnote",
    "tailnote",
    "surplus",
    "teiheader",
}
_WHOLE_WORDS = {
    *("w", "name", "persname", "placename", "orgname", "geogname", "forename", "surname", "rolename"),
    *("addname", "genname", "namelink", "settlement", "country", "region", "rs", "date", "title", "term"),
    *("foreign", "said", "phr", "cl", "measure", "role", "roledesc", "actor", "docauthor", "docdate"),
}  # fmt: skip
_PREFERRED = ("orig", "corr", "expan", "lem", "add")  # the printed spelling, with misprints corrected
_LINE_END_HYPHENS = ("char:EOLhyphen", "char:EOLunhyphen")


def read_tei(entry: Entry) -> Iterator[Text]:
    root = parse_xml(entry)
    if root.tag in ("header", "teiheader"):
        header = describe(entry.name, root, [])
        header.describes = [PurePosixPath(entry.name).name]
        yield header
        return
    members = list(root.iter("tei", "tei.2")) if root.tag.startswith("teicorpus") else [root]
    for number, member in enumerate(members, start=1):
        bodies = list(outermost(member, "text"))
        if not bodies:
            raise Unreadable(f"it is XML, but its root <{root.tag}> holds no TEI <text>")
        parts = detach_dated_parts(bodies)
        whole = describe(entry.name, member, bodies)
        if member is not root:
            whole.place, whole.id = f"text {number}", member.get("id")
        _read_into(whole, bodies, entry)
        if whole.passages or not parts:
            yield whole
        for count, (part, date) in enumerate(parts, start=1):
            text = replace(
                whole, id=None, place=f"{whole.place or ''} part {count}".strip(), date=date, doubt=None
            )
            text.author = words_of(part.find(".//docauthor")) or whole.author
            _read_into(text, [part], entry)
            yield text


def _read_into(text: Text, bodies: list[Element], entry: Entry) -> None:
    """Marked tokens go through the same rules as other text, and are then cut out of the paragraphs."""
    text.passages, text.tokens = [], None
    if not _is_tokenised(bodies):
        text.passages = [paragraph for body in bodies for paragraph in _FLOW.paragraphs(body, entry)]
        return
    tokens = MarkedTokens(_special)
    flow = replace(_FLOW, special=tokens.mark)
    paragraphs = (paragraph for body in bodies for paragraph in flow.paragraphs(body, entry))
    add_sentences(text, (sentence for paragraph in paragraphs for sentence in tokens.sentences(paragraph)))


def _special(element: Element) -> str | list[Piece] | None:
    match element.tag:
        case "g" if element.get("ref") in _LINE_END_HYPHENS:
            return JOIN
        case "lb" | "pb" | "cb" | "milestone" if element.get("break") == "no":
            return JOIN
        case "pc" if element.get("force") == "weak" and words_of(element) in ("-", "‐", "⸗", "=", "¬"):
            return JOIN if _ends_a_line(element) else None
        case "lb":
            return LINE_END
        case "pb" | "cb":
            return LINE_END if _follows_hyphen(element) else ""
        case "gap":
            return _gap_mark(element)
        case "choice" | "app" | "subst":
            preferred = (child for tag in _PREFERRED for child in element if child.tag == tag)
            return [next(preferred, element[0])] if len(element) else None
        case "ref" | "ptr" | "anchor" if element.get("type") == "noteAnchor":
            return APART
        case "div" | "div1" | "div2" if element.get("type") == "notes":
            return APART
        case "seg" if element.get("rend") == "decorInit":
            return words_of(element)
    return None


def _ends_a_line(element: Element) -> bool:
    following = element.getnext()
    return following is not None and following.tag in ("lb", "pb", "cb") and not (element.tail or "").strip()


def _begins_word(element: Element) -> bool:
    """Names and the like always do. Other stretches do after one of their kind, unless they are syllables."""
    if element.tag not in _WHOLE_WORDS and element.tag != "seg":
        return False
    previous = element.getprevious()
    follows = previous.tag if previous is not None and not previous.tail else None
    if element.get("part") in ("M", "F") or (follows and previous.get("rend") == "decorInit"):
        return False
    is_in_a_word = re.search(
        "syl|morph|char|letter|init", element.get("type", "") + element.get("rend", ""), re.I
    )
    return element.tag != "seg" or (follows in (*_WHOLE_WORDS, "seg") and not is_in_a_word)


def _follows_hyphen(element: Element) -> bool:
    previous = element.getprevious()
    before = element.getparent().text if previous is None else previous.tail
    return (before or "").rstrip().endswith("-")


def _gap_mark(gap: Element) -> str:
    """One token, so that an editor's "in non-Latin alphabet" does not become the author's words."""
    shown = gap.get("disp") or words_of(gap) or ""
    if re.fullmatch("[•●]+", shown):
        return ILLEGIBLE_LETTER * len(shown)
    if not shown and re.search("letter|char", f"{gap.get('extent')} {gap.get('unit')}"):
        return ILLEGIBLE_LETTER
    if "…" in shown:  # may be the rest of a word
        return "〈…〉"
    return " 〈◊〉 "


def _is_indentation(element: Element) -> bool:
    """TCP's files are indented even between two elements of one word."""
    following = element.getnext()
    if element.tag == "seg" and element.get("rend") == "decorInit":
        return element.text not in ("A", "I", "O") or (words_of(following) or "")[:2].isupper()
    is_sign = (
        following is not None and following.tag == "g" and following.get("ref", "").startswith("char:cmb")
    )
    is_inside = element.tag == "g" and following is not None and following.tag == "gap"
    return is_sign or is_inside


_FLOW = Flow(
    blocks=_BLOCKS,
    dropped=_DROPPED,
    lines={"l", "s", "q", "quote", "label", "salute", "bibl", "addrline", "space", "pause", "vocal", "cit"},
    asides={"stage"},
    special=_special,
    begins_word=_begins_word,
    is_indentation=_is_indentation,
)


def _is_tokenised(bodies: list[Element]) -> bool:
    def letters(elements: Iterable[Element]) -> int:
        return sum(len(word) for each in elements for text in each.itertext() for word in text.split())

    in_words = letters(word for body in bodies for word in outermost(body, "w"))
    return bool(in_words) and 2 * in_words > letters(bodies)
