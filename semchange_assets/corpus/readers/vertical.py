"""CWB and Sketch Engine vertical files: a token to a line, with structure tags on lines of their own."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

from semchange_assets.corpus.readers.attributes import describe_from
from semchange_assets.corpus.readers.entry import Entry
from semchange_assets.corpus.readers.tagged import TAGS_SAMPLED, Word, add_sentences, cut_at_full_stops
from semchange_assets.corpus.tagsets import UNIVERSAL, recognise_tagset
from semchange_assets.corpus.texts import Text, Unreadable

_TAG = re.compile(r"<(/?)([A-Za-z?!][\w:.-]*)([^\t]*)>")
_ATTRIBUTE = re.compile(r"""([\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_TEXTS = ("text", "doc")
_BOUNDARIES = ("s", "sentence", "p", "paragraph", "head", "sp", "u", "item", "div")


@dataclass
class _Document:
    tag: str | None = None
    attributes: dict[str, str] = field(default_factory=dict)
    stretches: list[list[list[str]]] = field(default_factory=lambda: [[]])  # of rows, between boundaries
    has_sentences: bool = False


def read_vertical(entry: Entry) -> Iterator[Text]:
    document, number, in_note = _Document(), 0, False
    for line in entry.lines():
        line = line.strip("\r\n ")
        if not (tag := _TAG.fullmatch(line)):
            if not line:
                document.stretches.append([])
            elif not in_note:
                document.stretches[-1].append(line.split("\t"))
            continue
        closing, name = tag[1], tag[2].lower()
        if name in _TEXTS and not closing:
            if document.tag == name:
                raise Unreadable(f"a <{name}> opens before the last one is closed")
            document.tag = document.tag or name
            document.attributes |= {key: html.unescape(a or b) for key, a, b in _ATTRIBUTE.findall(tag[3])}
        elif name == document.tag:
            number += 1
            yield _finish(entry, document, number)
            document = _Document()
        elif name in _BOUNDARIES:
            document.has_sentences |= name in ("s", "sentence")
            document.stretches.append([])
        elif name == "note":
            in_note = not closing and not line.endswith("/>")
    if document.tag:
        raise Unreadable(f"its last <{document.tag}> is never closed, so it seems cut short")
    if any(document.stretches):
        yield _finish(entry, document, number + 1)


def _finish(entry: Entry, document: _Document, number: int) -> Text:
    text = describe_from(entry, document.attributes, f"text {number}" if number > 1 else None)
    sample = list(islice(chain.from_iterable(document.stretches), TAGS_SAMPLED))
    columns = entry.options.token_columns or _recognise_columns(sample)
    sentences: list[list[Word]] = []
    for stretch in document.stretches:
        rows = (dict(zip(columns, map(_unescape, row), strict=False)) for row in stretch)
        words = [Word(row.get("word", ""), row.get("lemma"), row.get("tag"), row.get("pos")) for row in rows]
        sentences += [words] if document.has_sentences else cut_at_full_stops(words)
    add_sentences(text, sentences)
    return text


def _unescape(cell: str) -> str:
    return html.unescape(cell) if cell.endswith(";") or "&amp;" in cell else cell


def _recognise_columns(rows: Sequence[Sequence[str]]) -> list[str]:
    """The word comes first. A tag column holds known tags; the lemma often, not always, equals the word."""
    names = ["word", *("-" for _ in range(1, max(map(len, rows), default=0)))]
    likeness = {}
    for at in range(1, len(names)):
        pairs = [(row[0].lower(), row[at]) for row in rows if len(row) > at]
        tagset, _ = recognise_tagset(cell for _, cell in pairs)
        kind = "pos" if tagset is UNIVERSAL else "tag"
        if not tagset:
            likeness[at] = sum(word == cell.lower() for word, cell in pairs) / len(rows)
        elif kind not in names:
            names[at] = kind
    # A column of lower-cased words equals the word every time, and is no lemma if another column could be.
    if lemmas := [at for at, share in likeness.items() if share > 0.4]:
        names[min(lemmas, key=likeness.__getitem__)] = "lemma"
    return names
