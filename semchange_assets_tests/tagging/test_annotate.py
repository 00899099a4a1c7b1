import json
import subprocess
import sys

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from semchange_assets.project.errors import SemchangeError, SettingsError
from semchange_assets.tagging import batches, tagger, tokens
from semchange_assets.tagging.annotate import TaggerChoice, normalise_phrase, tag_passages, tagger_identity
from semchange_assets.tagging.model import SHIPPED_FOLDER, SHIPPED_MODEL
from semchange_assets.tagging.tagsets import UNIVERSAL_OF_PENN, UNIVERSAL_TAGS

TOKEN = pl.Struct(
    {"start": pl.Int32, "end": pl.Int32, "lemma": pl.String, "pos": pl.String, "tag": pl.String}
)
SCHEMA = {"doc_id": pl.String, "passage": pl.Int32, "text": pl.String, "tokens": pl.List(TOKEN)}
FRAGMENTS = [
    *"aeſ•〈〉◊…\u0304_'’\"“.,-=^~&1İ😀 ",
    "the ",
    " bee ",
    "Haue ",
    "kil'd",
    "n't",
    ". He ",
    "\u00ad",
    "shalbe",
]
texts = st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join) | st.text(max_size=20)


def passages_of(*rows):
    return pl.DataFrame([(*row, None)[:4] for row in rows], schema=SCHEMA, orient="row")


def tagged(passages):
    return [row for batch in tag_passages(passages) for row in batch.rows(named=True)]


def given_token(start, end, lemma=None, pos=None, tag=None):
    return {"start": start, "end": end, "lemma": lemma, "pos": pos, "tag": tag}


def test_columns_and_numbering(tag):
    frame = tag("She has gone. He has a dog.", "London was burnt")
    assert frame.schema == pl.Schema(
        {"doc_id": pl.String}
        | dict.fromkeys(["passage", "sentence", "position", "start", "end"], pl.Int32)
        | dict.fromkeys(["form", "norm", "lemma", "pos", "tag"], pl.String)
    )
    assert frame["sentence"].to_list() == [0] * 4 + [1] * 5 + [2] * 3
    assert frame["position"].to_list() == list(range(12))
    assert " ".join(frame["pos"]) == "PRON AUX VERB PUNCT PRON VERB DET NOUN PUNCT PROPN AUX VERB"


def test_nothing_to_tag_yields_nothing():
    assert tagged(passages_of()) == tagged(passages_of(("a", 0, ""), ("a", 1, " _ "))) == []
    assert normalise_phrase(" ") == []


@given(st.lists(texts, min_size=1, max_size=3))
def test_any_text_gives_whole_rows_that_point_into_it(passages):
    rows = tagged(passages_of(*(("a", number, text) for number, text in enumerate(passages))))
    for row in rows:
        assert passages[row["passage"]][row["start"] : row["end"]] == row["form"]
        assert all(value not in (None, "") for value in row.values())
        assert row["pos"] in UNIVERSAL_TAGS and row["tag"] in UNIVERSAL_OF_PENN
        assert row["norm"] == row["norm"].lower()

    def letters(text):
        return "".join(text.replace("_", " ").split())

    assert letters("".join(row["form"] for row in rows)) == letters("".join(passages))


@given(st.lists(texts, min_size=1, max_size=2), texts, texts)
def test_a_document_does_not_depend_on_its_neighbours(own, before, after):
    document = [("b", number, text) for number, text in enumerate(own)]
    together = tagged(passages_of(("a", 0, before), *document, ("c", 0, after)))
    assert [row for row in together if row["doc_id"] == "b"] == tagged(passages_of(*document))


def test_small_batches_and_a_forgetful_cache_change_nothing(monkeypatch):
    text = "Hee was sterued to deathe. They saw it, and fledde."
    passages = passages_of(*((doc, number, text) for doc in "ab" for number in range(5)))
    whole = tagged(passages)
    monkeypatch.setattr(batches, "BATCH_TOKENS", 30)
    monkeypatch.setattr(tagger, "MOST_FORMS", 3)
    assert len(list(tag_passages(passages))) > 2
    assert tagged(passages) == whole


