"""Reading the year from a date as catalogues, title pages and spreadsheets write it."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from semchange_assets.corpus.texts import Unreadable
from semchange_assets.project.bins import Bin, bins_touching

LATEST_YEAR = 2199
LARGEST_CORRECTION = 25  # years; a much later year in brackets may be a copy's

_YEAR = r"(?<!\d)[12]\d{3}(?!\d)"
_MONTH, _DAY = r"(?:0?\d|1[0-2]|[?xu]{2})", r"(?:[0-2]?\d|3[01]|[?xu]{2})"  # 00 and ?? are unknown
_MONTH_NAME = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_NUMERIC_DAY = re.compile(rf"(?<!\d)([12]\d{{3}})([-/.]){_MONTH}\2{_DAY}(?!\d)")
_COMPACT_DAY = re.compile(r"(?<![\d.-])([12]\d{3})(?:0\d|1[0-2])(?:[0-2]\d|3[01])(?!\d)")
_TIME = re.compile(
    r"(?:(?<=\d)t|\b)\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[a-z]{1,4}\b)?(?: ?[+-]\d\d:?(?:\d\d)?\b)?"
)
_WHOLE_NUMBER = re.compile(r"([12]?)[,.' ]?(\d{3})(?:[.,]0+)?")
_CORRECTION = re.compile(rf"(?:i\. ?e\.|\bie\b|recte|\[)(?=.*{_YEAR})")
_ASIDE = re.compile(r"\[[^\[\]]*\]|\([^()]*\)")
# The words of a date. Brackets that hold any others are a remark.
_OF_A_DATE = re.compile(
    r"\b(?:i|e|ie|recte|c|ca|circa|about|or|and|to|between|s|st|nd|rd|th|n|o|ns|os|anno|sic|probably|actually"
    rf"|not|before|after|later|earlier|{_MONTH_NAME}|[mdclxvij]+)\b"
)
_ORIGIN = re.compile(r"\b(?:first|1st|orig\w*|written|composed|of)\b")
_SHORT_RANGE = re.compile(rf"({_YEAR})\W{{0,2}}?(?:-|/|or|to)\W{{0,2}}(\d{{1,2}})(?!\d)")
_UNKNOWN_DIGITS = re.compile(r"(?<![\d-])(?:([12]\d\d)[-?ux_]|([12]\d)[-?ux_]{2})(?![\da-z])")
_DECADE = re.compile(
    r"(?<!\d)([12]\d\d0)(?:['’]?s\b|-?(?:er|tal|luk|е|х))"
    r"|\b(?:années|jaren|anni|años|anos) ([12]\d\d0)(?![\d-])"
)
_TO = r" ?(?:-|/|&|\b(?:to|or|and|bis|und|oder|et|ou|y|à|tot)\b) ?"
_ORDINAL = r"(?:[12]?\d|[ivx]+)(?:st|nd|rd|th|-?[eè]me|i?er?|[sd]t?e|o|°|\.)?"
_ORDINALS = rf"(?<![\w/])({_ORDINAL}(?:-?{_TO}(?:(?:early|mid|late)\W)?{_ORDINAL})*)"
_CENTURY = re.compile(
    rf"{_ORDINALS}[ -]?(?:c|cent\w*|jh\w*|jahrh\w*|si[eè]cles?|eeuw|sec\w*|årh\w*|stol\w*|вв?|век\w*"
    r"|w|wiek\w*|(?<=[ivxe] )s)\b"
    rf"|\b(?:ss?[.,](?= ?[ivx])|(?:cent|saec|s[eé]c|sigl)\w*\.?) ?{_ORDINALS}(?![^\W\d])"
)
# Years before 1000 are read only where the date holds nothing else, since they look like any other number.
_EARLY = re.compile(
    rf"(?:(?:\d\d?\w*\.? )?{_MONTH_NAME} (?:\d\d?, )?)?(?P<first>0\d{{3}}|[1-9]\d\d)"
    rf"(?:(?P<decade>(?<=0)'?s)|-{_MONTH}-{_DAY}|{_TO}(?P<last>\d{{1,4}}))?"
)
_INTO_THE_1000S = re.compile(rf"(?<![\d/.-])([5-9]\d\d)\??{_TO}(?:ca?\.? ?)?1[01]\d\d(?!\d)")
_ABOUT = re.compile(r"\b(?:circa|ca?|about|around|between|anno|um|vers)(?![a-z])\.?|[\[\]()?~]|\.$")
_AD = re.compile(
    r"(?<![a-z])(?:a\.? ?d|c\.? ?e|n(?:\.|ach|a) ?chr\w*|ap(?:r|r[eè]s)?\.? ?j\W*c|d\. ?(?:de )?c)\b\.?"
)
_BC = re.compile(
    r"^(?:ca?\.? ?)?\W?- ?\d|(?<![a-z])(?:b\.? ?c\.?e?|v(?:\.|oo?r)? ?(?:chr\w*|u\. ?z)|av(?:ant)?\.? ?j\W*c"
    r"|f\.? ?kr|p\. ?n\. ?e|до н\. ?э)\b|[\divx] ?a(?:\.|ntes|vanti)? ?(?:de )?c(?:hr\w*|risto)?\b|前\d"
)
_OPEN_ENDED = re.compile(
    r"\b(?:before|after|since|until|or later|or earlier)\b|(?:^|[\[(])(?:pre|post|ante)\b"
    r"|\b(?:pre|post)-|[<>]|^\W*(?:bis|ab|tot|hasta|до)\b"
    r"|\b(?:nach|vor|seit|avant|apr[eè]s|depuis|antes|despu[eé]s|depois|prima|dopo|voor|na|przed|po|före|før"
    r"|efter|после) (?:\w{1,4}\.? )?\d{3}"
)
_YEAR_IN_A_NAME = re.compile(
    r"(?<!\d)(?:1[0-9]|20)\d\d(?:-(?:1[0-9]|20)\d\d|s(?![a-z])|(?:0\d|1[0-2])(?:[0-2]\d|3[01]))?(?!\d)"
)
_ROMAN_RUN = re.compile(r"\bm(?:[.,]? ?[mdclxvij])+\b")
_ROMAN = re.compile(r"m(m|cm|cd|d?c{0,4})(xc|xl|l?x{0,4})(ix|iv|v?i{0,4})")
_ROMAN_VALUES = {"m": 1000, "d": 500, "c": 100, "l": 50, "x": 10, "v": 5, "i": 1}


class Years(NamedTuple):
    """The years that a date allows. A probable year, such as `[1599?]` or `c. 1750`, counts as that year."""

    earliest: int
    latest: int


def place_date(written: str, bins: Sequence[Bin]) -> tuple[Years, Bin | None]:
    """Its years, and the bin that holds them all; None if they lie outside the bins."""
    years = parse_date(written, may_be_short=bins[0].first < 100)
    touched = next(iter(bins_touching(bins, *years)), None)
    if touched and (years.earliest < touched.first or years.latest > touched.last):
        raise Unreadable(f"its date, {written!r}, could fall on either side of a bin's edge; give one year")
    return years, touched


def parse_date(written: str, may_be_short: bool = False) -> Years:
    """Unless it `may_be_short`, a bare 79 is no year: it more likely stands for 1979, or numbers a period."""
    date = re.sub(r"[‐-―−]", "-", " ".join(unicodedata.normalize("NFKC", written).lower().split()))
    if number := _WHOLE_NUMBER.fullmatch(date):
        date = number[1] + number[2]
    if _BC.search(date):
        raise Unreadable(f"its date, {written!r}, is BC, and years before AD 1 cannot be used")
    date, is_ad = _AD.subn(" ", date)
    if (is_ad or may_be_short) and re.fullmatch(rf"\d\d?(?:{_TO}\d{{1,3}})?", _bare(date)):
        date = re.sub(r"\d+", lambda digits: digits[0].zfill(4), date)
    date = _COMPACT_DAY.sub(r"\1", _NUMERIC_DAY.sub(r"\1", _TIME.sub(" ", date)))
    date = _without_remarks(date)
    if _OPEN_ENDED.search(date):
        raise Unreadable(f"its date, {written!r}, is open-ended; give a year or a range such as 1750-1755")
    # A cataloguer's year in brackets overrules the title page's: 1684 [i.e. 1686], 1706 [1705].
    for correction in reversed(list(_CORRECTION.finditer(date))):
        printed, given = date[: correction.start()], _years_in(date[correction.end() :])
        is_far_later = given and any(year + LARGEST_CORRECTION < given[0] for year in _years_in(printed)[-1:])
        if correction[0] == "[" and is_far_later:
            continue
        if not re.search(r"(-|/|\bto|\band|\bor|,)\W*$", printed) or not correction[0].startswith("["):
            date = date[correction.end() :]
            break
    years = [year for year in _years_in(date) if year <= LATEST_YEAR] or _roman_years(date)
    if not years:
        raise Unreadable(f"its date, {written!r}, holds no year; write the year with four digits")
    return Years(min(years), max(years))


def _without_remarks(date: str) -> str:
    """`1790 [facsimile 1970]` is 1790, and so is `1970 [first published 1790]`."""
    for aside in _ASIDE.findall(date):
        rest = date.replace(aside, " ")
        outside, inside = _years_in(rest) or _roman_years(rest), _years_in(aside)
        has_words = re.search("[a-z]", _OF_A_DATE.sub("", re.sub(r"\d", " ", aside)))
        # A manuscript is dated by its century, as in 1215 [s. XVIII (1760-1780)].
        is_of_a_copy = _CENTURY.search(aside) and max(inside, default=0) + 1 >= min(outside, default=0)
        if not outside or not (has_words or is_of_a_copy):
            continue
        if not inside or is_of_a_copy or min(inside) >= min(outside):
            date = rest
        elif _ORIGIN.search(aside):
            return aside[1:-1]
        else:
            date = f"{min(inside)}-{max(outside)}"
    return date


def date_in_name(name: str, pattern: str | bool = True) -> str:
    """From a file's name or its folders. A `pattern` has the date as its first group."""
    if isinstance(pattern, str):
        if not (found := re.search(pattern, name)) or not found[1]:
            raise Unreadable(f"it has no date: `year_in_name` does not match {name}")
        return found[1]
    dates = sorted(_YEAR_IN_A_NAME.findall(name), key=lambda date: _span(parse_date(date)))
    if not dates:
        raise Unreadable(f"it has no date: there is no year in {name}")
    narrowest = parse_date(dates[0])
    if any(
        not other.earliest <= narrowest.earliest <= narrowest.latest <= other.latest
        for other in map(parse_date, dates)
    ):
        raise Unreadable(
            f"its name holds several years, {' and '.join(dict.fromkeys(dates))}; show which is meant with a "
            r"pattern, as in year_in_name = '^(\d{4})'"
        )
    return dates[0]


