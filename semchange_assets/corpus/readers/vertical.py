"""A token to a line, as CWB, Sketch Engine, Korp and TreeTagger have it, and any tags on their own lines."""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import chain, groupby, islice
from typing import NamedTuple

from semchange_assets.corpus.readers.attributes import Facts, facts_of, text_of
from semchange_assets.corpus.readers.entry import Entry
from semchange_assets.corpus.readers.tagged import TAGS_SAMPLED, Word, add_sentences, cut_at_full_stops
from semchange_assets.corpus.readers.token_columns import (
    DECLARATION,
    declared_columns,
    guessed_columns,
    is_header,
)
from semchange_assets.corpus.texts import Text, Unreadable

STRUCTURE = re.compile(r"""<(/?)([A-Za-z?!][\w:.-]*)((?:"[^"]*"|[^<>])*+)>|<!--.*-->""")
_ATTRIBUTE = re.compile(r"""([\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'/]+))""")
_TEXTS = ("text", "doc")
_SENTENCES = ("s", "sentence")
_BOUNDARIES = (*_SENTENCES, "p", "paragraph", "head", "sp", "u", "item", "div")
_MENTIONS = ("date", "time", "timex", "timex3", "ne", "name", "bibl", "ref")  # their dates are not the text's


class _Stretch(NamedTuple):
    """Rows between two boundaries."""

    text: tuple[int, Facts]  # the line that opened its text, and all that is said of that
    rows: list[list[str]]
    is_sentence: bool


class _Open(NamedTuple):
    name: str
    line: int
    facts: Facts


def read_vertical(entry: Entry) -> Iterator[Text]:
    lines = (line.strip("\r\n ") for line in entry.lines())
    top = list(islice(lines, 2 * TAGS_SAMPLED))
    columns, header = _columns(entry, top)
    stretches = _stretches(entry, (line for line in chain(top, lines) if line != header))
    for number, ((_, facts), own) in enumerate(groupby(stretches, lambda stretch: stretch.text), start=1):
        text = text_of(entry, facts, number)
        add_sentences(text, (sentence for stretch in own for sentence in _sentences(stretch, columns)))
        yield text


def _columns(entry: Entry, top: list[str]) -> tuple[Sequence[str], str | None]:
    """What each column is, and the line of headings if there is one."""
    rows = [line.split("\t") for line in top if line and not STRUCTURE.fullmatch(line)]
    header = rows.pop(0) if rows and is_header(rows[0]) else None
    declared = next((found[1].split() for line in top if (found := DECLARATION.match(line))), header)
    columns = entry.options.token_columns or (
        declared_columns(declared, rows) if declared else guessed_columns(rows)
    )
    return columns, "\t".join(header) if header else None


def _stretches(entry: Entry, lines: Iterator[str]) -> Iterator[_Stretch]:
    around: list[_Open] = []  # the structures that describe a text, outermost first
    rows: list[list[str]] = []
    in_note = in_sentence = False
    for number, line in enumerate(chain(lines, [""])):
        tag = STRUCTURE.fullmatch(line)
        if line and not tag:
            rows += [] if in_note else [line.split("\t")]
            continue
        is_closing, name = bool(tag and tag[1]), (tag[2] or "").lower() if tag else ""
        if name == "note":
            in_note = not is_closing and not line.endswith("/>")
        facts = {} if not tag or is_closing or name in _MENTIONS else _facts(entry, tag[3] or "")
        describes = name in _TEXTS or "date" in facts or any(each.name == name for each in around)
        if rows and (describes or not line or name in _BOUNDARIES):
            yield _Stretch(_text(around), rows, in_sentence)
            rows = []
        if name in _SENTENCES:
            in_sentence = not is_closing
        if not describes:
            continue
        same = [at for at, each in enumerate(around) if each.name == name]
        if same and name in _TEXTS and not is_closing:
            raise Unreadable(f"a <{name}> opens before the last one is closed")
        if is_closing:
            del around[same[-1] if same else len(around) :]
        else:
            del around[same[-1] if same and line.endswith("/>") else len(around) :]  # a milestone gives way
            around.append(_Open(name, number, facts if name in _TEXTS or "date" in facts else {}))
    if unclosed := next((each.name for each in around if each.name in _TEXTS), None):
        raise Unreadable(f"its last <{unclosed}> is never closed, so it seems cut short")


def _facts(entry: Entry, attributes: str) -> Facts:
    found = _ATTRIBUTE.findall(attributes) if "=" in attributes else []
    return facts_of(entry, {key: html.unescape("".join(value)) for key, *value in found}) if found else {}


def _text(around: list[_Open]) -> tuple[int, Facts]:
    """The inner structure knows best. Sentences and paragraphs of one date stay one text."""
    line = -1
    facts: Facts = {}
    for each in around:
        if each.name in (*_SENTENCES, "p", "paragraph"):
            facts |= {field: each.facts[field] for field in ("date", "author") if field in each.facts}
        elif each.facts and not (each.name == "corpus" and each is not around[-1]):  # when it was compiled
            line, facts = each.line, facts | each.facts
        elif each.name in _TEXTS and line < 0:
            line = each.line
    return line, facts


def _sentences(stretch: _Stretch, columns: Sequence[str]) -> Iterator[list[Word]]:
    rows = (dict(zip(columns, row, strict=False)) for row in stretch.rows)
    words = [
        Word(row.get("word", ""), row.get("lemma"), row.get("tag", row.get("pos")), row.get("pos"))
        for row in rows
    ]
    return iter([words]) if stretch.is_sentence else cut_at_full_stops(words)
