import pytest
from click.testing import CliRunner

from semchange_assets.project.errors import SettingsError
from semchange_assets.tagging.annotate import TaggerChoice, tagger_identity
from semchange_assets.tagging.commands import tagger
from semchange_assets.tagging.training.gold import read_gold
from semchange_assets.tagging.training.rewrite_rules import learn_rules
from semchange_assets.tagging.training.scoring import score

PARSED_LETTER = """
( (METADATA (AUTHOR A_WRITER:MALE:_:1550:37) (LETTER A_001:E2:1587:AUTOGRAPH:FRIEND))
  (IP-MAT (CODE <P_1>) (NP-SBJ (PRO I)) (HVP haue) (NEG nott) (VBN sene) (NP-OB1 (D +te) (N$ kinges) (NS men)
     (CP-REL (WNP-1 0) (C y=t=) (IP-SUB (NP-SBJ *T*-1) (HVD $hadde) (NP-OB1 (PRO+N himself)))))
     (ADVP (ADV+P therfore)) (. .)) (ID A,1.001.1))
"""
TAGGED_LETTER = (
    "<P_1>/CODE I/PRO haue/HVP nott/NEG sene/VBN +te/D kinges/N$ men/NS y=t=/C $hadde/HVD himself/PRO+N "
    "therfore/ADV+P ./. A,1.001.1/ID\n"
)


def conllu(*sentences):
    lines = []
    for sentence in sentences:
        for number, word in enumerate(sentence.split(), 1):
            lines.append("\t".join([str(number), *word.split("/"), *"______"]))
        lines.append("")
    return "\n".join(lines) + "\n"


def run(*arguments):
    return CliRunner().invoke(tagger, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize(("name", "text"), [("letter.psd", PARSED_LETTER), ("letter.pos", TAGGED_LETTER)])
def test_penn_helsinki_tags_become_universal(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    [sentence] = read_gold([tmp_path])
    assert (
        " ".join(word.form for word in sentence)
        == "I haue nott sene þe kinges men y=t= hadde himself therfore ."
    )
    assert (
        " ".join(word.pos for word in sentence)
        == "PRON AUX PART VERB DET NOUN NOUN SCONJ VERB PRON ADV PUNCT"
    )


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("empty.conllu", b"", "no tagged words"),
        ("prose.txt", b"Only words here.", "no tagged words"),
        ("binary.psd", b"\xff\xfe\x00\x80", "not UTF-8"),
        ("short.conllu", b"1\tword\n", "line 1"),
        ("odd.conllu", conllu("a/a/THING").encode(), "'THING' is not a Universal"),
        ("cut.psd", b"( (IP (N man)", "cut short"),
        ("extra.psd", b"( (N man)))", "closes nothing"),
        ("claws.tsv", b"the\tAT0\nman\tNN1\n", "AT0, NN1"),
    ],
)
def test_bad_gold_is_refused_with_the_reason(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(SettingsError, match=message):
        read_gold([tmp_path / name])


def test_a_model_trained_on_another_language_tags_it_and_no_other(tag, tmp_path):
    gold, model = tmp_path / "gold.conllu", tmp_path / "german.model"
    gold.write_text(
        conllu("Die/der/DET Hunde/Hund/NOUN bellen/bellen/VERB", "Ich/ich/PRON haue/hauen/VERB") * 5
    )
    run("train", gold, "--out", model, "--language", "de")
    choice = TaggerChoice(model=model, language="de")
    assert tag("Ich haue", choice=choice).select("norm", "lemma", "pos").row(1) == ("haue", "hauen", "VERB")
    assert (
        "Five classes: 100.00% of 25 words" in run("score", gold, "--model", model, "--language", "de").output
    )
    with pytest.raises(SettingsError, match="'de'"):
        tagger_identity(TaggerChoice(model=model))


def test_training_repeats_and_a_retrained_model_is_read_afresh(tag, tmp_path):
    gold, model = tmp_path / "gold.conllu", tmp_path / "model.npz"
    identities = []
    for pos in ("NOUN", "NOUN", "VERB"):
        gold.write_text(conllu(f"the/the/DET walk/walk/{pos}") * 5)
        run("train", gold, "--out", model)
        identities.append(tagger_identity(TaggerChoice(model=model)))
        assert tag("the walk", choice=TaggerChoice(model=model))["pos"][1] == pos
    assert identities[0] == identities[1] != identities[2]


def test_commands_refuse_wrong_paths(tmp_path):
    with pytest.raises(SettingsError, match="folder that exists"):
        run("train", tmp_path, "--out", tmp_path / "absent" / "model")
    with pytest.raises(SettingsError, match="no gold files"):
        run("score", tmp_path)
    with pytest.raises(SettingsError, match="reference data lacks"):
        run("rebuild", tmp_path, "--out", tmp_path)


def test_a_rewrite_is_learnt_from_its_examples():
    stems = ("bo", "ta", "mi", "fe", "lu", "ra")
    rules = learn_rules({(f"{stem}x", f"{stem}cks"): 50 for stem in stems})
    assert [cost < 1 for printed, modern, cost in rules.rows() if (printed, modern) == ("x", "cks")] == [True]


def test_scoring_counts_what_it_says(tmp_path):
    gold = tmp_path / "gold.conllu"
    gold.write_text(conllu("The/the/DET dog/dog/ADJ barked/woof/VERB and/and/CCONJ ran/run/VERB ././PUNCT"))
    result = score(read_gold([gold]), TaggerChoice())
    assert (result.words, result.classes, result.verbs, result.verb_lemmas) == (5, 0.8, 2, 0.5)


@pytest.mark.parametrize(
    ("name", "classes", "verb_lemmas"),
    [("earlyprint_1666.tsv", 0.96, 0.975), ("ud_ewt_test.tsv", 0.962, 0.992)],
)
def test_the_shipped_tagger_keeps_its_scores_on_held_out_gold(reference_data, name, classes, verb_lemmas):
    result = score(read_gold([reference_data / "gold" / "tagging" / name]), TaggerChoice())
    assert result.classes_across_schemes >= classes
    assert result.verb_lemmas >= verb_lemmas
