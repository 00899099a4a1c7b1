"""The command, on the small project, from files to posteriors."""

import json
import re
import subprocess
import sys

import pytest

from semchange_assets import open_project
from semchange_assets.analyses.constructions import posterior
from semchange_assets.registry import built_in_tables
from semchange_assets_tests.small_project import (
    add_text,
    build,
    edit_settings,
    environment,
    publications,
    rebuilt,
    rows,
    semchange,
    tale,
)


def test_every_table_has_rows(built):
    empty = [
        name
        for table in built_in_tables()
        if not re.search(
            "ranking|usages|variants|codes|coding.tables", table.__module__
        )  # which have their own tests
        and not rows(built, f"from {(name := table.table_name())} limit 1")
    ]
    assert empty == [
        *("imported_hits", "corrections", "unmatched_corrections"),  # see test_review.py
        *("ordinary_frames", "frame_standings"),  # see test_frames.py
        "period_mergers",  # see test_profile.py
        "sense_evidence",  # five authors confirm no event
    ]


def test_the_planted_widening_comes_out(built):
    counts = rows(
        built, "select bin, hits, types from construction_frequencies where study = 'to_death' order by 1"
    )
    assert [(bin, hits) for bin, hits, _ in counts] == [
        ("1700-1749", 30), ("1750-1799", 30), ("1800-1849", 30), ("1850-1899", 0),
    ]  # fmt: skip
    assert counts[0][2] == 6 < counts[1][2] < counts[2][2]
    assert rows(built, "select year from first_attestations where collocate = 'stab'") == [(1710,)]
    models = dict(rows(built, "select outcome, list(model order by model) from model_comparison group by 1"))
    assert models["diversity"] == models["cluster_1"] == ["linear", "mono"]
    assert not any(outcome.startswith("paper") for outcome in models)
    rise = (
        "select lower > 0 from posterior_summaries where outcome = 'diversity' and parameter = 'total_effect'"
    )
    assert rows(built, rise) == [(True,), (True,)]


@pytest.mark.slow
def test_the_papers_regressions_are_there_on_request(built_copy):
    edit_settings(built_copy, "replicates = 30", "replicates = 30\npaper_regression = true")
    build(built_copy, "to_death/figures")
    models = rows(
        built_copy, "select model from model_comparison where outcome = 'paper_optimal_k' order by 1"
    )
    assert models == [("linear",), ("linear+s",), ("mono",), ("mono+s",)]
    fit = posterior(open_project(built_copy), "to_death", "paper_optimal_k", "mono+s")
    assert fit.log_likelihood["y"].shape == (4, 200, 90)


def test_the_planted_senses_get_their_own_paths(built):
    senses = rows(
        built, "select first_year, representative, path_id from sense_units join sense_paths using (unit_id)"
    )
    assert {(year, frozenset(terms) - {"rock"}) for year, terms, _ in senses} == {
        (1700, frozenset({"sand", "gravel", "clay"})),
        (1800, frozenset({"jazz", "opera", "music"})),
        (1800, frozenset({"reef", "shoal"})),
    }
    assert len({path for _, _, path in senses}) == 3


def test_empty_results_have_their_reasons(built):
    notes = {
        (stage, bin): message for stage, bin, message in rows(built, "select stage, bin, message from notes")
    }
    assert "No text falls in this bin" in notes["cleaned_corpus", "1850-1899"]
    assert "'out of kilter' does not occur" in notes["unheard/found_hits", "1700-1749"]
    assert "No measure could be tested" in notes["unheard/posterior_summaries", None]
    assert "No senses for telephone" in notes["sense_units", None]
    assert "No senses for telephone" in semchange(built, "findings").stdout


def test_a_second_run_does_nothing_even_in_a_copy(built_copy):
    before = publications(built_copy)
    assert "Nothing to do" in semchange(built_copy, "run").stderr
    assert "Everything is up to date" in semchange(built_copy, "status").stdout
    assert rebuilt(built_copy, before) == set()


@pytest.mark.slow
def test_a_new_text_disturbs_one_bin_and_a_deleted_one_loses_its_rows(built_copy):
    before = publications(built_copy)
    add_text(built_copy, "new.txt", 1765, "Author F", tale(1760, "new"))
    assert "the files of tales" in semchange(built_copy, "status").stdout
    semchange(built_copy, "run", "collocate_samples", "corpus_composition")
    assert {bin for _, bin in rebuilt(built_copy, before)} == {None, "1750-1799"}
    assert rows(built_copy, "select texts from corpus_composition where bin = '1750-1799'") == [(6,)]

    (built_copy / "texts" / "new.txt").unlink()
    assert "match no file: new.txt" in semchange(built_copy, "run", "attestations").stderr
    for table in ("documents", "cleaned_corpus", "tagged_tokens", "attestations"):
        assert rows(built_copy, f"from {table} where doc_id = 'tales:new.txt'") == []


