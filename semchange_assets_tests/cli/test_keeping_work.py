"""Nothing of the researcher's is lost, overwritten or passed over without a word."""

import csv
import shutil

import pytest

from semchange_assets import open_project
from semchange_assets.analysis import Lineage
from semchange_assets.cli.export import export_table
from semchange_assets.cli.running import run_project
from semchange_assets.coding import review
from semchange_assets.engine.query import StaleWarning
from semchange_assets.project.errors import SettingsError
from semchange_assets.registry import load_project
from semchange_assets_tests.cli.test_review import save, workbook
from semchange_assets_tests.constructions.test_attestations import study
from semchange_assets_tests.small_project import add_text, build, edit_settings, rows, semchange

CORRECTED = "select year, author, left_context, collocate from attestations where corrected order by all"


@pytest.mark.slow
@pytest.mark.parametrize("columns", [None, ("attestation_id", "corrected_collocate", "exclude")])
def test_corrections_follow_their_texts_into_a_new_folder(project, columns):
    sheet = workbook(project)
    (project / "to_death.review.xlsx").unlink()
    marked = [row | {"corrected_collocate": f"word{at}"} for at, row in enumerate(sheet[::4])]
    save(project / "to_death.review.csv", [{name: row[name] for name in columns or row} for row in marked])
    build(project, "reading_shares")
    before = rows(project, CORRECTED)
    assert len(before) == len(marked)

    (project / "texts").rename(project / "tales")
    (project / "texts").mkdir()
    shutil.move(project / "tales", project / "texts")
    build(project, "reading_shares")
    assert (rows(project, CORRECTED), rows(project, "from unmatched_corrections")) == (before, [])
    assert "no longer a hit" not in [row["status"] for row in workbook(project)]
    shutil.rmtree(project / "data")
    build(project, "reading_shares")
    assert rows(project, CORRECTED) == before


@pytest.mark.slow
def test_corrections_that_are_not_applied_are_named_on_every_run(project, capsys):
    (project / "to_death.review.csv").write_text("attestation_id,corrected_collocate,exclude\nh123,,x")
    (project / "former.review.csv").write_text("attestation_id,corrected_collocate,exclude\nh456,,x")
    for _ in range(2):
        run_project(load_project(project), ["to_death/attestations"])
        said = capsys.readouterr().err
        assert ("not applied: h123" in said, "former.review.csv are not applied" in said) == (True, True)
    assert "Nothing to do" in said


@pytest.mark.slow
def test_the_latest_word_wins_and_no_column_vanishes(project):
    sheet = workbook(project)
    (project / "to_death.review.xlsx").unlink()
    save(project / "to_death.review.csv", [sheet[0] | {"corrected_collocate": "tease"}])
    (row,) = (row for row in workbook(project) if row["corrected_collocate"])
    (project / "to_death.review.xlsx").unlink()
    with (project / "to_death.review.csv").open("w", newline="") as file:
        typed = row | {"collocate": "amuse", "reading": "lit\x07eral", "exclude": "NA"}
        csv.writer(file).writerows([[*row, "mine", "", "mine"], [*typed.values(), "a", "b", "c"]])
    (row,) = (row for row in workbook(project) if row["corrected_collocate"])
    assert (row["collocate"], row["reading"], list(row.values())[-3:]) == (
        "amuse",
        "literal",
        ["a", "b", "c"],
    )

    save(project / "to_death.review.csv", [row | {"collocate": "vex", "corrected_collocate": "tire"}])
    with pytest.raises(SettingsError, match="Keep one"):
        build(project, "attestations")


@pytest.mark.parametrize(("typed", "pos"), [("look", "VERB"), ("pale", "ADJ"), ("shiver", "VERB")])
def test_a_corrected_collocate_has_its_own_class(tmp_path, typed, pos):
    settings, text = 'phrase = "awfully"\ncollocate = ["ADJ", "VERB"]', "He looked awfully thin and pale."
    (name,) = study(tmp_path, settings, text, columns="attestation_id")
    (tmp_path / "s.review.csv").write_text(f"attestation_id,corrected_collocate,exclude\n{name},{typed},")
    assert study(tmp_path, settings, text, columns="collocate_pos") == [pos]


