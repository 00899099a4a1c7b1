import re

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from semchange_assets.project.errors import SettingsError
from semchange_assets.search.index import Index
from semchange_assets.search.matching import find_every_match, find_matches, overlapping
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
        ('[pos="VERB|CCONJ"]+ "the"', ["beat and scared the"]),
        ('@[pos="VERB|CCONJ"]+ "the"', ["beat and @scared the"]),
        ('"they" @[]{2,3} "the"', ["They beat and @scared the"]),
        ('[] [pos="VERB|CCONJ"]', ["They beat", "beat and", "and scared"]),
        ('"cafe\u0301"', ["Café"]),
        ("'\"hel.*\"'", ["Hell"]),
        ("‘the’ „hell“", ["the Hell"]),
    ],
)
def test_queries(query, hits):
    assert found(query) == hits


def test_a_use_that_two_queries_match_counts_once():
    assert found('"hell" "out"', '"out" "of"', '"me"') == ["Hell out", "me"]
    assert found('("hell" | "the" "hell" "out")') == ["Hell"]
    assert found('("the" @"hell" | @"hell" "out")') == ["the @Hell"]
    assert found('"the" "hell"', '@[] "the" "hell"') == ["@scared the Hell"]


def test_a_search_takes_the_first_start_and_marks_the_nearest_word():
    matches = find_every_match(Index.of(TEXT), parse_query('@[pos="VERB"] []{0,3} "hell"'))
    assert [TEXT["form"][int(rows[0])] for rows in (matches.start, matches.marked)] == ["beat", "scared"]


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
        ('[lemma=" go"]', 'no space: [lemma="go"]'),
        ('"go | went"', 'no space: "go|went"'),
        ('"*able"', 'Write ".*able"'),
        ('"a" []{5000}', "write * or +"),
        ('"a{1000}{1000}{1000}"', "too large"),
        pytest.param(f'"{"(" * 999}a{")" * 999}"', "too large", id="deep expression"),
        pytest.param(f'{"(" * 999}"a"{")" * 999}', "nested over", id="deep series"),
        pytest.param(f'[{"(" * 999}word="a"{")" * 999}]', "nested over", id="deep test"),
        pytest.param(f'[{"!" * 999}word="a"]', "nested over", id="many nots"),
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


def as_cwb(expression, text):
    """By trying every stretch: from each start the first end, and for each end the first start."""
    starts = {}
    for start in range(len(text)):
        ends = [end for end in range(start + 1, len(text) + 1) if re.fullmatch(expression, text[start:end])]
        if ends:
            starts.setdefault(ends[0], []).append(start)
    return starts


def index_of(shards):
    return Index.of(
        *(frame(" ".join(text)).with_columns(doc_id=pl.lit(str(at))) for at, text in enumerate(shards))
    )


def as_rows(text, hits):
    return sorted(tuple(len(text[:at].replace("|", "")) for at in hit) for hit in hits)


shards = st.lists(st.text("abc|", max_size=9).map("a{}".format), min_size=1, max_size=2)


@settings(max_examples=300)
@given(patterns, patterns, shards)
def test_a_search_equals_the_standard_strategy(first, second, shards):
    expression, text = f"{first[1]}[ab]|c{second[1]}", "|".join(shards)
    matches = find_every_match(index_of(shards), parse_query(f'{first[0]} "a|b" | "c" {second[0]}'))
    expected = as_rows(text, ((starts[0], end) for end, starts in as_cwb(expression, text).items()))
    assert list(zip(*matches[:2], strict=True)) == expected


@settings(max_examples=300)
@given(patterns, patterns, shards)
def test_a_study_takes_each_use_once(before, after, shards):
    text, taken = "|".join(shards), []

    def mark(start, end):
        return next(
            at
            for at in range(start, end)
            if re.fullmatch(before[1], text[start:at]) and re.fullmatch(f"c{after[1]}", text[at:end])
        )

    hits = as_cwb(f"{before[1]}c{after[1]}", text)
    for _, core, end in sorted((end - starts[-1], starts[-1], end) for end, starts in hits.items()):
        marked = mark(core, end)
        if not any(marked == other[2] or (core <= other[3] and other[1] <= end) for other in taken):
            taken.append((next(at for at in hits[end] if mark(at, end) == marked), end, marked, core))
    matches = find_matches(index_of(shards), [parse_query(f'{before[0]} @"c" {after[0]}')])
    assert sorted(zip(*matches[:3], matches.core, strict=True)) == as_rows(text, taken)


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
