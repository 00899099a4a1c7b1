"""A concordance's cells, without the tags and marks that the exporting tool has put among the words."""

import re

from semchange_assets.corpus.debris import without_markup
from semchange_assets.corpus.paragraphs import tidy
from semchange_assets.corpus.tagsets import TAGSETS, look_up

_BOUNDARY = re.compile(r"</?(?:s|p|u|sentence|paragraph|text|doc)(?:\s[^<>]*=[^<>]*)?/?>")
# A context's ends part a tag from its pair, or cut through it. A letter within a word is an editor's: m<i>n.
_CUT_TAG = re.compile(
    r"<(?:lg|hi|em|sc|sp|su[bp]|seg|span|font|strong|quote|cit|said|note|stage|speaker|foreign|emph|item|cell"
    r"|(?:pers|place|org)?name|date|num|ref|term|add|del|sic|corr|orig|reg|abbr|expan|choice|supplied|unclear)>"
    r"|(?<![^\W\d])<[lqwib]>|</?[a-z]+(?:\s+[\w:]+=[^<>]*)$|</\w*$|^(?:\w*\s+)?(?:[\w:]+=\"[^\"<>]*\"\s*)+/?>",
    re.IGNORECASE,
)
_TAGGED = re.compile(
    r"(?P<form>.+?)(?P<mark>[_/])(?P<tag>[A-Za-z][\w$@%-]{0,15}?|[^\w\s]{1,2})(?:(?P=mark)\S+)?"
)


def without_cut_tags(cell: str) -> str:
    return _CUT_TAG.sub(lambda tag: " " * (tag[0] in ("<l>", "<w>")), cell)


def sentences_of(cell: str) -> list[str]:
    """The cell's plain words, parted where the export marks the end of a sentence."""
    parts = _BOUNDARY.split(cell.replace("<<<", " ").replace(">>>", " "))
    sentences = [tidy(without_markup(part)).split() for part in parts]
    tokens = [token for sentence in sentences for token in sentence]
    if 2 * sum(map(_has_a_known_tag, tokens)) > len(tokens):
        sentences = [list(map(_untagged, sentence)) for sentence in sentences]
    return [" ".join(sentence) for sentence in sentences]


def plain_cell(cell: str) -> str:
    return " ".join(filter(None, sentences_of(cell)))


def _has_a_known_tag(token: str) -> bool:
    if not (tagged := _TAGGED.fullmatch(token)):
        return False
    # After a slash, small letters are more likely a word, as in this/that.
    tags = re.split("[_/]", token)[1:] if tagged["mark"] == "_" else re.findall(r"/([^a-z/]+)(?=/|$)", token)
    return any(look_up(tag, tagset)[0] for tag in tags for tagset in TAGSETS)


def _untagged(token: str) -> str:
    return tagged["form"] if (tagged := _TAGGED.fullmatch(token)) else token
