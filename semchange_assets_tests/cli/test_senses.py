"""word, gloss and evaluate, on a corpus in which rock gains a sense in 1750."""

import math

import pytest

from semchange_assets_tests.small_project import build, edit_settings, rows, semchange, write_sense_project


@pytest.fixture(scope="module")
def tracked(tmp_path_factory):
    root = write_sense_project(tmp_path_factory.mktemp("senses"))
    build(root, "sense_events", "token_index")
    return root


def test_word_gives_counts_company_senses_and_events(tracked):
    said = semchange(tracked, "word", "Rock").stdout
    assert "rock: 180 uses" in said
    assert f"hard {14 + math.log2(2 * 40 / (80 + 40)):.1f}" in said
    assert "cover 100 of the 180 uses (55.6%)" in said
    assert (
        "First clustered 1750: new company, perhaps a new sense (jazz, opera). Listed so by 0 of 40 authors "
        "before and 16 of 32 "
        "after" in said
    )
    assert "1700, Author 1700-0" in said


@pytest.mark.parametrize(
    ("word", "why"),
    [
        ("rocks", "does not occur"),
        ("saw", "a form of see"),
        ("hard", "never tagged as a common noun"),
        ("widow", "no text lists it"),
    ],
)
def test_a_word_without_senses_says_why(tracked, word, why):
    assert why in semchange(tracked, "word", word).stdout


def test_a_word_that_is_not_tracked_is_looked_up_all_the_same(tracked, tmp_path):
    root = write_sense_project(tmp_path)
    edit_settings(root, "[senses]", '[senses]\nwords = "sand"')
    build(root, "sense_events", "token_index")
    assert rows(root, "select distinct word from sense_events") == [("sand",)]
    assert semchange(root, "word", "rock").stdout == semchange(tracked, "word", "rock").stdout


def test_gloss_marks_what_has_changed_since_and_keeps_text_as_text(tracked, tmp_path):
    text = tmp_path / "letter.txt"
    text.write_text(
        "The rockes stood by the widow, <script>alert(1)</script> and the sand.", encoding="utf-8"
    )
    semchange(tracked, "gloss", text, "--year", 1710, "--output", tmp_path / "early.html")
    page = (tmp_path / "early.html").read_text(encoding="utf-8")
    assert page.count("<button") == 1
    assert ">rockes</button>" in page
    assert "<b>gravel, sand</b>" in page
    assert "<script>" not in page
    assert "0 noun(s) marked" in semchange(tracked, "gloss", text, "--year", 1790).stderr
    assert "cannot speak for 1600" in semchange(tracked, "gloss", text, "--year", 1600, status=2).stderr
    assert (
        "already there"
        in semchange(tracked, "gloss", text, "--year", 1710, "--output", text, status=2).stderr
    )


def test_evaluate_scores_each_class_and_counts_the_rest_apart(tracked, tmp_path):
    table = tmp_path / "events.csv"
    table.write_text(
        "My events\n\nTerm;Kind;Year;Words\nRock;new  sense;1735;jazz, blues\nrock;novel_related;1750;jazz\n"
        "rock;broadening;1750;tide\nsand;stable;1700;\nrock;new sense;1955;\n;new sense;1750;\n",
        encoding="utf-8",
    )
    said = semchange(tracked, "evaluate", "senses", table).stdout
    lines = [line.split() for line in said.splitlines()]
    assert ["novel_unrelated", "1", "1", "1", "1", "0", "15"] in lines
    assert ["novel_related", "1", "1", "0", "0"] in lines
    assert ["evolved", "1", "0", "0", "0"] in lines
    assert "1 outside the corpus, 1700 to 1790: rock 1955" in said
    assert "1 with no term: row 9" in said
    table.write_text("term,kind,year\nrock,nwe,1750", encoding="utf-8")
    assert "Row 2" in semchange(tracked, "evaluate", "senses", table, status=2).stderr
