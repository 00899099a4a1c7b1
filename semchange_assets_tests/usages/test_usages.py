import os

import numpy as np
import polars as pl
import pytest
from scipy.spatial.distance import cdist, pdist

from semchange_assets.analyses.usages.evaluation import print_usage_evaluation
from semchange_assets.analyses.usages.method.change import measure_change
from semchange_assets.analyses.usages.method.keywords import describe_senses
from semchange_assets.analyses.usages.method.named_model import NamedModel
from semchange_assets.analyses.usages.reading import part_by_class
from semchange_assets.corpus.gold_change import read_dwug, read_truth
from semchange_assets.project.errors import SettingsError
from semchange_assets.search.index import Index
from semchange_assets.search.usages import find_uses, spread_over_authors, write_usages
from semchange_assets.vectors.encoder import CompanyEncoder, EnglishEncoder, default_encoder, import_runtime
from semchange_assets.vectors.geometry import unit

BANKS = [
    ("He sat and fished on the ", "bank", " of the river."),
    ("Reeds grew on the muddy ", "bank", " of the stream."),
    ("She paid her money into the ", "bank", "."),
    ("The ", "bank", " raised the interest on every loan" + ", and so on" * 40),
]


def frame(usages):
    return pl.DataFrame(usages, ["before", "target", "after"], orient="row")


