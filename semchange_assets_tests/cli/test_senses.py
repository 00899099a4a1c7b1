"""word, gloss and evaluate, on a corpus in which rock gains a sense in 1750."""

import math
import re
import shutil

import pytest

from semchange_assets_tests.small_project import build, edit_settings, rows, semchange, write_sense_project

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def tracked(tmp_path_factory):
    root = write_sense_project(tmp_path_factory.mktemp("senses"))
    build(root, "sense_events", "embeddings")
    return root


def test_word_gives_counts_company_senses_and_events(tracked):
    said = semchange(tracked, "word", "Rock").stdout
    assert "rock: 200 uses" in said
    assert f"hard {14 + math.log2(2 * 40 / (80 + 40)):.1f}" in said
    assert "cover 100 of the 200 uses (50.0%)" in said
    assert (
        "First clustered 1750: a new sense (jazz, opera). Listed so by 0 of 40 authors up to 1749 and 16 "
        "of 32 "
        "from 1760 on" in said
    )
    assert "1700, Author 1700-0" in said
    assert said.index("Senses of rock, in 180 sampled uses") < said.index("rock: 200 uses")
    assert re.search(r"arises.* about 1750", said)


def test_new_company_in_lists_alone_is_no_new_sense(tmp_path):
    build(root := write_sense_project(tmp_path, is_only_listed=True), "sense_events", "embeddings")
    assert rows(root, "select confirmed from sense_events where word = 'rock' and company") == [(False,)]
    assert "1750: new company (jazz, opera)" in semchange(root, "word", "rock").stdout


def test_a_name_outlasts_another_sample_and_a_lost_one_is_reported(tracked, tmp_path):
    root = shutil.copytree(tracked, tmp_path / "copy")
    assert "no sense 9" in semchange(root, "name-sense", "rock", 9, "music", status=2).stderr
    said = semchange(root, "word", "rock").stdout
    semchange(root, "name-sense", "rock", re.search(r"Sense (\d) .* arises", said)[1], "pop music")
    with (root / "sense_names.toml").open("a") as names:
        names.write('[[sense]]\nword = "rock"\nname = "sway"\nexamples = "Please [rock] the baby to sleep."')
        names.write('\n[[sense]]\nword = "rock."\nname = "stone"\nexamples = "A hard [rock]."')
    edit_settings(root, "[senses]", '[usages]\nwords = "rock/noun"\nper_bin = 90\ncontrols = 4\n[senses]')
    build(root, "usage_events")
    assert rows(
        root,
        "select kind like 'novel%', year from usage_events join usage_senses using (word, sense) where "
        "name = 'pop music'",
    ) == [(True, 1750)]
    assert rows(root, "from notes where kind = 'warning' and message like '%“sway”%not applied%'")
    assert rows(root, "from notes where kind = 'warning' and message like '%“rock.”, but no lemma%'")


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
    build(root, "sense_events", "embeddings")
    assert rows(root, "select distinct word from sense_events") == [("sand",)]
    assert semchange(root, "word", "rock").stdout == semchange(tracked, "word", "rock").stdout


def test_gloss_marks_what_has_changed_since_and_keeps_text_as_text(tracked, tmp_path):
    text = tmp_path / "letter.txt"
    text.write_text(
        "The rockes stood by the widow, <script>alert(1)</script> and the sand.", encoding="utf-8"
    )
    semchange(tracked, "gloss", text, "--year", 1710, "--word", "rock", "--output", tmp_path / "early.html")
    page = (tmp_path / "early.html").read_text(encoding="utf-8")
    assert page.count("<button") == 1
    assert ">rockes</button>" in page
    assert "listed with gravel, sand." in page
    assert "sampled uses have sense" in page
    assert "<script>" not in page
    assert "0 word(s) marked" in semchange(tracked, "gloss", text, "--year", 1790).stderr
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
    assert any(line[:3] == ["rock", "novel_related", "1750"] and line[4:] == ["1750"] * 2 for line in lines)
    assert "1 outside the corpus, 1700 to 1790: rock 1955" in said
    assert "1 with no term: row 9" in said
    table.write_text("term,kind,year\nrock,nwe,1750", encoding="utf-8")
    assert "Row 2" in semchange(tracked, "evaluate", "senses", table, status=2).stderr
