"""Every form that a message suggests finds, when copied, what was meant."""

import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from semchange_assets.foundation.questions import Found, Scope
from semchange_assets.project.errors import SettingsError
from semchange_assets_tests.corpus.test_documents import make, texts
from semchange_assets_tests.small_project import build, rows, semchange

TEXT = (
    "The baker rang the bell, and the boys will ring it. They starved to death. Her colour went, and "
    "his color goes too. Three lamps stand on the stable. Mary is able to go. I don’t know. He hath the "
    "queen's awful dog, and it walketh awfully. We won't loue a well-known café in Zürich."
)


@pytest.fixture(scope="module")
def lineage(tmp_path_factory):
    return build(make(tmp_path_factory.mktemp("suggested"), texts(("a", 1600, TEXT))), "token_index")


def answer(lineage, written):
    """The matches, and what is said."""
    try:
        found = Found(lineage, written)
    except SettingsError as error:
        return [], str(error)
    return found.lines()["match"].to_list(), " ".join(found.remarks)


@pytest.mark.parametrize(
    ("typed", "suggested", "meant"),
    [
        ("awful*", "'\"awful.*\"'", "awful; awfully"),
        ("awful.*", "'\"awful.*\"'", "awful; awfully"),
        ("^awf", '"awf.*"', "awful; awfully"),
        ("r?ng", '"r.ng"', "rang; ring"),
        ("colou?r", '"colou?r"', "colour; color"),
        ("+able", '".+able"', "stable"),
        ("*eth", '[form=".*eth"%c]', "walketh"),
        ("lou*", '[form="lou.*"%c]', "loue"),
        ("{go}", '[lemma="go"]', "went; goes; go"),
        ("starved * death", '"starved" []? "death"', "starved to death"),
        ("don't *", '"do" "not" []', "don’t know"),
        ("VERB to death", '[pos="VERB"] "to" "death"', "starved to death"),
        ("lamps_NN2", '[word="lamps" & tag="NNS"]', "lamps"),
        ('"lamps_NN2"', '[word="lamps" & tag="NNS"]', "lamps"),
        ("hath|walketh", '"has|walks"', "hath; walketh"),
        ("don't OR won't", '("do" "not" | "will" "not")', "don’t; won't"),
        ("don't", '[form="do"%c] [form="n[\'’]t"%c]', "don’t"),
        ('[form="don\'t"]', '[form="do"%c] [form="n[\'’]t"%c]', "don’t"),
        ('"don\'t"', '"do" "not"', "don’t"),
        ('"queen\'s"', '"queen" "\'s"', "queen's"),
        ('"hath"', '[form="hath"%c]', "hath"),
        ('"loue"', '[word="love"]', "loue"),
        ('[lemma="went"]', '[lemma="go"]', "went; goes; go"),
        ('[lemma=" go"]', '[lemma="go"]', "went; goes; go"),
        ('"to death"', '"to" "death"', "to death"),
        ('"colo*"', '[word="colo.*"]', "colour; color"),
        ('"*able"', '".*able"', "stable; able"),
        ('"r?nk"', "No searched text has the modern spelling", None),
        ('"b?ll"', '[word="b.ll"]', "bell"),
        ('"NUM" "lamps"', '[pos="NUM"]', "Three"),
        ('[pos="N.*"] "is"', '[tag="N.*"]', None),
        ('[form="mary"]', '[form="mary"%c]', "Mary"),
        ("cafe", '[form="cafe"%cd]', "café"),
        ("starve to death", '[lemma="starve"] "to" "death"', "starved to death"),
        ("starved death", '"starved" []{0,2} "death"', "starved to death"),
        ("well known", '"well-?known"', "well-known"),
        ("death bell", "Each of its words occurs", None),
    ],
)
def test_a_suggestion_finds_what_was_meant(lineage, typed, suggested, meant):
    assert suggested in answer(lineage, typed)[1]
    assert not meant or answer(lineage, suggested)[0] == meant.split("; ")


@pytest.mark.parametrize("typed", ["Zu\u0308rich", '"zu\u0308rich"', '[form="Zu\u0308r\u00adich"]'])
def test_an_accent_is_found_however_it_is_encoded(lineage, typed):
    assert answer(lineage, typed) == (["Zürich"], "")


@pytest.mark.parametrize("typed", ["THE BELL", "bell, and", "to_death", "queen's awful", "know."])
def test_an_ordinary_phrase_is_taken_for_no_wildcard(lineage, typed):
    assert len(answer(lineage, typed)[0]) == 1


def test_hits_beyond_the_limits_are_mentioned(lineage):
    assert "1 hit(s) in texts that are outside" in Found(lineage, "bell", Scope(years=(1, 2))).remarks[0]


def test_the_command_prints_a_suggestion_whole(lineage):
    assert 'Try [lemma="starve"]' in " ".join(
        semchange(lineage.project.root, "count", "starve").stderr.split()
    )


@settings(max_examples=150, deadline=None)
@given(
    st.lists(st.sampled_from([*"\"'[](){}|*+?._\\@ ^$/", "go", "be", "VERB", "lemma=", "\udc80"]), max_size=7)
)
def test_nothing_gets_a_traceback_or_a_bare_nought(lineage, pieces):
    for written in (text := "".join(pieces), f'"{text}"'):
        with contextlib.suppress(SettingsError):
            found = Found(lineage, written)
            assert len(found) or found.remarks


def test_a_study_without_hits_says_why(tmp_path):
    study = '[constructions.s]\nphrase = "starve to death"\ncollocate = "VERB"'
    build(make(tmp_path, texts(("a", 1600, TEXT)), study), "attestations")
    assert rows(tmp_path, """from notes where message like '%Try [lemma="starve"] "to" "death"'""")


def test_variants_whose_gaps_reach_back_to_one_word_are_two_uses(tmp_path):
    study = """[variants.v.queries]\nup = '"he|she" []{0,5} "up"'\ndown = '"he|she" []{0,5} "down"'"""
    build(make(tmp_path, texts(("a", 1600, "He ran up and she ran down.")), study), "variant_hits")
    assert rows(tmp_path, "select variant from variant_hits order by 1") == [("down",), ("up",)]
