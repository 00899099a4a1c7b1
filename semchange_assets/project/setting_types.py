"""The kinds of value in `semchange.toml`, read as leniently as people type them."""

import codecs
import re
from contextlib import suppress
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from semchange_assets.project.word_classes import UNIVERSAL_POS

LONGEST_NAME = 150  # it becomes part of files' names, which have 255 characters at most


def as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


def lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _upper(value: object) -> object:
    return value.strip().upper() if isinstance(value, str) else value


def _not_a_switch(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value


def plain_name(name: str) -> str:
    if not (name.isascii() and name.replace("_", "").isalnum()):
        raise ValueError("a study's name may hold only the letters a to z, digits and _, as in to_death")
    if len(name) > LONGEST_NAME:
        raise ValueError(f"a study's name may have {LONGEST_NAME} characters, and this has {len(name)}")
    return name


def known_encoding(name: str) -> str:
    try:
        return codecs.lookup(name).name
    except LookupError:
        raise ValueError("should be an encoding, such as utf-8, cp1250 or mac-roman") from None


def language_code(code: str) -> str:
    if not (code.isascii() and code.isalpha() and len(code) in (2, 3)):
        raise ValueError(
            "should be an ISO code, such as en or de; one of three letters, such as ang, if it has no other"
        )
    return code


def _name_pattern(value: object) -> bool | str:
    if isinstance(value, bool):
        return value
    with suppress(re.error):
        if isinstance(value, str) and re.compile(value).groups:
            return value
    raise ValueError(r"should be true, or a regular expression with the date in brackets, as '^(\d{4})_'")


NamePattern = Annotated[bool | str, BeforeValidator(_name_pattern)]
Number = BeforeValidator(_not_a_switch)
Year = Annotated[int, Field(ge=1, le=9999), Number]
Count = Annotated[int, Field(ge=1), Number]
Share = Annotated[float, Field(ge=0, le=1), Number]
Word = Annotated[str, Field(min_length=1), BeforeValidator(lower)]
Words = Annotated[list[Word], Field(min_length=1), BeforeValidator(as_list)]
Texts = Annotated[list[Annotated[str, Field(min_length=1)]], BeforeValidator(as_list)]
FilePath = Annotated[str, Field(min_length=1)]
WordClass = Annotated[
    Literal[
        "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN", "SCONJ",
        "VERB", "X",
    ],
    BeforeValidator(_upper),
]  # fmt: skip

FORMATS = (
    "text", "gutenberg", "tei", "alto", "hansard", "parlparse", "clmet", "coha", "coha_wlp", "vertical",
    "conllu", "word_tag", "lemmas", "csv", "excel", "parquet", "jsonl", "json",
)  # fmt: skip


def word_and_class(written: str) -> str:
    lemma, slash, word_class = (part.strip() for part in written.partition("/"))
    if slash and word_class.upper() not in UNIVERSAL_POS:
        raise ValueError(f"after the / should come a word class: one of {', '.join(UNIVERSAL_POS)}")
    if len(lemma.split()) != 1:
        raise ValueError('should be one word. List each in its own quotes: ["train", "car"]')
    return lemma.lower() + slash + word_class.upper()