@pytest.mark.slow
def test_a_changed_setting_reruns_only_its_study(built_copy):
    before = publications(built_copy)
    edit_settings(built_copy, "replicates = 30", "replicates = 20")
    assert "the setting replicates changed" in semchange(built_copy, "status").stdout
    semchange(built_copy, "run")
    stages = {stage for stage, _ in rebuilt(built_copy, before)}
    assert stages == {
        f"to_death/{name}" for name in ("bootstrap_cluster_stats", "consensus_clusters", "figures")
    } | {"report"}


def test_a_deleted_study_loses_its_rows(built_copy):
    edit_settings(built_copy, '[constructions.to_death]\nphrase = "to death"\ncollocate = "VERB"\n', "")
    edit_settings(built_copy, 'exclude_collocates = "haunt"\n', "")
    edit_settings(built_copy, "replicates = 30\ndraws = 25\nposterior_draws = 200\n", "")
    semchange(built_copy, "run", "construction_frequencies")
    for table in built_in_tables():
        if "study" in table.polars_schema():
            assert rows(built_copy, f"from {table.table_name()} where study = 'to_death'") == []


@pytest.mark.slow
def test_one_bin_can_be_run_alone(project):
    semchange(project, "run", "--bin", "1750-1799")
    assert {bin for _, bin in publications(project)} == {None, "1750-1799"}
    assert rows(project, "select distinct bin from collocate_samples") == [("1750-1799",)]


@pytest.mark.slow
def test_losing_over_a_tenth_of_a_corpus_stops_the_run(project):
    for name in ("a.txt", "b.txt"):
        add_text(project, name, "n.d.", "Author A", "Words without a year.")
    stopped = semchange(project, "run", status=1).stderr
    assert "a.txt: its date, 'n.d.', holds no year" in stopped
    assert "failed" in semchange(project, "status").stdout
    assert ("documents", None) not in publications(project)

    (project / "texts" / "b.txt").unlink()
    assert "15 kept, 1 rejected" in semchange(project, "run", "documents").stderr


def test_a_vanished_source_empties_nothing(built_copy):
    (built_copy / "texts").rename(built_copy / "elsewhere")
    assert "has no files" in semchange(built_copy, "run", status=2).stderr
    assert rows(built_copy, "select count(*) from documents") == [(15,)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "tagged_token"], "Did you mean tagged_tokens?"),
        (["run", "--bin", "1700-1750"], "Did you mean 1700-1749?"),
        (["sql", "from nowhere"], "show tables"),
        (["sql", "copy documents to 'leak.csv'"], "read-only"),
        (["sql", "drop view documents; select 1"], "read-only"),
        (["demo"], "another project"),
    ],
)
def test_wrong_arguments_exit_with_2(built, arguments, message):
    assert message in semchange(built, *arguments, status=2).stderr


def test_sql_formats(built):
    query = "select '=1+1' as text, -1.5 as number, ['é'] as list, null as nothing"
    as_json = json.loads(semchange(built, "sql", query, "--format", "json").stdout)
    assert as_json == [{"text": "=1+1", "number": -1.5, "list": ["é"], "nothing": None}]
    as_csv = semchange(built, "sql", query, "--format", "csv").stdout
    assert as_csv == 'text,number,list,nothing\n\'=1+1,-1.5,"[""é""]",\n'
    assert rows(built, "pivot (select status from documents) on status") == [(15,)]
    assert "[red]x" in semchange(built, "sql", "select '[red]x'").stdout


def test_init_writes_valid_settings_and_never_overwrites(tmp_path):
    semchange(tmp_path, "init", tmp_path / "new")
    assert "has no files" in semchange(tmp_path / "new", "run", status=2).stderr
    assert "already there" in semchange(tmp_path, "init", tmp_path / "new", status=2).stderr


@pytest.mark.parametrize("arguments", [["--help"], ["sql", "select count(*) from documents"], ["status"]])
def test_quick_commands_import_nothing_heavy(built, arguments):
    traced = [sys.executable, "-X", "importtime", "-m", "semchange_assets.cli", *arguments]
    log = subprocess.run(traced, env=environment(built), capture_output=True, text=True, check=True).stderr
    imported = {line.split("|")[-1].strip() for line in log.splitlines()}
    assert "click" in imported
    assert not imported & {"dagster", "pymc", "pandera", "scipy", "altair", "numba", "gensim"}
