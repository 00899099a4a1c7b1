"""The ranking and the usages, from files to the terminal and the report. planted_project.py has the truth."""

import json
import re
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from semchange_assets.analyses.ranking.evaluation import print_ranking_evaluation
from semchange_assets.analyses.usages.lookup import look_up
from semchange_assets.analyses.usages.tables import UsageEvents, UsageVectors
from semchange_assets.analysis import Lineage
from semchange_assets.cli.findings import print_findings
from semchange_assets.cli.running import run_project
from semchange_assets.cli.word import print_word
from semchange_assets.foundation.stages import uses
from semchange_assets.foundation.tables.vectors import Embeddings
from semchange_assets.project.errors import SemchangeError
from semchange_assets.registry import load_project
from semchange_assets_tests.planted_project import TOPICS, write_planted_project
from semchange_assets_tests.report.browsing import opened
from semchange_assets_tests.small_project import build, contents, edit_settings, environment, rows

RANKING = ["context_vectors", "word_change", "word_change_by_bin", "word_change_examples", "unranked_words"]
WITHOUT_THE_EXTRA = """
import atexit, importlib.util, sys
find_spec = importlib.util.find_spec
importlib.util.find_spec = lambda name, *more: None if name == "torch" else find_spec(name, *more)
atexit.register(lambda: print({"torch", "transformers"} & set(sys.modules)))
from semchange_assets.cli.main import main
main()
"""

pytestmark = pytest.mark.slow


def verdicts(root, table="word_change"):
    return {word: tuple(rest) for word, *rest in rows(root, f"select word, verdict, change_bin from {table}")}


def test_a_gained_and_a_lost_sense_lead_the_ranking_at_their_dates(planted):
    assert set(rows(planted, "select word, verdict, change_bin from word_change where rank <= 3")) == {
        ("court", "genre", "1800-1849"),
        ("engine", "changed", "1800-1849"),
        ("fellow", "changed", "1750-1799"),
    }
    ((before, towards),) = rows(
        planted, "select neighbours_before, towards from word_change where word = 'engine'"
    )
    assert set(before) <= set(TOPICS["sea"])
    assert set(towards) <= set(TOPICS["kitchen"])


def test_frequency_absence_genre_spelling_and_names_are_not_change(planted):
    found = verdicts(planted)
    assert [found[word][0] for word in ("basket", "lantern", "court")] == [
        "no_evidence",
        "no_evidence",
        "genre",
    ]
    assert rows(
        planted,
        "select uses_read, score from word_change_by_bin where word = 'lantern' and years = '1750-1799'",
    ) == [(0, None)]
    unranked = dict(rows(planted, "select word, kind from unranked_words"))
    assert unranked.items() >= {"telegraph": "absent", "stile": "spelling"}.items()
    assert not {*unranked, "darcy"} & set(found)


def test_examples_are_uses_of_their_word_on_their_side(planted):
    checked = rows(
        planted,
        "select bool_and(lemma = word and (bin >= change_bin) = (side = 'after')), count(*) / count(distinct "
        "word) "
        "from word_change_examples join word_change using (word) join tagged_tokens using (doc_id, position)",
    )
    assert checked == [(True, 6)]


def test_workers_change_no_digit(planted, tmp_path):
    copy = shutil.copytree(planted, tmp_path / "copy")
    edit_settings(copy, "workers = 1", "workers = 2")
    for table in RANKING[:2]:
        shutil.rmtree(copy / "data" / "store" / table)
    build(copy, "word_change")
    assert contents(copy, RANKING) == contents(planted, RANKING)


def test_shuffled_dates_change_no_word(tmp_path):
    build(root := write_planted_project(tmp_path, authors=10, are_dates_shuffled=True), "word_change")
    assert rows(root, "select verdict, count(*) > 100 from word_change group by all") == [
        ("no_evidence", True)
    ]


def test_one_text_to_a_bin_is_ranked_but_not_tested(tmp_path):
    root = write_planted_project(tmp_path, authors=8)
    texts = [json.loads(line) for line in (root / "texts.jsonl").read_text().splitlines()]
    joined = (
        {
            "id": year,
            "year": year,
            "text": "\n\n".join(each["text"] for each in texts if each["year"] == year),
        }
        for year in (1760, 1810)
    )
    (root / "texts.jsonl").write_text("\n".join(map(json.dumps, joined)))
    build(root, "word_change")
    assert rows(root, "select distinct verdict, p_adjusted from word_change") == [("too_little_data", None)]
    assert ("engine",) in rows(root, "select word from word_change where rank <= 3")
    assert rows(root, "from notes where kind = 'warning' and message like '%ranked but not tested%'")

    edit_settings(root, "width = 50", "width = 200")
    build(root, "word_change")
    assert rows(root, "select message from notes where stage = 'word_change'") == [
        ("No word is ranked, since all studied texts lie in one bin.",)
    ]


def test_usages_find_the_new_sense_and_its_share(planted):
    found = verdicts(planted, "usage_change")
    assert found["engine"] == verdicts(planted)["engine"] == ("changed", "1800-1849")
    assert {word: verdict for word, (verdict, _) in found.items() if word != "engine"} == {
        "basket/NOUN": "no_evidence", "court": "genre", "fellow/NOUN": "changed",
        "telegraph": "too_little_data", "unicorn": "too_little_data",
    }  # fmt: skip
    shares = rows(
        planted,
        "select sum(share) from usage_sense_shares join usage_senses using (word, sense) "
        f"where word = 'engine' and keywords[1] in {TOPICS['kitchen']} group by bin order by bin",
    )
    assert [share for (share,) in shares] == pytest.approx([0, 0, 0.5, 0.5], abs=0.2)


