"""Which column of a token to a line is the word, which the lemma, and which a tag."""

import re
from collections.abc import Sequence

from semchange_assets.corpus.spreadsheets import HEADINGS, plain_heading
from semchange_assets.corpus.tagsets import UNIVERSAL, look_up, recognise_tagset
from semchange_assets.corpus.texts import Unreadable

Rows = Sequence[Sequence[str]]

DECLARATION = re.compile(r"<!--\s*(?:#vrt\s+)?positional[- ]attributes:(.*?)-->", re.IGNORECASE)
_WORDS = ("word", "form", "token", "wordform", "orth", "text")
_LEMMAS = ("lemma", "lem", "hw", "headword", "baseform")
_TAGS = ("pos", "upos", "xpos", "tag", "postag", "upostag", "xpostag", "c5", "c7", "claws", "penn", "tt")
_INFLECTED_TAGS = ("NNS", "VBD", "VBG", "VBN", "VBZ")
_INFLECTED = re.compile(r".*(?:[^su]s|ed|ing)|were|are|been|had")


def is_header(cells: Sequence[str]) -> bool:
    names = set(map(plain_heading, cells))
    return bool(names & set(_WORDS) and names & {*_LEMMAS, *_TAGS}) and len(names) == len(cells)


def declared_columns(declared: Sequence[str], rows: Rows) -> list[str]:
    """A column is what it is called, but its tagset goes by its tags, since `pos` may hold any."""
    plain = list(map(plain_heading, declared))
    if set(plain) & set(HEADINGS["year"]):
        raise Unreadable(
            'it has a token to a row, each with its own date; put the texts in <text year="..."> lines, or '
            "give one text to a row"
        )
    names = ["-"] * len(plain)
    for kind, known in (("word", _WORDS), ("lemma", _LEMMAS)):
        if name := next((name for name in known if name in plain), None):
            names[plain.index(name)] = kind
    if "word" not in names:
        raise Unreadable(f"none of its columns, {' '.join(declared)}, is called word; set `token_columns`")
    return _with_tags(names, rows, [at for at, name in enumerate(plain) if name in _TAGS])


def guessed_columns(rows: Rows) -> list[str]:
    """The word follows any numbers. A lemma often equals it, not always, and is never inflected."""
    width = max(map(len, rows), default=1)
    word = next((at for at in range(width) if not _holds_numbers(rows, at)), 0)
    names = ["word" if at == word else "-" for at in range(width)]
    names = _with_tags(names, rows, range(word + 1, width))
    likeness = {
        at: sum(row[word].lower() == row[at].lower() for row in rows if len(row) > at) / len(rows)
        for at in range(word + 1, width)
        if names[at] == "-" and not _is_inflected(rows, at, names)
    }
    # A column that equals the word every time is the word in lower case.
    if lemmas := [at for at, share in likeness.items() if 0.25 < share < 1]:
        names[min(lemmas, key=likeness.__getitem__)] = "lemma"
    return names


def _column(rows: Rows, at: int) -> list[str]:
    return [row[at] for row in rows if len(row) > at]


def _holds_numbers(rows: Rows, at: int) -> bool:
    return all(re.fullmatch(r"[A-Za-z_.:-]{0,8}\d[\w.:-]*", cell) for cell in _column(rows, at))


def _with_tags(names: list[str], rows: Rows, candidates: Sequence[int]) -> list[str]:
    for at in candidates:
        tagset, _ = recognise_tagset(_column(rows, at))
        kind = "pos" if tagset is UNIVERSAL else "tag"
        if tagset and kind not in names:
            names[at] = kind
    return names


def _is_inflected(rows: Rows, at: int, names: list[str]) -> bool:
    """As a column of modern spellings is."""
    cells = [cell.lower() for cell in _column(rows, at)]
    if "the" in cells and "be" not in cells and {"is", "was", "were", "are"} & set(cells):
        return True
    if "tag" not in names:
        return "the" in cells and sum(cell in ("is", "was", "were", "are") for cell in cells) > cells.count(
            "be"
        )
    tag = names.index("tag")
    tagset, _ = recognise_tagset(_column(rows, tag))
    own = [
        row[at] for row in rows if len(row) > max(at, tag) and look_up(row[tag], tagset)[1] in _INFLECTED_TAGS
    ]
    return 2 * sum(bool(_INFLECTED.fullmatch(cell.lower())) for cell in own) > len(own)
