import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from semchange_assets.analyses.senses.method.coordination import LISTS_SCHEMA, find_lists

WORDS_BY_TAG = {
    ("DET", "DT"): "the a",
    ("PRON", "PRP$"): "his",
    ("PRON", "PRP"): "he",
    ("ADJ", "JJ"): "precious fine",
    ("ADV", "RB"): "very then",
    ("NUM", "CD"): "two",
    ("ADP", "IN"): "of in",
    ("SCONJ", "IN"): "when",
    ("CCONJ", "CC"): "and or & but",
    ("PUNCT", ","): ", ; -",
    ("PART", "POS"): "'s",
    ("VERB", "VBD"): "saw came shut barked",
    ("VERB", "VBG"): "cutting",
    ("PROPN", "NNP"): "john mary",
    ("X", "XX"): "• 〈◊〉",
}
TAGS = {word: tags for tags, words in WORDS_BY_TAG.items() for word in words.split()}
TOKENS_SCHEMA = {
    "doc_id": pl.String,
    **dict.fromkeys(["passage", "sentence", "position"], pl.Int32),
    **dict.fromkeys(["form", "norm", "lemma", "pos", "tag"], pl.String),
}


def tokens_of(*sentences, doc_id="d"):
    """Any word without a tag above is a noun."""
    rows = []
    for sentence, text in enumerate(sentences):
        for word in text.split():
            lemma = word if word.endswith("'s") else word.removesuffix("s")
            rows.append((doc_id, 0, sentence, len(rows), word, word, lemma, *TAGS.get(word, ("NOUN", "NN"))))
    return pl.DataFrame(rows, schema=TOKENS_SCHEMA, orient="row")


def lists_in(tokens):
    lists = find_lists(tokens).group_by("doc_id", "list_start", maintain_order=True).agg("term")
    return [", ".join(terms) for terms in lists["term"]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("gold and silver", ["gold, silver"]),
        ("gold , and silver", ["gold, silver"]),
        ("gold & silver or tin", ["gold, silver, tin"]),
        ("gold , silver , and very precious stones", ["gold, silver, stone"]),
        ("the king , his horse , and the two dogs", ["king, horse, dog"]),
        ("gold , silver , tin", ["gold, silver, tin"]),
        ("gold and silver , tin and lead", ["gold, silver, tin, lead"]),
        ("gold and silver ; tin and lead", ["gold, silver", "tin, lead"]),
        ("the town savings bank and the post offices", ["savings bank, post office"]),
        ("the king and the queen came", ["king, queen"]),
        ("he came when the king and the queen came", ["king, queen"]),
        ("the king , the queen , and the dog came", ["king, queen, dog"]),
        ("the price of gold and silver", ["gold, silver"]),
        ("in the morning , kings and queens came", ["king, queen"]),
        ("when he saw the dog , kings and queens came", ["king, queen"]),
        ("war and peace , the theme", ["war, peace"]),
        ("he saw gold and silver , and the dog barked", ["gold, silver"]),
        ("gold , john , and silver", ["gold, silver"]),
        ("gold , 〈◊〉 , sil•er and tin", ["gold, tin"]),
        ("gold , sil • er and tin", ["gold, tin"]),
        ("gold , • ver and tin", ["gold, tin"]),
    ],
)
def test_lists(text, expected):
    assert lists_in(tokens_of(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "the king , a fool",
        "gold but silver",
        "day and day",
        "john and mary",
        "john and the king",
        "he shut the door and the dog barked",
        "he shut the door , and dogs then barked",
        "he saw a land , and the task of kings",
        "the rights of man and the duty of kings",
        "taxes and cutting costs",
        "the king and queen 's horse",
        "the king and queen's horse",
        "gold and sea - green",
        "gold and",
        ", and gold",
        "he",
    ],
)
def test_not_lists(text):
    assert lists_in(tokens_of(text)) == []


def test_rows_lead_back_to_the_heads():
    lists = find_lists(tokens_of("he came", "the post office and a fine bank"))
    assert lists.rows() == [("d", 1, 4, 4, "post office"), ("d", 1, 4, 8, "bank")]
    assert lists.schema == LISTS_SCHEMA


def test_no_tokens_or_no_lists_give_a_typed_frame():
    assert find_lists(tokens_of()).schema == find_lists(tokens_of("he came")).schema == LISTS_SCHEMA


VOCABULARY = ["gold", "tin", "lead", "and", ","] * 6 + list(TAGS)


@given(st.lists(st.lists(st.sampled_from(VOCABULARY), min_size=1, max_size=12).map(" ".join), max_size=4))
def test_each_sentence_and_document_is_read_alone(sentences):
    documents = [tokens_of(sentence, doc_id=str(number)) for number, sentence in enumerate(sentences)]
    alone = [terms for document in documents for terms in lists_in(document)]
    assert lists_in(tokens_of(*sentences)) == alone
    assert lists_in(pl.concat([tokens_of(), *documents])) == alone
