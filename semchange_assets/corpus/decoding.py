"""Bytes to text."""

import re
from typing import NamedTuple

import ftfy
from bs4.dammit import UnicodeDammit

from semchange_assets.corpus.texts import Unreadable

GARBLING_SAMPLED, CHARACTERS_TO_A_SLIP = 200_000, 10_000

_CONTROL = re.compile(r"[\x01-\x06\x0e-\x19]")
_MISREAD_UTF8 = re.compile("â€|Å¿|Ã[©¨¦¼¶¤]")
# What ftfy could mend begins so. Asking it about every passage would triple the time to read a corpus.
_TWO_SIGNS = re.compile(r"[Â-ô‚√≈¬Γ├][^\x00-\x7f]|[ÂÃ] ")
_GARBLED = re.compile(
    r"[\ufffdÀ-ÅÇ-ÖØ-ÞŽŠƒˆ‰³¹±](?:(?<=\ufffd)|(?<=[a-z]{2}.)(?:[a-z]|(?<=[À-Ž]))|(?<=[ÒÔ])[A-Z][a-z])"
)


class Decoded(NamedTuple):
    text: str
    encoding: str


def decode(data: bytes, encoding: str | None = None) -> Decoded:
    read = UnicodeDammit(data, [encoding] if encoding else [], user_encodings=["utf-8", "cp1252"])
    text = read.unicode_markup
    if text is None or _is_binary(text[:8192]):
        raise Unreadable("it is a binary file, not text")
    used = read.original_encoding or "utf-8"
    if not used.startswith("utf") and _MISREAD_UTF8.search(text):
        raise Unreadable("it is UTF-8 that is cut short, damaged or mixed with another encoding")
    return Decoded(text, used)


def _is_binary(start: str) -> bool:
    """COHA has a NUL for each sign that it could not encode, and OCR leaves a stray control character."""
    return len(_CONTROL.findall(start)) > 2 + len(start) / 100 or start.count("\x00") > 2 + len(start) / 8


def mend_encoding(text: str) -> str:
    """UTF-8 that an earlier program read as something else, as in `wasnâ€™t`."""
    return text if text.isascii() or not _TWO_SIGNS.search(text) else ftfy.fix_encoding(text)


def garbled_word(text: str) -> str | None:
    """One that suggests a wrong encoding, as `wasnÕt` does, if there are too many for slips."""
    sample = text[:GARBLING_SAMPLED]
    signs = [] if sample.isascii() else [sign.start() for sign in _GARBLED.finditer(sample)]
    if len(signs) * CHARACTERS_TO_A_SLIP <= len(sample):
        return None
    before, after = sample[max(0, signs[-1] - 20) : signs[-1]], sample[signs[-1] : signs[-1] + 20]
    return re.split(r"\s", before)[-1] + after.split()[0]
