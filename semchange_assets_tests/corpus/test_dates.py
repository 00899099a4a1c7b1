from contextlib import suppress
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from semchange_assets.corpus.authors import author_name
from semchange_assets.corpus.concordance import read_concordance
from semchange_assets.corpus.dates import parse_date, place_date
from semchange_assets.corpus.texts import Unreadable
from semchange_assets.project.bins import bins_from_edges

YEARS = {
    850: ["850", "0850", "0850-03-01", "0850-03", "c. 850", "ca.850", "[850?]", "AD 850", "850 A.D.", "850 CE",
          "850 n. Chr.", "850 apr. J.-C.", "850 d.C.", "3 May 850", "c850[s. XII (1150)]", "850 (MS 1050)"],
    79: ["AD 79", "0079", "79 n. Chr."],
    1215: ["c1215[s. XVIII (1760-1780)]", "1215[s. XV (c1470)]", "a1215[s. XVI (1512)]", "c1215[s. XIV]",
           "1215 [s. XIII]", "1215 (copia del siglo XV)", "1215 [15th c.]", "1215 (Abschrift 15. Jh.)",
           "1215 nach Christus", "1215 après J.-C."],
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
        *(
            (each, (1700, 1799))
            for each in (
                "18. Jahrhundert",
                "18. Jh.",
                "2. Hälfte 18. Jh.",
                "XVIIIe siècle",
                "XVIIIème s.",
                "18e siècle",
                "s. XVIII",
                "siglo XVIII",
                "sec. XVIII",
                "XVIII secolo",
                "18de eeuw",
                "XVIII век",
                "1700-talet",
                "late 18th-century",
                "1st half of the 18th century",
                "18th c.",
                "saec. xviii",
                "s. XVIII 2/2",
            )
        ),
        *(
            (each, (1600, 1799))
            for each in (
                "17th-18th century",
                "17th or 18th centuries",
                "17./18. Jh.",
                "ss. XVII-XVIII",
                "XVIIe-XVIIIe siècles",
                "late 17th to early 18th century",
            )
        ),
        *((each, (1750, 1759)) for each in ("1750er", "1750er Jahre", "années 1750")),
        *(
            (each, (950, 1050))
            for each in (
                "950-1050",
                "950/1050",
                "c. 950-c. 1050",
                "between 950 and 1050",
                "written 950-1050",
                "0950-1050",
            )
        ),
        ("850-99", (850, 899)),
        ("850s", (850, 859)),
        ("9th century", (800, 899)),
        ("AD 50-150", (50, 150)),
        ("1750 bis 1755", (1750, 1755)),
        ("1215 [1470]", (1215, 1470)),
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
        "79",
        "p. 123",
        "S. 12",
        *(
            "nach 1750",
            "vor 1750",
            "avant 1750",
            "après 1750",
            "antes de 1750",
            "dopo il 1750",
            "bis 1750",
            "после 1750",
        ),
    ],
)
def test_no_year_is_guessed(written):
    with pytest.raises(Unreadable):
        parse_date(written)


@pytest.mark.parametrize(
    "written",
    ["-1200", "−450", "c. -450", "1200 v. Chr.", "1200 av. J.-C.", "44 BC", "1200BCE", "cent. 2 B. C.", "1200 a.C.",
     "1200 a. de C.", "s. V a.C.", "1200 до н. э.", "50 BC-AD 20", "1200 f.Kr."],
)  # fmt: skip
def test_a_year_bc_is_refused_as_such(written):
    with pytest.raises(Unreadable, match="is BC"):
        parse_date(written)


def test_two_digits_are_a_year_only_where_the_bins_go_back_so_far():
    bins = bins_from_edges([1, 101, 1001, 1101])
    assert place_date("79", bins) == ((79, 79), bins[0])
    assert place_date("1200", bins) == ((1200, 1200), None)
    for written, own, reason in (("79", bins[1:], "no year"), ("990-1010", bins, "either side")):
        with pytest.raises(Unreadable, match=reason):
            place_date(written, own)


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
    "written", [None, "", "Anonymous", "anon.", "[Anon]", "Unknown", "N/A", "?", "A Lady", "ANÓNIMO", "Anônimo", "Autore anonimo", "Unbekannt",
    "Verfasser unbekannt", "unbekannter Autor", "onbekend", "[Auctor incertus]", "VV. AA.", "AA.VV.", "inconnu",
    "Аноним", "Неизвестный автор", "Varios autores", "o. V.", "佚名"]
)  # fmt: skip
def test_anonymous_is_no_author(written):
    assert author_name(written) is None


def test_an_exported_concordance_keeps_its_ranges(tmp_path):
    (path := tmp_path / "hits.csv").write_text(
        "left,match,right,year,last_year\na,b,c,1650,1699\nd,e,f,1660,1660\n"
    )
    read = read_concordance(path, "study", bins_from_edges([1650, 1700]))
    assert ([(hit["year"], hit["last_year"]) for hit in read.hits], read.headings) == (
        [(1650, 1699), (1660, 1660)],
        [],
    )
