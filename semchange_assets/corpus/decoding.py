"""Bytes to text."""

import re

from bs4.dammit import UnicodeDammit

from semchange_assets.corpus.texts import Unreadable

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")


def decode(data: bytes, encoding: str | None = None) -> str:
    text = UnicodeDammit(data, [encoding] if encoding else [], user_encodings=["utf-8", "cp1252"])
    if text.unicode_markup is None or len(_CONTROL.findall(text.unicode_markup[:8192])) > 2:
        raise Unreadable("it is a binary file, not text")
    return text.unicode_markup