def test_the_terminal_shows_both(planted, capsys):
    print_word(load_project(planted), "engine", everything=False)
    said = capsys.readouterr().out
    for part in (
        "by change",
        "a matter of sense",
        "After:",
        "Senses of engine",
        "Sense 2",
        "[engine]",
    ):
        assert part in said
    assert said.count("Its use changed, most in 1800-1849.") == 2
    print_word(load_project(planted), "stile", everything=False)
    assert "seems to be a spelling of 'style'" in capsys.readouterr().out
    print_findings(load_project(planted))
    said = capsys.readouterr().out
    assert "ranked words changed beyond chance" in said
    assert "No use of it was found" in said


def test_the_report_leads_from_both_to_sentences(planted, page):
    with opened(page, planted) as lines:
        for opener, word in (
            (page.locator("#findings li", has_text="engine").get_by_role("button").first, "engine"),
            (
                page.locator('[data-chart="word-change"] .mark-rect.role-mark path').first,
                "fellow|engine|court",
            ),
            (page.locator('[data-chart$="-court"] .mark-rect.role-mark path').first, "court"),
        ):
            opener.click(force=True)  # an interval lies over its bar, and opens the same lines
            expect(lines.locator("mark").first).to_have_text(re.compile(word))
            page.keyboard.press("Escape")
    methods = (planted / "data" / "report" / "methods.txt").read_text(encoding="utf-8")
    assert "20 runs with the dates shuffled" in methods
    assert "embedded by semchange's English encoder" in methods


def test_a_ranking_is_scored_against_truth_files(planted, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("SEMCHANGE_PROJECT", str(planted))
    ranked = [word for (word,) in rows(planted, "select word from word_change order by rank")]
    graded, binary = tmp_path / "graded.txt", tmp_path / "binary.txt"
    graded.write_text(
        "".join(f"{ranked[at]}_nn\t{value}\n" for at, value in enumerate([0.9, 0.7, 0.8, 0.2, 0.1]))
    )
    binary.write_text("engine_nn\t1\nfellow_nn\t1\nbasket_nn\t1\nlantern_nn\t0\nunicorn_nn\t0\n")
    print_ranking_evaluation(load_project(), [graded, binary])
    said = capsys.readouterr().out
    for part in (
        "Spearman 0.900 on 5 words",
        "accuracy is 0.750 (3 of 4)",
        "left out of the scores: unicorn_nn",
    ):
        assert part in said


def test_without_the_extra_only_a_named_model_fails_and_says_how_to_install_it(planted, tmp_path):
    copy = shutil.copytree(planted, tmp_path / "copy")
    edit_settings(copy, "per_bin = 48", "per_bin = 5")
    edit_settings(copy, "[discovery]", "[discovery]\nshuffles = 5")
    command = [sys.executable, "-c", WITHOUT_THE_EXTRA, "run", "word_change", "usage_change"]
    done = subprocess.run(command, env=environment(copy), capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "set()\n")
    edit_settings(copy, "[usages]", '[usages]\nmodel = "some/encoder"')
    done = subprocess.run(command, env=environment(copy), capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr, done.stdout) == (2, False, "set()\n")
    assert 'pip install ".[contextual]"' in done.stderr
    assert contents(copy, ["word_change"]) != contents(planted, ["word_change"])


@pytest.mark.parametrize(
    ("model", "message"), [("./missing", "There is no folder"), ("empty", "could not be loaded")]
)
def test_a_wrong_model_is_named(planted, small_model, tmp_path, model, message):
    copy = shutil.copytree(planted, tmp_path / "copy")
    (copy / "empty").mkdir()
    edit_settings(copy, "[usages]", f'[usages]\nmodel = "{model}"')
    with pytest.raises(SemchangeError, match=message):
        build(copy, "usage_vectors")


@pytest.mark.parametrize("is_named", [True, False])
def test_a_named_model_or_another_languages_own_vectors_find_the_sense(
    planted, small_model, tmp_path, monkeypatch, is_named
):
    copy = shutil.copytree(planted, tmp_path / "copy")
    edit_settings(copy, ', "basket/noun", "court", "telegraph", "unicorn"', ', "basket/noun"')
    if is_named:
        edit_settings(copy, "[usages]", f'[usages]\nmodel = "{small_model}"\nlayer = 6')
    project = load_project(copy)
    project.settings.__dict__["language"] = "en" if is_named else "de"  # without tagging anew
    stage = uses.stage(project)
    monkeypatch.setattr(uses, "stage", lambda _: stage)
    build(copy, "use_vectors")
    lineage = Lineage(load_project(copy))
    lineage.published(Embeddings)
    lineage.project = project
    scan = look_up(lineage, project.settings.usages, ["engine", "basket/NOUN"], print)
    assert set(scan(UsageEvents).filter("confirmed").collect()["word"]) == {"engine"}
    wanted = "revision [0-9a-f]{12}, layer 6, pooling word" if is_named else "own vectors"
    assert re.search(wanted, scan(UsageVectors).collect()["encoder"][0])


def test_a_failed_ranking_costs_the_usages_only_its_words(planted, tmp_path, monkeypatch):
    copy = shutil.copytree(planted, tmp_path / "copy")
    edit_settings(copy, "[discovery]", "[discovery]\nshuffles = 5")
    monkeypatch.setattr("semchange_assets.analyses.ranking.method.ranking.rank", None)
    with pytest.raises(SemchangeError):
        run_project(load_project(copy))
    assert "fellow/NOUN" not in verdicts(copy, "usage_change")
    assert "Senses over time" in (copy / "data" / "report" / "index.html").read_text(encoding="utf-8")
