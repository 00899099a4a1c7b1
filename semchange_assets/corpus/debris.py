"""What gets into texts and tables without being words: tags, entities and marks for a missing value."""

import html
import html.entities
import re

# As R, pandas, SQL and spreadsheets write them. The letter case tells them from the words null and none.
MISSING = re.compile(r"NA|N/A|n/a|<NA>|NaN|nan|NaT|None|NULL|\\N|#(?:N/A|NV|N\.?A\.?|[A-Z/0]+[!?])")

_BLOCKS = "p|div|h[1-6]|li|ul|ol|dl|dd|dt|table|tr|td|th|blockquote|pre|hr|section|article|body|head|title|s"
_INLINE = "a|b|i|u|em|strong|span|font|sub|sup|small|big|sc|hi|wbr"
_EMPTY = "br|lb|pb|cb|img|meta|link|html|unk|pad"
_UNPRINTED = re.compile(r"<!--.*?-->|<(script|style)\b[^<>]*>.*?</\1>|<[?!][A-Za-z][^<>]*>", re.I | re.S)
_TAG = re.compile(r"<(/?)([A-Za-z][\w:.-]*)((?:\s[^<>]{0,1000})?/?)>")
_ATTRIBUTES = re.compile(
    r"""(?:\s+[\w:.-]+ ?= ?(?:"[^"]*"|'[^']*'|[^\s"']++)(?:\s+[a-z]++(?![ ]?=|[:.-]))?)*+\s*/?"""
)
_COCOA = re.compile(r"<[A-HJ-Z] [A-Z0-9][^\n]{0,60}>")  # as in the Helsinki corpora: <P 12>, <A LARK ANN>
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z]\w{1,30});")
_SPACED_ENTITY = re.compile(r"& ?(amp|nbsp|quot|apos|lt|gt|[mn]dash|#\d{2,5}) ;")  # as a tokeniser leaves one


def without_markup(text: str) -> str:
    """The text with its entities spelt out, and a line end or a blank line for the tags that mean one."""
    if "&" in text:
        text = _ENTITY.sub(_spelt_out, _SPACED_ENTITY.sub(r"&\1;", text))
    if "<" not in text:
        return text
    text = _UNPRINTED.sub("", text)
    closed = {name.lower() for name in re.findall(r"</([\w:.-]+)>", text)}

    def stand_in(tag: re.Match[str]) -> str:
        name, rest = tag[2].lower(), tag[3].strip()
        is_cocoa = _COCOA.fullmatch(tag[0])
        if not (is_cocoa or _ATTRIBUTES.fullmatch(tag[3])):
            return tag[0]  # an editor's own words, as in <a leaf is lost>
        if is_cocoa or re.fullmatch(_EMPTY, name):
            return "\n" if name in ("br", "lb") else " "
        if re.fullmatch(_BLOCKS, name) and (name != "s" or name in closed):
            return "\n\n"
        if re.fullmatch(_INLINE, name):
            return "" if name in closed or rest else tag[0]  # or an editor's letter, as in m<a>n
        return " " if name in closed or rest else tag[0]

    return _TAG.sub(stand_in, text)


def _spelt_out(entity: re.Match[str]) -> str:
    name = entity[1]
    return html.unescape(f"&{name};") if name[0] == "#" else html.entities.html5.get(f"{name};", entity[0])