def test_a_control_character_cannot_abort_a_figure():
    import polars as pl

    from semchange_assets.report.charts import stacked
    from semchange_assets.report.parts import Figure

    shares = pl.DataFrame({"bin": ["1700-1749"], "kind": ["a\x01b"], "share": [1.0], "rank": [0]})
    assert ">ab<" in Figure("a", "", "", stacked("kind", ["a\x01b"], "share", "%"), shares).svg()


def test_only_our_own_files_leave_the_reports_folder(built_copy):
    figures = built_copy / "data" / "report" / "figures"
    (figures / "drafts").mkdir()
    mine = [figures / "mine.svg", figures / "drafts" / "a.svg", figures.parent / ".notes"]
    for path in mine:
        path.write_text("mine")
    add_text(built_copy, "new.txt", 1765, "Author F", "More words.")
    semchange(built_copy, "status")
    for folder in [built_copy / "data/store/report", *built_copy.glob("data/store/*.figures")]:
        shutil.rmtree(folder)
    Lineage(load_project(built_copy)).show_results()
    assert sorted(figures.iterdir()) == [figures / "drafts", figures / "mine.svg"]
    assert [path.read_text() for path in mine] == ["mine"] * 3


@pytest.mark.parametrize(
    "query",
    [
        "explain analyze copy (select 1) to '{}'",
        "with a as (copy (select 1) to '{}') select 1",
        "pivot documents on bin using count(*); copy (select 1) to '{}'",
        "from json_execute_serialized_sql(json_serialize_sql('with a as (copy (select 1) to ''{}'') from a'))",  # noqa: E501
    ],
)
def test_a_query_writes_nothing(built, tmp_path, query):
    (mine := tmp_path / "mine.csv").write_text("n\n7\n")
    with pytest.raises(SettingsError, match="read-only"):
        open_project(built).sql(query.format(mine))
    assert rows(built, f"from '{mine}'; -- still mine") == [(7,)]


@pytest.mark.parametrize(
    "query",
    ["explain analyze from documents", "pivot documents on bin using count(*)", "summarize documents;"],
)
def test_every_way_of_reading_works(built_copy, query):
    assert rows(built_copy, query)


def test_reading_a_stale_table_warns(built_copy, recwarn):
    edit_settings(built_copy, 'exclude_collocates = "haunt"', "")
    open_project(built_copy).sql("from documents")
    assert not [each for each in recwarn if each.category is StaleWarning]
    with pytest.warns(StaleWarning, match="attestations"):
        open_project(built_copy).sql("from documents join attestations using (doc_id)")
    assert "semchange run change_tests" in semchange(built_copy, "sql", "from change_tests").stderr


def test_an_export_is_no_text(project):
    edit_settings(project, 'path = "texts"', 'path = "."')
    build(project, "cleaned_corpus")
    export_table(load_project(project), "cleaned_corpus", project / "passages.csv", force=False)
    lineage = Lineage(load_project(project))
    assert lineage.plan()[lineage.graph.steps[0]].state == "fresh"


def test_a_refused_demo_leaves_nothing(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "mine.txt").write_text("mine")
    semchange(tmp_path, "demo", status=2)
    assert [path.name for path in tmp_path.rglob("*")] == ["data", "mine.txt"]


@pytest.mark.slow
def test_a_workbook_in_the_making_is_not_beside_the_settings(project, monkeypatch):
    before, seen, write = {*project.iterdir(), project / "data"}, [], review._write
    monkeypatch.setattr(review, "_write", lambda *given: (write(*given), seen.append(set(project.iterdir()))))
    workbook(project)
    assert seen == [{*before, project / "to_death.review.sample.parquet"}]