def test_apd_counts_every_use_of_authors_of_any_size():
    rng = np.random.default_rng(4)
    author_ids = np.sort(rng.integers(30, size=200))
    vectors = unit(rng.normal(size=(200, 6)) + 2 * (author_ids >= 18)[:, None])
    usages = pl.DataFrame({"bin": (author_ids // 6).astype(str), "author_id": author_ids})
    found = measure_change(usages, vectors, "3")
    assert found["apd"] == pytest.approx(
        cdist(vectors[author_ids < 18], vectors[author_ids >= 18], "cosine").mean()
    )
    assert found["apd_shuffled"] == pytest.approx(pdist(vectors, "cosine").mean())
    assert measure_change(usages, vectors, "5") == {}


def test_a_lemma_is_parted_by_its_common_classes():
    counts = pl.DataFrame(
        [
            ("train", "NOUN", 70),
            ("train", "VERB", 28),
            ("train", "ADJ", 2),
            ("nice", "ADJ", 9),
            ("nice", "PROPN", 9),
        ],
        ["lemma", "pos", "uses"],
        orient="row",
    )
    assert sorted(part_by_class(["train", "nice", "train/NOUN"], counts)) == [
        "nice",
        "train/NOUN",
        "train/VERB",
    ]


def test_a_cluster_that_is_only_a_form_says_so():
    targets = ["Eggs", "eggs", "egg", "egg", "bank", "banks", "bank", "banks"]
    uses = pl.DataFrame({"word": ["egg"] * 4 + ["bank"] * 4, "sense": [1, 1, 2, 2] * 2, "target": targets})
    senses = describe_senses(uses.with_columns(name=None, author_id="target", company=pl.lit(["big"])))
    assert senses["form"].to_list() == [None, None, "eggs", "egg"]


def test_a_usage_is_written_in_modern_spelling_and_is_no_name():
    text = "Loue/love/NOUN ,/,/PUNCT Iohn/john/PROPN ,/,/PUNCT is/is/AUX a/a/DET Flowre/flower/NOUN"
    rows, start = [], 0
    for position, (form, norm, pos) in enumerate(each.split("/") for each in text.split()):
        start += position > 0 and pos != "PUNCT"
        rows.append(
            {"position": position, "form": form, "norm": norm, "lemma": norm, "pos": pos}
            | {
                "doc_id": "d",
                "bin": "b",
                "passage": 0,
                "sentence": 0,
                "char_start": start,
                "char_end": start + len(form),
            }
        )
        start += len(form)
    index = Index.of(pl.DataFrame(rows).with_columns(tag=pl.lit("XX")))
    uses = find_uses(index, ["flower", "john", "love/NOUN", "love/VERB"]).with_columns(bin=pl.lit("b"))
    found = write_usages(index, uses.sort("word"))
    assert found.select("word", "before", "target", "after", "company").rows() == [
        ("flower", "Love, John, is a ", "flower", "", ["love"]),
        ("love/NOUN", "", "Love", ", John, is a flower", ["flower"]),
    ]


def test_a_prolific_author_gets_no_more_than_a_turn():
    author_ids = ["prolific"] * 100 + [*"abc"] * 3
    candidates = pl.DataFrame(
        {"word": "w", "bin": "b", "author_id": author_ids, "doc_id": author_ids, "position": range(109)}
    )
    assert spread_over_authors(candidates, 8, 1)["author_id"].value_counts()["count"].to_list() == [2] * 4


def test_the_shipped_encoder_tells_senses_apart_whatever_it_reads_beside_them():
    vectors = EnglishEncoder().embed(frame(BANKS))
    cosines = vectors @ vectors.T
    assert min(cosines[0, 1], cosines[2, 3]) > cosines[:2, 2:].max() + 0.1
    assert EnglishEncoder().embed(frame(BANKS[2:3]))[0].tolist() == vectors[2].tolist()
    odd = EnglishEncoder().embed(frame([("", "\u200b", ""), ("猫" * 300, "bank", "!" * 300)]))
    assert np.linalg.norm(odd, axis=1) == pytest.approx(1, abs=1e-4)


def test_the_runtime_is_told_to_send_nothing(monkeypatch):
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "0")
    import_runtime()
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_another_language_is_read_by_its_own_vectors():
    embeddings = pl.DataFrame(
        {"word": ["geld", "zins", "park"], "vector": [[1.0, 0.0], [1.0, 0.1], [0.0, 1.0]]}
    )
    encoder = default_encoder("de", lambda: embeddings)
    assert isinstance(encoder, CompanyEncoder)
    money, interest, park, _ = encoder.embed(
        pl.DataFrame({"company": [["geld", "xx"], ["zins"], ["park"], []]})
    )
    assert money @ interest > 0.9 > 0 > money @ park
    with pytest.raises(SettingsError, match="need word vectors"):
        default_encoder("de", embeddings.clear)


@pytest.mark.slow
def test_the_encoder_reads_the_target_at_the_chosen_layer(small_model):
    import torch
    from transformers import AutoModel, AutoTokenizer

    usages = [*BANKS[:3], ("A ", "riverbankside", " walk.")]
    tokenizer, model = AutoTokenizer.from_pretrained(small_model), AutoModel.from_pretrained(small_model)
    targets = []
    for before, target, after in usages:
        with torch.no_grad():
            states = model(
                **tokenizer(before + target + after, return_tensors="pt"), output_hidden_states=True
            )
        tokens = states.hidden_states[5][0, 1:-1].numpy()
        targets.append(
            tokens[len(tokenizer.tokenize(before)) :][: len(tokenizer.tokenize(target))].mean(axis=0)
        )
    slow = unit(np.array(targets))
    assert NamedModel(small_model).embed(frame(usages)) == pytest.approx(slow, abs=1e-4)
    with pytest.raises(SettingsError, match="has 6 layers"):
        NamedModel(small_model, layer=7)


def test_a_model_with_markers_gets_them_and_is_pooled_over_the_sentence(small_model, tmp_path):
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer, model = AutoTokenizer.from_pretrained(small_model), AutoModel.from_pretrained(small_model)
    tokenizer.add_tokens(["<t>", "</t>"], special_tokens=True)
    model.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    for part in (tokenizer, model):
        part.save_pretrained(tmp_path)
    with torch.no_grad():
        states = model(**tokenizer("She paid her money into the <t> bank </t>.", return_tensors="pt"))
    encoder = NamedModel(str(tmp_path))
    assert encoder.describe() == f"{tmp_path.name}, layer 6, pooling marked"
    assert encoder.embed(frame(BANKS))[2] == pytest.approx(unit(states[0][0].mean(dim=0).numpy()), abs=1e-4)


def write_dwug(folder):
    """Five words, of whose later uses more and more are about money."""
    (stats := folder / "stats" / "opt").mkdir(parents=True)
    (stats / "stats_groupings.csv").write_text(
        "lemma\tgrouping\tchange_graded\n"
        + "".join(f"bank{number}\t1_2\t{number / 4}\n" for number in range(5))
    )
    for number in range(5):
        lines = ["identifier\tgrouping\tcontext\tindexes_target_token"]
        for at in range(8):
            before, target, after = BANKS[at % 2 + 2 * (4 <= at < 4 + number)]
            lines.append(
                f'{at}\t{1 + at // 4}\t "{before}{target}{after}\t{len(before) + 2}:{len(before) + 6}'
            )
        (folder / "data" / f"bank{number}").mkdir(parents=True)
        (folder / "data" / f"bank{number}" / "uses.csv").write_text("\n".join(lines))
    return folder


def test_usages_are_scored_against_a_dwug_folder(tmp_path, capsys):
    assert {target for word in read_dwug(write_dwug(tmp_path)) for target in word.usages["target"]} == {
        "bank"
    }
    print_usage_evaluation(None, tmp_path, None, None, None)
    assert "all: Spearman 1.000 on 5 words" in capsys.readouterr().out
    uses = tmp_path / "data" / "bank0" / "uses.csv"
    uses.write_text("Identifier\tgrouping\tcontext\tindexes_target_token\n1\t1\tA bank\t1:5\n")
    with pytest.raises(SettingsError, match="1:5 is not the place of a word"):
        read_dwug(tmp_path)
    with pytest.raises(SettingsError, match="not a DWUG folder"):
        read_dwug(tmp_path / "data")


def test_the_published_gold_sets_are_read(reference_data):
    words = read_dwug(reference_data / "gold" / "dwug_en")
    assert (len(words), sum(len(word.usages) for word in words)) == (46, 9107)
    assert len(read_truth(reference_data / "gold" / "semeval2020" / "truth" / "english_graded.txt")) == 37


@pytest.mark.parametrize(
    "text",
    [
        "plane_nn\t0.5\ntip_vb\t1",
        "\ufeffMy gold\r\nword;score\r\n;\r\nPlane_nn;0,5\r\ntip_vb;1\r\n",
        '"plane_nn","0.5"\ntip_vb,1,',
    ],
)
def test_truth_files_as_people_save_them(tmp_path, text):
    (tmp_path / "truth").write_bytes(text.encode())
    assert read_truth(tmp_path / "truth") == {"plane_nn": 0.5, "tip_vb": 1}


@pytest.mark.parametrize(
    ("text", "message"),
    [("a 1\nb high", "Line 2"), ("a n/a\nb 1", "Line 1"), ("a 1\na 0", "second number"), ("", "no line")],
)
def test_a_faulty_truth_file_says_where(tmp_path, text, message):
    (tmp_path / "truth").write_text(text)
    with pytest.raises(SettingsError, match=message):
        read_truth(tmp_path / "truth")
