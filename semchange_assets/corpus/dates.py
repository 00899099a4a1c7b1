"""Reading the year from a date as catalogues, title pages and spreadsheets write it."""

import re
import unicodedata
from typing import NamedTuple

from semchange_assets.corpus.texts import Unreadable

LATEST_YEAR = 2199

_YEAR = r"(?<!\d)[12]\d{3}(?!\d)"
_MONTH, _DAY = r"(?:0?[1-9]|1[0-2])", r"(?:0?[1-9]|[12]\d|3[01])"
_NUMERIC_DAY = re.compile(rf"(?<!\d)([12]\d{{3}})([-/.]){_MONTH}\2{_DAY}(?!\d)(?:[t ]\d\d?:\d\d\S*)?")
_COMPACT_DAY = re.compile(r"([12]\d{3})(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])")
_WHOLE_NUMBER = re.compile(r"([12]?)[,.' ]?(\d{3})(?:[.,]0+)?")
_CORRECTION = re.compile(rf"(?:i\. ?e\.|\bie\b|recte|\[(?!.*reprint))(?=.*{_YEAR})")
_SHORT_RANGE = re.compile(rf"({_YEAR})\W{{0,2}}?(?:-|/|or|to)\W{{0,2}}(\d{{1,2}})(?!\d)")
_UNKNOWN_DIGITS = re.compile(r"(?<![\d-])(?:([12]\d\d)[-?ux_]|([12]\d)[-?ux_]{2})(?![\da-z])")
_DECADE = re.compile(r"(?<!\d)([12]\d\d0)'?s\b")
_CENTURY = re.compile(r"(?<!\d)(\d\d)(?:st|nd|rd|th)(?=(?:\W+\w+)?\W+c(?:ent\w*)?\b|\W*c(?:ent\w*)?\b)")
_OPEN_ENDED = re.compile(r"\b(before|after|pre|post|ante|since|until|bce?)\b|[<>]|\bb\.c\.")
_ROMAN_RUN = re.compile(r"\bm(?:[.,]? ?[mdclxvij])+\b")
_ROMAN = re.compile(r"m(m|cm|cd|d?c{0,4})(xc|xl|l?x{0,4})(ix|iv|v?i{0,4})")
_ROMAN_VALUES = {"m": 1000, "d": 500, "c": 100, "l": 50, "x": 10, "v": 5, "i": 1}


class Years(NamedTuple):
    """The years that a date allows. A probable year, such as `[1599?]` or `c. 1750`, counts as that year."""

    earliest: int
    latest: int


def parse_date(written: str) -> Years:
    date = re.sub(r"[‐-―−]", "-", " ".join(unicodedata.normalize("NFKC", written).lower().split()))
    if number := _WHOLE_NUMBER.fullmatch(date):
        date = number[1] + number[2]
        if 100 <= int(date) < 1000:
            return Years(int(date), int(date))
    if day := _COMPACT_DAY.fullmatch(date):
        date = day[1]
    if _OPEN_ENDED.search(date):
        raise Unreadable(f"its date, {written!r}, is open-ended; give a year or a range such as 1750-1755")
    date = _NUMERIC_DAY.sub(r"\1", date)
    # A cataloguer's year in brackets overrules the title page's: 1684 [i.e. 1686], 1706 [1705].
    for correction in reversed(list(_CORRECTION.finditer(date))):
        printed = date[: correction.start()]
        if not re.search(r"(-|/|\bto|\band|\bor|,)\W*$", printed) or not correction[0].startswith("["):
            date = date[correction.end() :]
            break
    years = [year for year in _years_in(date) if year <= LATEST_YEAR] or _roman_years(date)
    if not years:
        raise Unreadable(f"its date, {written!r}, holds no year; write the year with four digits")
    return Years(min(years), max(years))


def _years_in(date: str) -> list[int]:
    years = [int(year) for year in re.findall(_YEAR, date)]
    for first, ending in _SHORT_RANGE.findall(date):
        last = int(first[: -len(ending)] + ending)
        if last > int(first):
            years.append(last)
        elif int(ending) == 0 or int(ending) > 12:  # otherwise it is a month, as in 1750-05
            years.append(last + 10 ** len(ending))
    for first in _DECADE.findall(date):
        years.append(int(first) + (99 if first.endswith("00") else 9))
    for decade, century in _UNKNOWN_DIGITS.findall(date):
        known = decade or century
        years += [int(known.ljust(4, "0")), int(known.ljust(4, "9"))]
    if not years:
        for ordinal in _CENTURY.findall(date):
            years += [max(1, (int(ordinal) - 1) * 100), int(ordinal) * 100 - 1] if int(ordinal) else []
    return years


def _roman_years(date: str) -> list[int]:
    years = []
    for run in _ROMAN_RUN.findall(date):
        numeral = re.sub(r"[., ]", "", run).replace("j", "i")
        if _ROMAN.fullmatch(numeral):
            values = [_ROMAN_VALUES[letter] for letter in numeral]
            following = [*values[1:], 0]
            years.append(
                sum(-now if now < then else now for now, then in zip(values, following, strict=True))
            )
    # Below the age of print it is more likely a word or initials: "mix", "M. C."
    return [year for year in years if year >= 1450]
