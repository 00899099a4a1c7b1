import re

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from semchange_assets.project.errors import SettingsError
from semchange_assets.search.matching import all_matches, find_matches
from semchange_assets.search.query import parse_query


def frame(text):
    """From `form/POS/lemma` words, with | between sentences."""
    words = [
        (number, *[*word.split("/"), "", ""][:3])
        for number, each in enumerate(text.split("|"))
        for word in each.split()
    ]
    tokens = pl.DataFrame(words, dict(sentence=int, form=str, pos=str, lemma=str), orient="row")  # noqa: C408
    return tokens.with_row_index("position").with_columns(
        doc_id=pl.lit("a"), norm=pl.col("form").str.to_lowercase()
    )


TEXT = frame(
    "They/PRON beat/VERB/beat and/CCONJ scared/VERB/scare the/DET Hell/NOUN out of me | to | death/NOUN"
)


def found(*queries):
    matches = find_matches(TEXT, [parse_query(query) for query in queries])
    return [
        " ".join("@" * (at == each.marked) + TEXT["form"][at] for at in range(each.start, each.end))
        for each in matches
    ]


@pytest.mark.parametrize(
    ("query", "hits"),
    [
        ('@[pos="VERB"] "the" "hell" "out" "of"', ["@scared the Hell out of"]),
        ('@[pos="verb"] []{0,3} "hell" within s;', ["@scared the Hell"]),
        ('[lemma="scare|beat" & !(word="b.*")]', ["scared"]),
        ('[form="hell"] | [form="they"%c]', ["They"]),
        ('[pos!="VERB" & word!="the"] ("beat" | “hell”)', ["They beat"]),
        ('"the" @[pos="NOUN"]?', ["the @Hell"]),
        ("'they' []+ 'the'", ["They beat and scared the"]),
        ('"to" "death"', []),
    ],
)
def test_queries(query, hits):
    assert found(query) == hits


def test_a_use_that_two_queries_match_counts_once():
    assert found('"hell" "out"', '"out" "of"', '"me"') == ["Hell out", "me"]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ('[lema="go"]', "Did you mean lemma"),
        ('[pos="VB.*"]', "Penn tags go in `tag`"),
        ('[pos="VERB"', "expected ], and found the end"),
        ('"to death"', "its own quotes"),
        ('"(("', "not a regular expression"),
        ('"a"?', "no word at all"),
        ('@"a" @"b"', "only one word"),
        ('"a" []{3,1}', "backwards"),
        ('"a" death', "a word in quotes"),
    ],
)
def test_a_mistake_is_named(query, message):
    with pytest.raises(SettingsError, match=re.escape(message)):
        parse_query(query)


# A query and the regular expression that says the same of a text of one-letter words.
patterns = st.recursive(
    st.sampled_from([('"a"', "a"), ('"b"', "b"), ("[]", "[abc]"), ('[word!="a"]', "[bc]")]),
    lambda inner: st.one_of(
        st.tuples(inner, inner).map(lambda pair: (f"{pair[0][0]} {pair[1][0]}", pair[0][1] + pair[1][1])),
        st.tuples(inner, inner).map(lambda pair: tuple(f"({pair[0][at]}|{pair[1][at]})" for at in (0, 1))),
        st.tuples(inner, st.sampled_from(["?", "*", "+", "{2}", "{1,3}", "{2,}"])).map(
            lambda pair: tuple(f"({part}){pair[1]}" for part in pair[0])
        ),
    ),
    max_leaves=5,
)


@given(patterns, st.text("abc|", max_size=9))
def test_matching_equals_regular_expressions(pattern, text):
    query, expression = f'{pattern[0]} "c"', f"{pattern[1]}c"
    spans = {
        (start, end) for start, end, _ in all_matches(frame(" ".join(text)), parse_query(query)).tolist()
    }
    word = [len(text[:at].replace("|", "")) for at in range(len(text) + 1)]
    every = ((start, end) for start in range(len(text)) for end in range(start + 1, len(text) + 1))
    assert spans == {
        (word[start], word[end]) for start, end in every if re.fullmatch(expression, text[start:end])
    }
