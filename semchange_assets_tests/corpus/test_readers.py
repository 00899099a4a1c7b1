"""Each format, on small invented files."""

import datetime
import io
import json

import polars as pl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from semchange_assets_tests.corpus.samples import SAMPLES, read, tei, tokens_of


def passages(body):
    (text,) = read("a.xml", tei(body))
    return text.passages


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('<p>con<g ref="char:EOLhyphen"/>\n  <pb n="2"/>\ntinue</p>', "continue"),
        ('<p>con<g ref="char:EOLunhyphen"/><note>A gloss.</note>tinue it</p>', "continue it"),
        ('<p>be<gap extent="1 letter">\n  <desc>•</desc>\n  </gap>ore it</p>', "be•ore it"),
        (
            '<p>a <gap reason="foreign"><desc>〈 in non-Latin alphabet 〉</desc></gap> word</p>',
            "a 〈◊〉 word",
        ),
        ('<p>\n <seg rend="decorInit">N</seg>Owe then</p>', "NOwe then"),
        ('<p><seg rend="decorInit">T</seg>\n <hi>HE</hi> end</p>', "THE end"),
        ('<p>the<g ref="char:cmbAbbrStroke">̄</g> y<hi rend="sup">e</hi> King</p>', "thē ye King"),
        (
            "<p>put <note><p>See above.</p></note>to<fw>Catchword</fw>death<note>x</note>.</p>",
            "put to death.",
        ),
        (
            '<p>a consti-<lb/>tution and a pro<lb break="no"/>mise<lb/>kept</p>',
            "a constitution and a promise kept",
        ),
        ("<p><choice><reg>love</reg><orig>loue</orig></choice> <del>not</del> me</p>", "loue me"),
        ("<lg><l>I die</l><l>for thee</l></lg>", "I die for thee"),
    ],
)
def test_tei_words_are_whole_and_furniture_is_gone(body, expected):
    assert passages(body) == [expected]


def test_a_stage_direction_leaves_the_sentence_that_it_interrupts():
    body = "<sp><speaker>Ann.</speaker><p>I am bored <stage>Yawns.</stage> to death.</p></sp>"
    assert passages(body) == ["I am bored to death.", "Yawns."]


@pytest.mark.parametrize(
    ("source", "date"),
    [
        ("<biblFull><publicationStmt><date>[1599?]</date></publicationStmt></biblFull>", "[1599?]"),
        (
            '<bibl type="digitalSource"><date>2000</date></bibl><bibl type="firstEdition"><date>1895</date></bibl>',
            "1895",
        ),
        ("<bibl><author>A. Poet <date>1650</date></author><date when='1701-02-03'/></bibl>", "1701-02-03"),
        ("<bibl><publisher>Project Gutenberg</publisher><date>2008</date></bibl>", None),
        ('<bibl><date notBefore="1690" notAfter="1710"/></bibl>', "1690 to 1710"),
        ("<p>Born digital.</p>", None),
    ],
)
def test_the_date_is_never_the_digital_editions(source, date):
    (text,) = read("a.xml", tei("<p>Words.</p>", source))
    assert text.date == date


def test_tokenised_tei_keeps_its_tags():
    body = '<p><s><w pos="PRON" lemma="he">He</w><w pos="VERB" lemma="hie">hied</w><pc pos="PUNCT">.</pc></s></p>'
    assert tokens_of(read("a.xml", tei(body))[0]) == [
        ("He", "he", "PRON"),
        ("hied", "hie", "VERB"),
        (".", None, "PUNCT"),
    ]


@pytest.mark.parametrize("name", SAMPLES)
def test_each_format_is_recognised_and_read(name):
    content, format, date, expected = SAMPLES[name]
    (text,) = read(name, content)
    assert (text.format, text.problem, text.date, text.passages) == (format, None, date, expected)


WITHOUT_LEMMAS = ["CLMET3_1_1_9.txt", "tagged.txt", "slashed.txt", "claws.txt"]


@pytest.mark.parametrize("name", [*WITHOUT_LEMMAS, "fic_1817_85.wlp.txt", "a.vrt", "a.conllu", "three.txt"])
def test_given_tags_become_universal(name):
    (text,) = read(name, SAMPLES[name][0])
    assert [pos for _, _, pos in tokens_of(text)][:6] == ["PRON", "AUX", "VERB", "ADP", "NOUN", "PUNCT"]
    if name not in WITHOUT_LEMMAS:
        assert tokens_of(text)[2][1] == "bore"


