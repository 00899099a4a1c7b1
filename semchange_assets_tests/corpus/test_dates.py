from contextlib import suppress
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from semchange_assets.corpus.authors import author_name
from semchange_assets.corpus.dates import parse_date
from semchange_assets.corpus.texts import Unreadable

YEARS = {
    1599: ["1599", "[1599?]", "1599?]", "1599.", " 1599.0", "1,599", "Anno 1599.", "M.D.XCIX.", "M. D. XC. IX."],
    1686: ["1684 [i.e., 1686].", "1684 [i.e. 1686]", "1684, i.e. 1686", "[1684, i.e. 1686]", "1687 [1686]"],
    1764: ["MDCCLXIV", "MDCCLXIV. [1764]", "mdcclxiiij", "M,DCC,LXIV.", "MDCCLIV [1764]", "Printed in MDCCLXIV"],
    1750: ["c. 1750", "ca.1750", "circa 1750", "c1750", "1750-05", "1750 [reprinted]", "１７５０"],
    1705: ["1705 [reprinted 1760]", "1705 (2nd ed. 1712)", "1960 [first published 1705]", "1705 (Evening Post)",
           "Evening Post, 1705", "1705-00-00", "1705-??-??", "17050000", "Sun, 3 May 1705 10:00:00 +1100"],
    1801: ["3 May 1801", "May 3, 1801", "1801-05-03", "1801/5/3", "03/05/1801", "3.5.1801", "18010503",
           "1801-05-03 00:00:00", "1801-05-03T10:30:00+0100", "the 3. of May 1801.", "3-May-1801", "1801.05.03"],
}  # fmt: skip


@pytest.mark.parametrize(
    ("written", "year"), [(each, year) for year, dates in YEARS.items() for each in dates]
)
def test_one_year(written, year):
    assert parse_date(written) == (year, year)


@pytest.mark.parametrize(
    ("written", "years"),
    [
        ("1750-55", (1750, 1755)),
        ("1750–5", (1750, 1755)),
        ("1749/50", (1749, 1750)),
        ("1699/00", (1699, 1700)),
        ("1748-1752", (1748, 1752)),
        ("1748-[1752]", (1748, 1752)),
        ("[between 1690 and 1710?]", (1690, 1710)),
        ("1649 or 50", (1649, 1650)),
        ("1750s", (1750, 1759)),
        ("[175-?]", (1750, 1759)),
        ("17--", (1700, 1799)),
        ("18th century", (1700, 1799)),
        ("1760 [preface 1705]", (1705, 1760)),
        ("17500101 to 17511231", (1750, 1751)),
    ],
)
def test_a_range(written, years):
    assert parse_date(written) == years


@pytest.mark.parametrize(
    "written",
    [
        "n.d.",
        "3/5/01",
        "May-01",
        "36526",
        "after 1750",
        "post 1750",
        "1750 [or later]",
        "mix",
        "0",
        "?",
        "9999",
    ],
)
def test_no_year_is_guessed(written):
    with pytest.raises(Unreadable):
        parse_date(written)


@given(
    st.dates(date(1000, 1, 1), date(2100, 1, 1)),
    st.sampled_from(
        [
            "%Y-%m-%d",
            "%d %B %Y",
            "%b %d, %Y",
            "%d/%m/%Y",
            "%m/%d/%Y",
            "%d.%m.%Y",
            "%Y%m%d",
            "%A %d %B %Y",
            "%Y/%m/%d",
        ]
    ),
)
def test_any_day_in_any_spelling_gives_its_year(day, spelling):
    assert parse_date(day.strftime(spelling)) == (day.year, day.year)


@given(st.integers(1450, 2030))
def test_any_roman_year(year):
    numeral, left = "", year
    for value, letters in zip(
        [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1],
        ["M", "CM", "D", "CD", "C", "XC", "L", "XL", "X", "IX", "V", "IV", "I"],
        strict=True,
    ):
        numeral, left = numeral + letters * (left // value), left % value
    assert parse_date(numeral) == (year, year)


@settings(max_examples=400)
@given(st.text("0123456789 -/.,[]?ie.mdclxvs", max_size=20) | st.text(max_size=12))
def test_anything_gives_ordered_years_or_a_reason(written):
    with suppress(Unreadable):
        earliest, latest = parse_date(written)
        assert 1 <= earliest <= latest <= 2199


@pytest.mark.parametrize(
    "written",
    ["Defoe, Daniel, 1661?-1731", "Defoe, Daniel, 1661?-1731.", "DEFOE, Daniel", "daniel defoe", "[Daniel Defoe]",
     "Defoe, Daniel (1660-1731)", "Daniel  Defoe (1660–1731)", "Defoe, Daniel, d. 1731", "Defoe, Daniel, Sir, fl. 1700",
     "Defoe, Daniel [pseud.] (1660-1731).", "Defoe,Daniel"],
)  # fmt: skip
def test_one_author_however_written(written):
    assert author_name(written) == "Daniel Defoe"


def test_different_authors_stay_different():
    names = ["Charles I, King of England, 1600-1649", "Charles II, King of England, 1630-1685", "Author 12",
             "Author 13", "Author10, Ann", "Author42, Ann", "Clerk 1001, Ann", "Clerk 1002, Ann", "Clerk (11)",
             "Clerk (12)", "Wells, H. G.", "Wells, Helena", "John Adams", "John Quincy Adams"]  # fmt: skip
    assert len(set(map(author_name, names))) == len(names)


@pytest.mark.parametrize(
    "written", [None, "", "Anonymous", "anon.", "[Anon]", "Unknown", "N/A", "?", "A Lady"]
)
def test_anonymous_is_no_author(written):
    assert author_name(written) is None
