"""Recognising a file's format, by what it holds before what it is called."""

import re
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath

from semchange_assets.corpus.readers import (
    alto,
    clmet,
    coha,
    conllu,
    hansard,
    lines,
    plain,
    rows,
    tei,
    vertical,
)
from semchange_assets.corpus.readers.entry import Entry
from semchange_assets.corpus.texts import Text, Unreadable

READERS: dict[str, Callable[[Entry], Iterator[Text]]] = {
    "text": plain.read_plain,
    "gutenberg": plain.read_gutenberg,
    "word_tag": lines.read_word_tag,
    "lemmas": lines.read_lemmas,
    "tei": tei.read_tei,
    "alto": alto.read_alto,
    "mets": alto.read_mets,
    "hansard": hansard.read_hansard,
    "parlparse": hansard.read_parlparse,
    "clmet": clmet.read_clmet,
    "coha": coha.read_coha,
    "coha_wlp": coha.read_coha_wlp,
    "vertical": vertical.read_vertical,
    "conllu": conllu.read_conllu,
    "csv": rows.read_csv,
    "excel": rows.read_excel,
    "parquet": rows.read_parquet,
    "jsonl": rows.read_json_lines,
    "json": rows.read_json,
}
_BY_XML_ROOT = {
    **dict.fromkeys(tei.ROOTS, "tei"),
    **dict.fromkeys(("hansard", *hansard.SITTINGS), "hansard"),
    **{"publicwhip": "parlparse", "alto": "alto", "mets": "mets"},
}
_BY_ENDING = {
    **{".csv": "csv", ".tsv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "json"},
    **{".conllu": "conllu", ".vrt": "vertical", ".vert": "vertical", ".wlp": "coha_wlp"},
}
# Endings that promise content which would have been recognised by now.
_PROMISES = {
    ".xml",
    ".tei",
    ".hdr",
    ".xlsx",
    ".xls",
    ".ods",
    ".parquet",
    ".zip",
    ".tar",
    ".tgz",
    ".gz",
    ".xz",
    ".zst",
    ".bz2",
}
_NOT_TEXT = {
    b"%PDF": "a PDF",
    b"{\\rtf": "an RTF document",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
}

_PROLOGUE = r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\]\s*)?>)*+"
_XML_ROOT = re.compile(rf"{_PROLOGUE}<(?:[\w.-]+:)?([A-Za-z][\w.-]*)[\s/>]", re.DOTALL | re.IGNORECASE)
_CONLLU_ROW = re.compile(r"^1(?:-\d+)?(?:\t[^\t\n]+){9}$", re.MULTILINE)
_VERTICAL = re.compile(
    r"^<(?:text|doc|s|p)\b[^\n]*>\n(?:<[^\n]*>\n)*[^<\s]\S*(?:\t[^\n]*)?\n[^\s]+[\t\n]", re.MULTILINE
)
_WLP_ROW = re.compile(r"^(?:\d+\t){0,2}\S+\t[^\t\n]*\t[a-z][a-z0-9_@%]*$", re.MULTILINE)


def recognise(name: str, head: bytes) -> str:
    """The name of the reader for a file that begins so."""
    ending = PurePosixPath(name).suffix.lower()
    if not head.strip():
        raise Unreadable("it is empty")
    for signature, kind in _NOT_TEXT.items():
        if head.startswith(signature):
            raise Unreadable(f"it is {kind}; save its text as .txt")
    if head.startswith(b"PAR1"):
        return "parquet"
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        if ending == ".xls":
            return "excel"
        raise Unreadable("it is an office document; save its text as .txt")
    # Every mark of a format is ASCII, so dropping the rest serves for all encodings.
    start = head.replace(b"\x00", b"").decode("ascii", "ignore").replace("\r\n", "\n")
    if found := _by_content(start, name):
        return found
    if ending in _PROMISES:
        raise Unreadable(f"it is named {ending}, but holds something else; correct its name, or set `format`")
    return _BY_ENDING.get(ending, "text")


def _by_content(start: str, name: str) -> str | None:
    root = found[1].lower() if (found := _XML_ROOT.match(start)) else None
    if root in _BY_XML_ROOT:
        return _BY_XML_ROOT[root]
    if root == "html":
        raise Unreadable("it is a web page; save its text as .txt")
    if root in ("id", "file") and "<year>" in start:
        return "clmet"
    if root and _VERTICAL.search(start):
        return "vertical"
    if root and (start.lstrip().startswith("<?xml") or name.lower().endswith(".xml")):
        raise Unreadable(f"it is XML of a kind that semchange does not know, with the root <{root}>")
    if re.match(r'\s*\{\s*"', start):
        return "json" if re.match(r"\s*\{[ \t]*\n", start) else "jsonl"
    if _CONLLU_ROW.search(start):
        return "conllu"
    if 2 * len(_WLP_ROW.findall(start)) > start.count("\n") > 2 and not name.lower().endswith(
        (".tsv", ".vrt")
    ):
        return "coha_wlp"
    if coha.TEXT_ID.match(start.lstrip()) or (
        coha.FILE_NAME.match(PurePosixPath(name).name) and "@ @" in start
    ):
        return "coha"
    if PurePosixPath(name).suffix.lower() in _BY_ENDING:
        return None
    if lines.tagging_of(start):
        return "word_tag"
    if lines.is_semeval(start):
        return "lemmas"
    return "gutenberg" if plain.is_gutenberg(start) else None