def has_year(name: str) -> bool:
    return bool(_YEAR_IN_A_NAME.search(name))


def years_of(dates: Iterable[str | None]) -> list[int]:
    """The distinct years in which those dates begin that can be read."""
    years = set()
    for date in set(filter(None, dates)):
        with suppress(Unreadable):
            years.add(parse_date(date).earliest)
    return sorted(years)


def several_dates(dates: Iterable[str | None]) -> str | None:
    """The doubt about a text whose parts carry these dates."""
    if len(years := years_of(dates)) < 2:
        return None
    return (
        f"its parts are dated {years[0]} to {years[-1]}, yet it counts for one year; give each its own file"
    )


def _span(years: Years) -> int:
    return years.latest - years.earliest


def _years_in(date: str) -> list[int]:
    if not _UNKNOWN_DIGITS.search(date) and (early := _EARLY.fullmatch(_bare(date))):
        return _early_years(early)
    years = [int(year) for year in (*_INTO_THE_1000S.findall(date), *re.findall(_YEAR, date))]
    for first, ending in _SHORT_RANGE.findall(date):
        last = int(first[: -len(ending)] + ending)
        if last > int(first):
            years.append(last)
        elif int(ending) == 0 or int(ending) > 12:  # otherwise it is a month, as in 1750-05
            years.append(last + 10 ** len(ending))
    for first in map("".join, _DECADE.findall(date)):
        years.append(int(first) + (99 if first.endswith("00") else 9))
    for decade, century in _UNKNOWN_DIGITS.findall(date):
        known = decade or century
        years += [int(known.ljust(4, "0")), int(known.ljust(4, "9"))]
    if not years and not _roman_years(date):
        for ordinal in re.findall(r"\d+|\b[ivx]+", " ".join(map("".join, _CENTURY.findall(date)))):
            number = int(ordinal) if ordinal.isdigit() else _roman(ordinal)
            years += [max(1, (number - 1) * 100), number * 100 - 1] if number else []
    return years


def _bare(date: str) -> str:
    return " ".join(_ABOUT.sub(" ", date.strip()).split())


def _early_years(date: re.Match[str]) -> list[int]:
    first = last = int(date["first"])
    if date["decade"]:
        last += 9 if first % 100 else 99
    elif ending := date["last"]:
        last = int(date["first"][: -len(ending)] + ending if len(ending) < 3 else ending)
        if last < first:  # a month, as in 850-03; or the next century, as in 899/00
            last = first if 0 < int(ending) <= 12 else last + 10 ** len(ending)
    return [first, last] if first else []


def _roman(numeral: str) -> int:
    values = [_ROMAN_VALUES[letter] for letter in numeral]
    return sum(-now if now < then else now for now, then in zip(values, [*values[1:], 0], strict=True))


def _roman_years(date: str) -> list[int]:
    years = []
    for run in _ROMAN_RUN.findall(date):
        numeral = re.sub(r"[., ]", "", run).replace("j", "i")
        if _ROMAN.fullmatch(numeral):
            years.append(_roman(numeral))
    # Below the age of print it is more likely a word or initials: "mix", "M. C."
    return [year for year in years if year >= 1450]
