"""Recognising a file's format. What it declares comes first; a guess needs evidence that fits no other."""

import re
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath

from semchange_assets.corpus.layout import with_plain_line_ends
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
    token_columns,
    vertical,
)
from semchange_assets.corpus.readers.entry import Entry, ReadOptions
from semchange_assets.corpus.readers.markup import SGML
from semchange_assets.corpus.spreadsheets import ROWS_ABOVE_HEADER, Layout, has_header
from semchange_assets.corpus.tagsets import CLAWS, recognise_tagset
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
LINES_SAMPLED = 300
NEARLY_ALL = 0.85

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
_PROMISES = ".xml .tei .hdr .xlsx .xls .ods .parquet .zip .tar .tgz .gz .xz .zst .bz2".split()  # noqa: SIM905
_NOT_TEXT = {
    b"%PDF": "a PDF",
    b"{\\rtf": "an RTF document",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
}
_OTHER_ROOTS = {
    "html": "it is a web page; save its text as .txt",
    "pcgts": "it is PAGE XML, which semchange does not read; export the pages as ALTO or as text",
}
_DATABASE_EDITION = "it is COHA's database edition, with numbers for words; use the text or wlp edition"

_PROLOGUE = r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\]\s*)?>)*+"
_XML_ROOT = re.compile(rf"{_PROLOGUE}<(?:[\w.-]+:)?([A-Za-z][\w.-]*)([\s/>][^<]*)", re.DOTALL | re.IGNORECASE)
_CONLLU_ROW = re.compile(
    r"\d+(?:[-.]\d+)?\t[^\t]+\t[^\t]+\t(?:[A-Z]+|_)\t[^\t]+\t[^\t]+\t(?:\d+|_)(?:\t[^\t]+){3}"
)
_TREE = re.compile(r"\([A-Z][A-Z0-9$+^=*-]* [^\s()]+\)")


def recognise(name: str, head: bytes, options: ReadOptions) -> str:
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
    start = with_plain_line_ends(head.replace(b"\x00", b"").decode("ascii", "ignore"))
    top = [line.strip(" ") for line in start.split("\n", LINES_SAMPLED)[:LINES_SAMPLED] if line.strip()]
    fitting = _declared(start, top, ending, options) or _guessed(start, top, PurePosixPath(name))
    if len(fitting) > 1:
        raise Unreadable(f"it could be {' or '.join(fitting)}; say which with `format`")
    if not fitting and ending in _PROMISES:
        raise Unreadable(f"it is named {ending}, but holds something else; correct its name, or set `format`")
    return fitting[0] if fitting else _BY_ENDING.get(ending, "text")


def _declared(start: str, top: list[str], ending: str, options: ReadOptions) -> list[str]:
    if token_columns.DECLARATION.search(start):
        return ["vertical"]
    if re.match(r"\s*#\s*global\.columns\b", start):
        return ["conllu"]
    if re.match(r"\s*<!DOCTYPE html", start, re.IGNORECASE) or ending in (".html", ".htm", ".xhtml"):
        raise Unreadable(_OTHER_ROOTS["html"])
    if root := _XML_ROOT.match(start):
        return _declared_by_markup(root[1].lower(), root[2], start, top, ending)
    if re.match(r'\s*(?:\[\s*)?\{\s*"', start):
        is_lines = top[0].startswith("{") and top[0].endswith("}") and (len(top) > 1 or ending != ".json")
        return ["jsonl" if is_lines or ending in (".jsonl", ".ndjson") else "json"]
    if top and top[0].startswith("wID\t"):
        raise Unreadable(_DATABASE_EDITION)
    if top and top[0].startswith("textID\t") and "lemma" in top[0]:
        return ["coha_wlp"]
    if top and token_columns.is_header(top[0].split("\t")) and _has_token_lines(top[1:], tabbed=True):
        return ["vertical"]
    # Only a table has a line of bare headings with these among them.
    table = Layout([("text",), ("year", "id", "file", "author")], options.columns)
    is_table = ending in (".csv", ".tsv")
    return ["csv"] if has_header(top[: ROWS_ABOVE_HEADER if is_table else 3], table) else []


def _declared_by_markup(root: str, attributes: str, start: str, top: list[str], ending: str) -> list[str]:
    if root in _OTHER_ROOTS:
        raise Unreadable(_OTHER_ROOTS[root])
    declares_xml = start.lstrip().startswith("<?xml")
    if ending in (".sgm", ".sgml") and not declares_xml and not _has_token_lines(top, tabbed=True):
        raise Unreadable(SGML)
    if own := _BY_XML_ROOT.get(root) or ("tei" if "tei-c.org/ns" in attributes else None):
        return [own, "vertical"] if _has_token_lines(top, tabbed=True) else [own]  # as TreeTagger leaves XML
    if root in ("id", "file") and "<year>" in start:
        return ["clmet"]
    if _has_token_lines(top, tabbed=False):
        return ["vertical"]
    if declares_xml or ending == ".xml":
        raise Unreadable(
            f"it is XML of a kind that semchange does not know, with the root <{root}>; convert it to TEI, "
            'or set format = "text" to read all that stands between its tags'
        )
    return []


def _guessed(start: str, top: list[str], path: PurePosixPath) -> list[str]:
    if len(top) > 1 and _share(top, r"\d+\t\d+\t\d+") > NEARLY_ALL:
        raise Unreadable(_DATABASE_EDITION)
    if start.lstrip().startswith("(") and 6 * len(_TREE.findall(start[:4000])) > len(start[:4000].split()):
        raise Unreadable("it holds parse trees; use the corpus's plain or word/TAG edition")
    if _share([line for line in top if not line.startswith("#")], _CONLLU_ROW) > 0.5:
        return ["conllu"]
    is_coha = coha.TEXT_ID.match(start.lstrip()) or (
        coha.FILE_NAME.match(path.name) and ("@ @" in start or "\t" in start)
    )
    if _has_token_lines(top, tabbed=True):
        cells = [line.split("\t") for line in top]
        has_ids = (
            all(len(row) > 3 and row[0].isdecimal() for row in cells[:20]) and cells[0][0] == cells[1][0]
        )
        has_gaps = sum(row[0] == "@" for row in cells) >= 5
        if is_coha or ((has_ids or has_gaps) and recognise_tagset(row[-1] for row in cells)[0] is CLAWS):
            return ["coha_wlp"]
        return [] if path.suffix.lower() in (".wlp", ".conllu") else ["vertical"]
    if path.suffix.lower() in _BY_ENDING:
        return []
    evidence = {
        "coha": is_coha,
        "word_tag": lines.tagging_of(start),
        "lemmas": lines.is_semeval(start) and not lines.tagging_of(start),
        "gutenberg": plain.is_gutenberg(start),
    }
    return [format for format, fits in evidence.items() if fits]


def _share(sample: list[str], pattern: str | re.Pattern[str]) -> float:
    return sum(bool(re.fullmatch(pattern, line)) for line in sample) / max(1, len(sample))


def _has_token_lines(top: list[str], tabbed: bool) -> bool:
    """Whether nearly every line that is no tag holds one token, and perhaps what is said of it."""
    tokens = [line for line in top if not vertical.STRUCTURE.fullmatch(line)]
    # A word in another alphabet has been dropped with all that is not ASCII.
    row = r"(?:[^\s<]*|<)\t[^\t ]*(?:\t[^\t ]*){0,2}(?:\t.*)?" + ("" if tabbed else r"|[^\s<]+")
    is_indented = _share(tokens, r"\t+[^\t]*") > 0.5
    return len(tokens) > 1 and _share(tokens, row) > NEARLY_ALL and not is_indented