def test_a_marked_lemma_stays_apart_from_the_other_classes():
    (text,) = read("a.txt", "pin_vb a pin\n", format="lemmas")
    assert tokens_of(text) == [("pin", "pin_vb", "VERB"), ("a", "a", None), ("pin", "pin", None)]


def test_settings_overrule_recognition():
    assert read("a.xml", "Plain words.", format="text")[0].passages == ["Plain words."]
    (text,) = read("a.vrt", "<text>\nran\tlope\tVVD\n</text>\n", token_columns=["word", "lemma", "tag"])
    assert tokens_of(text) == [("ran", "lope", "VERB")]


ROWS = [{"Key": "a", "Printed": datetime.date(1901, 5, 3), "Speech": 'One, "two".\n\nThree.'}]


def as_workbook(rows):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "d mmm yy"}) as book:
        sheet = book.add_worksheet()
        for at, row in enumerate([["My speeches"], [], list(rows[0]), *(row.values() for row in rows)]):
            sheet.write_row(at, 0, row)
    return file.getvalue()


def as_parquet(rows):
    pl.DataFrame(rows).write_parquet(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", pl.DataFrame(ROWS).write_csv()),
        ("a.csv", pl.DataFrame(ROWS).write_csv(separator=";").encode("utf-16")),
        ("a.tsv", pl.DataFrame(ROWS).write_csv(separator="\t")),
        ("a.jsonl", pl.DataFrame(ROWS).write_ndjson()),
        ("a.json", json.dumps(ROWS, default=str, indent=1)),
        ("a.xlsx", as_workbook(ROWS)),
        ("a.parquet", as_parquet(ROWS)),
    ],
    ids=lambda value: value[:9] if isinstance(value, str) else "bytes",
)
def test_one_text_to_a_row_under_any_headings(name, content):
    (text,) = read(name, content, columns={"id": "key", "year": "printed", "text": "speech"})
    assert (text.id, text.date[:10], text.passages) == ("a", "1901-05-03", ['One, "two".', "Three."])


def test_one_bad_line_costs_one_text():
    good, bad, also_good = read("a.jsonl", '{"text": "One."}\n{"text": "Tw\n\n{"text": "Three."}\n')
    assert (good.passages, also_good.passages, "line 2" in bad.problem) == (["One."], ["Three."], True)


@pytest.mark.parametrize(
    ("printed", "expected"),
    [
        ("the consti-\ntution stands", ["the constitution stands"]),
        ("a well-\nknown man, well-known", ["a well-known man, well-known"]),
        ("an Anglo-\nSaxon word--\nand more", ["an Anglo-Saxon word-- and more"]),
        ("put to\n\n- 12 -\n\ndeath there.\n\nNext.", ["put to death there.", "Next."]),
        ("he was sta-\n\n[13]\n\nrved", ["he was starved"]),
        ("the har\nbor and the con\nference and the rail\nroad and the gov\nernor", None),
    ],
)
def test_plain_text_is_made_whole(printed, expected):
    expected = expected or ["the harbor and the conference and the rail road and the governor"]
    words = {"harbor", "conference", "railroad", "rail", "road", "governor"}
    assert read("a.txt", printed, is_word=words.__contains__)[0].passages == expected


paragraphs = st.lists(
    st.lists(st.text("abcdeé’ſ&<", min_size=1, max_size=6).map("w{}".format), min_size=1, max_size=12).map(
        " ".join
    ),
    min_size=1,
    max_size=4,
)


@given(paragraphs, st.sampled_from(["\n", "\r\n", "\r"]), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_wrapping_line_ends_and_encoding_change_nothing(written, newline, encoding):
    wrapped = (newline * 2).join(paragraph.replace(" ", f" {newline}", 2) for paragraph in written)
    assert read("a.txt", wrapped.encode(encoding))[0].passages == written


@given(paragraphs, st.data())
def test_markup_anywhere_in_a_word_changes_nothing(written, data):
    marks = st.sampled_from(
        ["", "", '<g ref="char:EOLhyphen"/>', "<hi/>", "<!-- aside -->", '<lb break="no"/>']
    )
    escaped = {"&": "&amp;", "<": "&lt;"}

    def marked(word):
        return "".join(data.draw(marks) * bool(at) + escaped.get(sign, sign) for at, sign in enumerate(word))

    assert passages("".join(f"<p>{' '.join(map(marked, each.split()))}</p>" for each in written)) == written
