"""Bytes to text."""

import re
from typing import NamedTuple

from bs4.dammit import UnicodeDammit

from semchange_assets.corpus.texts import Unreadable

_CONTROL = re.compile(r"[\x00-\x06\x0e-\x19]")
_MISREAD_UTF8 = re.compile("â€|Å¿|Ã[©¨¦¼¶¤]")


class Decoded(NamedTuple):
    text: str
    encoding: str


def decode(data: bytes, encoding: str | None = None) -> Decoded:
    read = UnicodeDammit(data, [encoding] if encoding else [], user_encodings=["utf-8", "cp1252"])
    text = read.unicode_markup
    if text is None or len(_CONTROL.findall(text[:8192])) > 2:
        raise Unreadable("it is a binary file, not text")
    used = read.original_encoding or "utf-8"
    if not used.startswith("utf") and _MISREAD_UTF8.search(text):
        raise Unreadable("it is UTF-8 that is cut short, damaged or mixed with another encoding")
    return Decoded(text, used)
