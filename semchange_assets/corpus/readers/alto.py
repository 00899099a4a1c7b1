"""OCR pages in ALTO, and the METS file that dates them. A text is a page."""

import posixpath
import re
from collections.abc import Iterator
from itertools import pairwise

from semchange_assets.corpus.layout import join_interrupted
from semchange_assets.corpus.paragraphs import finish_paragraphs
from semchange_assets.corpus.readers.entry import Entry
from semchange_assets.corpus.readers.markup import Element, parse_xml, words_of
from semchange_assets.corpus.texts import Text

_MARGINS = ("topmargin", "bottommargin", "leftmargin", "rightmargin", "innermargin", "outermargin")


def read_alto(entry: Entry) -> Iterator[Text]:
    root = parse_xml(entry)
    _mend_hyphenated(root)
    blocks = (
        "\n".join(filter(None, map(_line, block.iter("textline"))))
        for block in root.iter("textblock")
        if next(block.iterancestors(*_MARGINS), None) is None
    )
    printed = (
        block for block in blocks if block and not re.fullmatch(r"\W*\d{1,4}\W*", block)
    )  # no page number
    yield Text(entry.name, passages=finish_paragraphs(join_interrupted(printed), entry.options.is_word))


def _mend_hyphenated(root: Element) -> None:
    """The first half takes the whole word, which either half may give."""
    for first, second in pairwise(list(root.iter("string"))):
        if first.get("subs_type") != "HypPart1" or second.get("subs_type") != "HypPart2":
            continue
        if whole := first.get("subs_content") or second.get("subs_content"):
            first.set("content", whole)
            for part in [*first.itersiblings("hyp"), second]:
                part.getparent().remove(part)


def _line(line: Element) -> str:
    words: list[str] = []
    for part in line:
        if part.tag == "string":
            # A half that is left has its other half on another page.
            whole, half = part.get("subs_content"), part.get("subs_type")
            if not (whole and half == "HypPart2"):
                words.append(whole if whole and half == "HypPart1" else part.get("content", ""))
        elif part.tag == "hyp" and words:
            words[-1] = f"{words[-1].rstrip('-')}-"
    return " ".join(words)


def read_mets(entry: Entry) -> Iterator[Text]:
    root = parse_xml(entry)
    links = (link.get("href", "").removeprefix("file://") for link in root.iter("flocat"))
    folder = posixpath.dirname(entry.name)
    date = words_of(root.find(".//dateissued"))
    names = (
        name
        for name in root.iterfind(".//mods/name")
        if re.search("aut|cre", words_of(name.find("role")) or "")
    )
    yield Text(
        entry.name,
        date=date,
        title=words_of(root.find(".//mods/titleinfo/title")) or root.get("label"),
        author=next((words_of(name.find("namepart")) for name in names), None),
        genre=root.get("type") if root.get("type", "").lower() == "newspaper" else None,
        describes=[
            posixpath.normpath(posixpath.join(folder, link)) for link in links if ".xml" in link.lower()
        ],
    )
