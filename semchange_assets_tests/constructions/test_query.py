import re

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from semchange_assets.project.errors import SettingsError
from semchange_assets.search.index import Index
from semchange_assets.search.matching import find_matches, overlapping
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
        doc_id=pl.lit("a"), norm=pl.col("form").str.to_lowercase(), tag=pl.lit("XX"), passage=0, char_start=0
    )


TEXT = frame(
    "They/PRON beat/VERB/beat and/CCONJ scared/VERB/scare the/DET Hell/NOUN out of me | to | death/NOUN | Café au lait"
)


def found(*queries):
    matches = find_matches(Index.of(TEXT), [parse_query(query) for query in queries])
    return [
        " ".join("@" * (at == marked) + TEXT["form"][at] for at in range(start, end))
        for start, end, marked, *_ in zip(*(each.tolist() for each in matches), strict=True)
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
        ('[pos="DET"]? [pos="ADJ"]* "hell"', ["the Hell"]),
        ('[]* "out" []*', ["They beat and scared the Hell out"]),
        ('([]*)* "and"', ["They beat and"]),
        ("<s> []", ["They", "to", "death", "Café"]),
        ("[] [] </s>", ["of me", "au lait"]),
        ('"cafe"%d', ["Café"]),
        ('[lc="hell"] | [form="cafe"%cd]', ["Hell", "Café"]),
        ('"o."%l', []),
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
        ('"a" <s> "b"', "can only begin a query"),
        ('"a"%x', "no flag"),
        ('"a" ([]{99}){99}', "write * or +"),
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


def slow_matches(lead, before, after, text):
    """Of `lead before @"c" after`, by trying every stretch."""
    spans = [(start, end) for start in range(len(text)) for end in range(start + 1, len(text) + 1)]
    found = sorted(
        (end - start, start, end, mark)
        for start, end in spans
        for mark in range(start, end)
        if text[mark] == "c"
        and re.fullmatch(before, text[start:mark])
        and re.fullmatch(after, text[mark + 1 : end])
    )
    chosen, extended, free = [], [], 0
    for _, start, end, mark in found:
        if all(end <= other[0] or other[1] <= start for other in chosen):
            chosen.append((start, end, mark))
    for start, end, mark in sorted(chosen):
        first = next(at for at in range(free, start + 1) if re.fullmatch(lead, text[at:start]))
        extended.append(tuple(len(text[:at].replace("|", "")) for at in (first, end, mark)))
        free = end
    return extended


@settings(max_examples=400)
@given(
    patterns,
    patterns,
    patterns,
    st.lists(st.text("abc|", max_size=9).map("a{}".format), min_size=1, max_size=2),
)
def test_matching_equals_regular_expressions(lead, before, after, shards):
    query = f'({lead[0]})? ([] {before[0]}) @"c" {after[0]}'
    index = Index.of(
        *(frame(" ".join(text)).with_columns(doc_id=pl.lit(str(at))) for at, text in enumerate(shards))
    )
    matches = find_matches(index, [parse_query(query)])
    expected = slow_matches(f"({lead[1]})?", f"[abc]{before[1]}", after[1], "|".join(shards))
    assert list(zip(*matches[:3], strict=True)) == expected


@given(patterns, st.text("abc|", max_size=9).map("a{}".format))
def test_an_exclusion_covers_every_way_that_it_matches(pattern, text):
    index = Index.of(frame(" ".join(text)))
    every = [(start, end) for start in range(len(text)) for end in range(start + 1, len(text) + 1)]
    spans = [(start, end) for start, end in every if re.fullmatch(f"b{pattern[1]}", text[start:end])]
    expected = [any(start <= at < end for start, end in spans) for at in range(len(text)) if text[at] != "|"]
    words = find_matches(index, [parse_query("[]")])
    assert overlapping(index, parse_query(f'"b" {pattern[0]}'), words).tolist() == expected


@pytest.mark.parametrize(
    ("query", "hits"), [('[]* "the" []*', 100_000), ('([]*)* "the"', 100_000), ('"a" []* "end"', 1)]
)
def test_a_text_without_punctuation(query, hits):
    index = Index.of(frame("a the " * 100_000 + "end"))
    assert len(find_matches(index, [parse_query(query)]).start) == hits
