"""A query finds what its author meant, or says why not."""

import re

import pytest

from semchange_assets.foundation.tagger_choice import tagger_choice
from semchange_assets.project.errors import SettingsError
from semchange_assets.registry import load_project
from semchange_assets.search.meaning import understand
from semchange_assets_tests.constructions.test_attestations import study
from semchange_assets_tests.corpus.test_documents import make, texts
from semchange_assets_tests.small_project import build, rows, semchange


@pytest.mark.parametrize(
    ("written", "right"),
    [
        ('"hath"', '[word="has"], or [form="hath"%c]'),
        ('"loue|haue"', '[word="love"]'),
        ('[word!="vexeth"]', '[word="vexes"]'),
        ('[lemma="went"]', '[lemma="go"]'),
        ('".*eth"', '[form=".*eth"%c]'),
        ('"don\'t"', '"do" "not"'),
        ('[tag="VVN"]', '[tag="VBN"]'),
        ('[tag="NN1|NN2"]', '[tag="NN|NNS"]'),
        ('[tag="VERB"]', '[pos="VERB"]'),
        ('[tag="PRP$"]', r"PRP\$"),
        ('[tag="QQ"]', "no Penn tag"),
        ('[pos="VERB|JJ"]', '"JJ" is no Universal POS'),
        ('[word="[A-Z].*"]', '[form="[A-Z].*"]'),
        (r'[lemma="\p{Lu}+"]', "no capitals"),
        ("to dea*", '"to" "dea.*"'),
    ],
)
def test_a_query_that_cannot_be_meant_is_given_its_right_form(project, written, right):
    with pytest.raises(SettingsError, match=re.escape(right)):
        understand(tagger_choice(load_project(project)), written)


@pytest.mark.parametrize(
    ("written", "remark"),
    [
        ("he hath", 'modern spelling, "he has"'),
        ('"hath|does"', "modern spelling of hath is has"),
        ('"God"', "any letter case"),
        *(
            (each, None)
            for each in ("To Death", '"hath|has"', '"bee" "then" "I" "thee" "hast"', '"[A-Za-z]+"')
        ),
        *((each, None) for each in ('[lemma="found|saw|tired|news"]', '[tag="V.*|VVN"]', '[form="hath"]')),
    ],
)
def test_a_remark_only_where_it_is_not_taken_as_typed(project, written, remark):
    remarks = understand(tagger_choice(load_project(project)), written).remarks
    assert [remark in each for each in remarks] == [True] * bool(remark)


def test_kwic_and_word_show_the_printed_forms(tmp_path):
    build(make(tmp_path, texts(("a", 1600, "He hath it. She has it. Who hath none?"))), "token_index")
    said = semchange(tmp_path, "kwic", "hath").stderr
    assert ('modern spelling, "has"' in said, "Printed as: hath 2, has 1." in said) == (True, True)
    assert "Printed as: hath 2, has 1." in semchange(tmp_path, "word", "have").stdout


@pytest.mark.parametrize(
    ("settings", "before", "after"),
    [
        ('phrase = "to dethk"', [], ["bore"]),
        ('phrase = "to death"\nexclude = "dethk"', ["bore"], ["excluded: dethk"]),
    ],
)
def test_a_new_spelling_reaches_bins_whose_tokens_it_leaves_alone(tmp_path, settings, before, after):
    settings += '\ncollocate = "VERB"\n[tagger]\nspellings = "old.csv"'
    (tmp_path / "old.csv").write_text("form,norm\nzzz,sleep\n")
    assert study(tmp_path, settings, "He was bored to death.") == before
    (tmp_path / "old.csv").write_text("form,norm\ndethk,death\n")
    assert study(tmp_path, settings, "He was bored to death.") == after
    assert bool(rows(tmp_path, "from notes where message like '%is sought as its modern spelling%'"))
