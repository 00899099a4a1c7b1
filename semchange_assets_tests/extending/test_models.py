"""The user's dbt models and tests, and what the UI shows of them. Only `documents` is ever built."""

import dagster as dg
import pytest

from semchange_assets.analysis import Lineage
from semchange_assets.cli.running import run_project
from semchange_assets.defs.assembly import assemble
from semchange_assets.defs.history import dagster_home, open_history
from semchange_assets.defs.resources import Observer
from semchange_assets.engine.records import Step
from semchange_assets.engine.workers import open_workers
from semchange_assets.project.errors import SemchangeError
from semchange_assets.registry import load_project
from semchange_assets_tests.extending.manual import save
from semchange_assets_tests.small_project import build, rows

YEARS = "select year from {{ ref('documents') }}"
TESTS = """\
models:
  - name: context
    columns: [{name: year, data_tests: [not_null, unique]}]
"""


def results(events):
    return {each.check_name: "pass" if each.passed else each.severity.value for each in events}


def execute_checks(root, stage):
    """As "Execute all" does."""
    lineage = Lineage(load_project(root))
    with open_workers(lineage.project) as workers:
        resources = {"project": lineage, "map": workers, "observer": Observer()}
        defs = assemble(lineage, resources, ["documents", stage])
        checks = dg.AssetSelection.checks(*defs.assets[1].check_keys)
        job = dg.Definitions.merge(defs, dg.Definitions(jobs=[dg.define_asset_job("checks", checks)]))
        done = job.resolve_job_def("checks").execute_in_process(raise_on_error=False)
    return results(done.get_asset_check_evaluations())


def last_run(root):
    lineage = Lineage(load_project(root))
    with dagster_home(lineage.project) as home, open_history(lineage.store, home) as instance:
        (run,) = instance.get_runs(limit=1)
        events = instance.all_logs(run.run_id, dg.DagsterEventType.ASSET_CHECK_EVALUATION)
        return run.status.value, results(each.dagster_event.event_specific_data for each in events)


def verdict(root, stage):
    return Lineage(load_project(root)).plan([Step(stage)])[Step(stage)]


@pytest.mark.slow
def test_each_test_has_its_own_result_and_an_undone_mistake_turns_green(project):
    save(
        project,
        {
            "models/context.sql": YEARS,
            "models/tests.yml": TESTS,
            "tests/no-late-years.sql": "from {{ source('semchange', 'context') }} where year > 1900",
        },
    )
    run_project(load_project(project), ["context"])
    green = {"not_null_context_year": "pass", "unique_context_year": "pass", "no_late_years": "pass"}
    save(project, {"models/context.sql": f"{YEARS} union all select null union all select 2000"})
    red = green | {"not_null_context_year": "ERROR", "no_late_years": "ERROR"}
    with pytest.raises(SemchangeError, match=r"(?s)(failed its check.*){2}"):
        run_project(load_project(project), ["context"])
    assert last_run(project) == ("FAILURE", red)
    assert execute_checks(project, "context") == red
    assert rows(project, "select count(*) from context") == [(15,)]

    save(project, {"models/context.sql": YEARS})
    run_project(load_project(project), ["context"])
    assert last_run(project) == ("SUCCESS", green)


@pytest.mark.slow
def test_tests_on_a_source_run_without_any_model(project):
    save(
        project,
        {
            "tests/größe.sql": "from {{ source('semchange', 'documents') }} where year < 1712",
            "tests/by_ref.sql": "from {{ ref('documents') }} where year is null",
            "tests/slip.sql": "select\n yeer from {{ ref('documents') }}",
            "models/sources.yml": """\
sources:
  - name: semchange
    tables:
      - name: documents
        columns:
          - {name: doc_id, data_tests: [unique]}
          - {name: author, data_tests: [{unique: {config: {severity: warn}}}]}
""",
        },
    )
    with pytest.raises(SemchangeError, match=r"(?s)check größe 2 time.*tests/slip\.sql, line 2"):
        run_project(load_project(project), ["documents_tests"])
    assert last_run(project)[1] == {
        "gr__e": "ERROR",
        "by_ref": "pass",
        "slip": "ERROR",
        "source_unique_semchange_documents_doc_id": "pass",
        "source_unique_semchange_documents_author": "WARN",
    }


@pytest.mark.parametrize(
    ("file", "text", "stage", "message"),
    [
        ("tests/a.sql", "\nfrom {{ ref('document') }}", "document_tests", "tests/a.sql, line 2: there is no"),
        (
            "models/s.yml",
            "sources: [{name: mine, tables: [{name: documents, data_tests: [x]}]}]",
            "other_tests",
            "models/s.yml describes mine, which is no source",
        ),
        (f"models/{'a' * 200}.sql", "select 1", f"{'a' * 150}_", "needs a shorter name"),
    ],
)
def test_what_cannot_run_is_refused(project, file, text, stage, message):
    save(project, {file: text})
    assert message in verdict(project, stage).failure


@pytest.mark.slow
def test_a_model_follows_the_files_that_it_reads(tmp_path, project):
    root = project.rename(tmp_path / "Zoë's C# [new], study")
    (outside := tmp_path / "it's.csv").write_text("word\nrock\n")
    quoted = str(outside).replace("'", "''")
    sql = """-- don't
    {% set n = 'a' %} from 'lists/{{ n }}.csv' union from read_csv('PATH') union from 'more/*.csv'
    """
    files = {"lists/a.csv": "word\nsand\n", "more/b.csv": "word\nclay\n"}
    save(root, {"models/words.sql": sql.replace("PATH", quoted), **files})
    build(root, "words")
    assert rows(root, "from words order by 1") == [("clay",), ("rock",), ("sand",)]
    for path in (outside, root / "lists/a.csv", root / "more/new.csv"):
        before = path.read_text() if path.exists() else None
        assert verdict(root, "words").state == "fresh"
        path.write_text("word\nreef\n")
        assert verdict(root, "words").why == "a file that it reads changed"
        path.write_text(before) if before else path.unlink()