def test_one_enormous_passage_comes_in_bounded_batches(monkeypatch):
    passages = passages_of(("a", 0, "The old captain walked onward. " * 100))
    whole = tagged(passages)
    monkeypatch.setattr(batches, "BATCH_TOKENS", 100)
    monkeypatch.setattr(tokens, "LONGEST_PIECE", 200)
    assert max(map(len, tag_passages(passages))) < 150
    assert tagged(passages) == whole


def test_a_corpus_keeps_its_own_tokens_and_labels():
    own = [
        given_token(0, 8, "New York", "PROPN", "np1"),
        given_token(9, 16, pos="VERB"),
        given_token(16, 17),
        given_token(18, 21, tag="NNS"),
        given_token(22, 27, pos="NOUN"),
    ]
    rows = tagged(passages_of(("a", 0, "Go."), ("a", 1, "New York sterued. Men ranne", own), ("a", 2, "Go.")))
    assert [row["sentence"] for row in rows] == [0, 0, 1, 1, 1, 1, 1, 2, 2]
    assert [(row["form"], row["lemma"], row["pos"]) for row in rows[2:6]] == [
        ("New York", "new york", "PROPN"),
        ("sterued", "starve", "VERB"),
        (".", ".", "PUNCT"),
        ("Men", "man", "NOUN"),
    ]
    assert (rows[2]["tag"], rows[3]["norm"], rows[6]["tag"][:2]) == ("np1", "starved", "NN")


def test_a_given_token_outside_its_text_is_refused():
    with pytest.raises(SemchangeError, match="letter, passage 3"):
        tagged(passages_of(("letter", 3, "Go", [given_token(0, 9)])))


def test_the_users_spellings_win(tag):
    choice = TaggerChoice(spellings=(("Haue", "halve"), ("quhilk", "which")))
    assert normalise_phrase("haue Quhilk", choice) == ["halve", "which"]
    assert tagger_identity(choice) != tagger_identity(TaggerChoice())


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        (TaggerChoice(language="de"), "shipped tagger is for the language 'en'"),
        (TaggerChoice(model=SHIPPED_MODEL, language="de"), "corpus language is 'de'"),
        (TaggerChoice(model=SHIPPED_FOLDER / "absent"), "Cannot read"),
        (TaggerChoice(model=SHIPPED_FOLDER), "Cannot read"),
        (TaggerChoice(model=SHIPPED_FOLDER / "rewrites.tsv"), "not a tagger model"),
        (TaggerChoice(model=SHIPPED_MODEL, spacy="x"), "keep one"),
        (TaggerChoice(spacy="no_such_pipeline"), "no_such_pipeline"),
        (TaggerChoice(spellings=(("wch", ""),)), "one word on each side"),
    ],
)
def test_an_unusable_choice_is_refused(choice, message):
    with pytest.raises(SettingsError, match=message):
        tagger_identity(choice)
    with pytest.raises(SettingsError, match=message):
        tag_passages(passages_of(), choice)


def test_a_spacy_pipeline_opens_another_language(tag, tmp_path):
    spacy = pytest.importorskip("spacy", reason="spaCy is an optional extra")
    pipeline = spacy.blank("de")
    pipeline.add_pipe("attribute_ruler").add([[{"LOWER": "hunde"}]], {"POS": "NOUN", "LEMMA": "Hund"})
    pipeline.to_disk(tmp_path)
    frame = tag("Hunde haue. Hunde", choice=TaggerChoice(spacy=str(tmp_path), language="de"))
    assert frame.select("sentence", "norm", "lemma", "pos").rows() == [
        (0, "hunde", "hund", "NOUN"),
        (0, "haue", "haue", "X"),
        (0, ".", ".", "X"),
        (1, "hunde", "hund", "NOUN"),
    ]
    with pytest.raises(SettingsError, match="'de'"):
        tagger_identity(TaggerChoice(spacy=str(tmp_path)))


def test_importing_is_cheap():
    script = "import json, sys, semchange_assets.tagging.commands; print(json.dumps(list(sys.modules)))"
    loaded = json.loads(
        subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    )
    assert not {"numba", "polars", "numpy", "spacy"} & set(loaded)


def test_the_shipped_data_is_under_ten_megabytes():
    assert sum(path.stat().st_size for path in SHIPPED_FOLDER.iterdir()) < 10_000_000
