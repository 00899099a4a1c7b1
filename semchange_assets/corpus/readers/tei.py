"""TEI: P5, and P4 as the Text Creation Partnership issues it, with its separate `.hdr` files."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import PurePosixPath

from semchange_assets.corpus.readers.entry import Entry
from semchange_assets.corpus.readers.markup import (
    APART,
    ILLEGIBLE_LETTER,
    JOIN,
    LINE_END,
    Element,
    Flow,
    outermost,
    parse_xml,
    words_of,
)
from semchange_assets.corpus.readers.tagged import Word, add_sentences, cut_at_full_stops
from semchange_assets.corpus.readers.tei_header import describe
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
_PREFERRED = ("orig", "corr", "expan", "lem", "add")  # the printed spelling, with misprints corrected
_LINE_END_HYPHENS = ("char:EOLhyphen", "char:EOLunhyphen")


def read_tei(entry: Entry) -> Iterator[Text]:
    root = parse_xml(entry)
    if root.tag in ("header", "teiheader"):
        header = describe(entry.name, root)
        header.describes = [PurePosixPath(entry.name).name]
        yield header
        return
    members = list(root.iter("tei", "tei.2")) if root.tag.startswith("teicorpus") else [root]
    for number, member in enumerate(members, start=1):
        bodies = list(outermost(member, "text"))
        if not bodies:
            raise Unreadable(f"it is XML, but its root <{root.tag}> holds no TEI <text>")
        text = describe(entry.name, next(member.iter("teiheader", "header"), None), bodies[0])
        if member is not root:
            text.place, text.id = f"text {number}", member.get("id")
        if _is_tokenised(bodies):
            add_sentences(text, [sentence for body in bodies for sentence in _sentences(body)])
        else:
            text.passages = [paragraph for body in bodies for paragraph in _FLOW.paragraphs(body, entry)]
        yield text


def _special(element: Element) -> str | list[Element] | None:
    match element.tag:
        case "g" if element.get("ref") in _LINE_END_HYPHENS:
            return JOIN
        case "lb" | "pb" | "cb" | "milestone" if element.get("break") == "no":
            return JOIN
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
    lines={"l", "s", "q", "quote", "label", "salute", "bibl"},
    asides={"stage"},
    special=_special,
    is_indentation=_is_indentation,
)


def _is_tokenised(bodies: list[Element]) -> bool:
    in_words = sum(len(word.text or "") for body in bodies for word in body.iter("w"))
    return bool(in_words) and 2 * in_words > sum(
        len("".join("".join(body.itertext()).split())) for body in bodies
    )


def _sentences(body: Element) -> Iterator[list[Word]]:
    tokens = (
        token for token in outermost(body, "w", "pc") if next(token.iterancestors(*_DROPPED), None) is None
    )
    for holder, group in groupby(tokens, lambda token: next(token.iterancestors("s", *_BLOCKS), None)):
        words = [
            Word(
                "".join((words_of(token) or "").split()),
                token.get("lemma"),
                token.get("pos") or token.get("type"),
            )
            for token in group
        ]
        yield from [words] if holder is not None and holder.tag == "s" else cut_at_full_stops(words)
