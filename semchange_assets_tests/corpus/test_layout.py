"""Plain text as OCR, PDF converters and web scrapers leave it."""

import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from semchange_assets.tagging.known_words import is_common_word
from semchange_assets_tests.corpus.samples import read

WHOLE = "The carter was worried to death by his creditors."
PAGE_BREAKS = [
    "\n\n", "\r\r\n", "\n\f", "\f", "\n\n\n14\n\n\f", "\n14\n\f15   THE CARTER'S TALE\n", "\n\n[Pg 14]\n\n",
    "\n\n## p. 7 (#15) ####\n\n", "\nPage 14 of 90\n", "\n\n-- 14 --\n\nTHE CARTER\n\n", "\n\nThe Carter's Tale 15\n\n",
    "\n\n\fThe Carter's Tale\n\n", "<br>\n", '<pb n="14"/>\n',
]  # fmt: skip


def passages(text, name="a.txt"):
    (found,) = read(name, text, is_word=is_common_word)
    assert (found.problem, found.doubt) == (None, None)
    return found.passages


@pytest.mark.parametrize("gap", PAGE_BREAKS)
@pytest.mark.parametrize("place", ["worried|to", "to|death", "credi-|tors"])
def test_no_page_break_ends_a_sentence(gap, place):
    broken = WHOLE.replace(place.replace("-|", "").replace("|", " "), place.replace("|", gap))
    assert passages(f"{broken}\n\nHe left.") == [WHOLE, "He left."]


@given(st.integers(30, 70), st.sampled_from(["\n\n", "\r\n\r\n", "\r\r\n"]))
def test_a_blank_line_after_every_line(width, line_end):
    paragraph = (
        f"{WHOLE} They followed him from town to town until Ned Pike paid them off, and then I saw no more of them. "
        * 4
    )
    (joined,) = {" ".join(passages(line_end.join(textwrap.wrap(paragraph, width))))}
    assert joined == paragraph.strip()
    assert all(each.endswith(".") for each in passages(line_end.join(textwrap.wrap(paragraph, width))))


@pytest.mark.parametrize(
    ("printed", "expected"),
    [
        ("CHAPTER II\n\nThe Road\n\nHe left.", ["CHAPTER II", "The Road", "He left."]),
        ("Dear Sir,\n\nI write in haste.", ["Dear Sir,", "I write in haste."]),
        ("He was put to\n\nDeath there.", ["He was put to Death there."]),
        ("He read it to\n\nALL COMERS\n\nwho asked.", ["He read it to who asked.", "ALL COMERS"]),
        ("so we left\n\nthen it rained", ["so we left", "then it rained"]),
        ("A wor- ried man had pre- and post-war debts- all his.", ["A worried man had pre- and post-war debts- all his."]),
    ],
)  # fmt: skip
def test_what_is_joined_and_what_is_not(printed, expected):
    assert passages(printed) == expected


@pytest.mark.parametrize(
    "marked",
    [
        "The carter was <em>worried</em> to&nbsp;de<b>ath</b> by his&#32;creditors.",
        '<p class=first hidden>The carter was worried to <span id="a">death</span><!-- sic --> by his creditors.</p>',
        "The carter was worried to&amp;nbsp;death &lt;br /&gt; by his creditors.<script>var a;</script>",
        "<P 12>\nThe carter was worried to <P 13> death by his creditors.",
    ],
)
def test_markup_is_never_words(marked):
    assert passages(marked) == [WHOLE]
    assert passages('year,text\n1800,"{}"'.format(marked.replace('"', '""')), "a.csv") == [WHOLE]


@pytest.mark.parametrize("text", ["If a <b then c> d.", "A m<a>n <a leaf is lost> &c; and R&D;"])
def test_what_only_looks_like_markup_stays(text):
    assert passages(text) == [text]


def test_garbled_text_is_mended_or_named():
    text = "“She didn’t come—not she,” said Zoë."
    assert passages(text.encode().decode("latin-1")) == [text]
    assert passages(text.encode("cp1252")) == [text]
    assert "`encoding`" in read("a.txt", text.encode("mac-roman"))[0].doubt
    assert read("a.txt", text.encode("mac-roman"), encoding="mac-roman")[0].passages == [text]


def test_gutenberg_volumes_and_notices():
    def volume(body):
        return f"Title: Tales\n\n*** START OF THE PROJECT GUTENBERG EBOOK T ***\n\n{body}\n\n*** END OF THE PROJECT GUTENBERG EBOOK T ***\n\nTerms.\n"

    lines = [f"Line {number}." for number in range(30)]
    noticed = [
        *lines[:15],
        "<<THIS ELECTRONIC VERSION IS\nCOPYRIGHT>>",
        "Give to Project Gutenberg.",
        *lines[15:],
    ]
    assert passages(volume("\n\n".join(noticed)) + volume(WHOLE)) == [*lines, WHOLE]
