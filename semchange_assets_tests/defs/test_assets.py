import dagster as dg
import polars as pl
import psutil
import pytest

from semchange_assets.analysis import Lineage
from semchange_assets.defs.assembly import build_definitions
from semchange_assets.defs.automation import build_automation, build_jobs
from semchange_assets.defs.history import dagster_home, open_history
from semchange_assets.defs.names import asset_keys
from semchange_assets.defs.resources import PROCESS_TAG, _identity, close_dead_runs
from semchange_assets.engine import dbt
from semchange_assets.foundation.stages import cleaning
from semchange_assets.foundation.tables.corpus import CleanedCorpus
from semchange_assets.registry import built_in_tables, load_project
from semchange_assets_tests.small_project import (
    SETTINGS,
    add_text,
    build,
    edit_settings,
    publications,
    rows,
    tale,
    write_project,
)

BIN = "1750-1799"


def materialize(root, job, *names, bin=None):
    definitions = build_definitions(Lineage(load_project(root)))
    return definitions.resolve_job_def(job).execute_in_process(
        asset_selection=[dg.AssetKey(name.split("/")) for name in names],
        partition_key=bin,
        raise_on_error=False,
    )


def checks(result):
    return {(each.asset_key.path[-1], each.check_name): each for each in result.get_asset_check_evaluations()}


@pytest.mark.slow
def test_materializing_all_for_one_bin_leaves_out_what_needs_the_others(project):
    job = build_definitions(Lineage(load_project(project))).resolve_implicit_global_asset_job_def()
    result = job.execute_in_process(partition_key=BIN)
    assert rows(project, "select distinct bin from attestations") == [(BIN,)]
    assert "the job `process_bin`" in checks(result)["embeddings", "pandera"].description


@pytest.fixture(scope="module")
def lineage(tmp_path_factory):
    settings = f'{SETTINGS}[discovery]\n[usages]\nwords = "rock"\n'
    return Lineage(load_project(write_project(tmp_path_factory.mktemp("assets"), settings)))


@pytest.fixture(scope="module")
def assets(lineage):
    definitions = build_definitions(lineage)
    dg.Definitions.validate_loadable(definitions)
    return definitions.assets


def test_every_asset_has_a_description_and_a_blocking_check_on_its_own_partitions(assets):
    for definition in assets:
        for spec in definition.specs:
            (check,) = (
                each for each in definition.check_specs if each.key == dg.AssetCheckKey(spec.key, "pandera")
            )
            assert check.blocking
            assert check.partitions_def == spec.partitions_def
            assert spec.description
            assert all(column.description for column in spec.metadata["dagster/column_schema"].columns)


def test_every_table_is_an_asset(assets):
    names = {key.path[-1] for definition in assets for key in definition.keys}
    assert names == {
        name
        for table in built_in_tables()
        if not (name := table.table_name()).startswith(("imported", "variant"))
    } | {"status"}


def test_dagster_and_dbt_depend_on_what_the_plan_does(lineage, assets):
    deps = {spec.key: {dep.asset_key for dep in spec.deps} for each in assets for spec in each.specs}
    for stage in lineage.graph.stages.values():
        planned = {dg.AssetKey(maker.asset_path(table)) for table, maker in lineage.graph.upstream(stage)}
        assert all(deps[key] == planned for key in asset_keys(stage))


def test_a_fresh_asset_shows_itself_again_without_work(built_copy):
    before = publications(built_copy)
    result = materialize(built_copy, "process_bin", "to_death/attestations", bin=BIN)
    (event,) = result.get_asset_materialization_events()
    metadata = event.materialization.metadata
    assert metadata["dagster/row_count"].value == 30
    assert metadata["preview"].records[0].data["match"] == "to death"
    assert checks(result)["attestations", "pandera"].passed
    (event,) = materialize(
        built_copy, "across_bins", "to_death/change_tests"
    ).get_asset_materialization_events()
    assert event.materialization.metadata["figure"].value.count("data:image/png;base64,iVBOR") == 4
    assert publications(built_copy) == before


def test_failing_data_is_shown_and_never_published(built_copy, monkeypatch):
    def with_an_empty_passage(*_, **__):
        row = {"doc_id": "tales:bad", "bin": BIN, "passage": 0, "text": ""}
        yield CleanedCorpus, CleanedCorpus.frame([row])

    monkeypatch.setattr(cleaning, "_clean_texts", with_an_empty_passage)
    before = rows(built_copy, "select count(*) from cleaned_corpus")
    add_text(built_copy, "new.txt", 1765, "Author F", tale(1760, "new"))
    result = materialize(built_copy, "process_bin", "documents", "cleaned_corpus", "tagged_tokens", bin=BIN)
    check = checks(result)["cleaned_corpus", "pandera"]
    assert (result.success, check.passed, check.partition) == (False, False, BIN)
    assert check.metadata["failing rows"].records[0].data["doc_id"] == "tales:bad"
    assert [event.asset_key.path for event in result.get_asset_materialization_events()] == [["documents"]]
    assert rows(built_copy, "select count(*) from cleaned_corpus") == before


def test_a_failing_dbt_test_is_a_failing_check_and_publishes_nothing(built_copy, monkeypatch):
    def with_a_wrong_join(*arguments):
        return {
            name: text.replace("using (doc_id)", "on true") for name, text in files_in(*arguments).items()
        }

    files_in = dbt.files_in
    monkeypatch.setattr(dbt, "files_in", with_a_wrong_join)
    add_text(built_copy, "new.txt", 1765, "Author F", tale(1760, "new"))
    build(built_copy, "text_quality")
    result = materialize(built_copy, "across_bins", "corpus_composition")
    assert not checks(result)["corpus_composition", "every_word_is_counted_once"].passed
    assert checks(result)["corpus_composition", "no_more_authors_than_texts"].passed
    assert rows(built_copy, "select sum(texts) from corpus_composition") == [(15,)]


def test_an_asset_with_stale_inputs_refuses(built_copy):
    before = publications(built_copy)
    add_text(built_copy, "new.txt", 1765, "Author F", tale(1760, "new"))
    result = materialize(built_copy, "across_bins", "embeddings")
    (failure,) = result.get_step_failure_events()
    assert "inputs are not up to date" in failure.step_failure_data.error.to_string()
    assert publications(built_copy) == before


def test_a_warning_check_fails_without_blocking(built_copy):
    edit_settings(built_copy, "draws = 25", "draws = 25\nmax_author_share = 0.1")
    result = materialize(built_copy, "process_bin", "to_death/collocate_samples", bin=BIN)
    check = checks(result)["collocate_samples", "author_cap_met"]
    assert (result.success, check.passed, check.severity) == (True, False, dg.AssetCheckSeverity.WARN)


def test_the_automation_leaves_out_what_is_queued_or_has_failed(built_copy, monkeypatch):
    add_text(built_copy, "new.txt", 1765, "Author F", tale(1760, "new"))
    lineage = build(built_copy, "documents")
    _, sensor = build_automation(lineage, build_jobs(lineage.graph, lineage.graph.stages.values()))
    definitions = build_definitions(lineage)

    def tick(instance):
        context = dg.build_sensor_context(instance=instance, definitions=definitions)
        return [(each.job_name, each.partition_key) for each in sensor.evaluate_tick(context).run_requests]

    with dg.instance_for_test() as instance:
        assert tick(instance) == [("process_bin", BIN)]
        instance.add_run(dg.DagsterRun("process_bin", tags={"dagster/partition": BIN}))
        assert tick(instance) == []

    monkeypatch.setattr(
        cleaning, "_clean_texts", lambda *_, **__: [(CleanedCorpus, pl.DataFrame({"wrong": [1]}))]
    )
    assert not materialize(built_copy, "process_bin", "cleaned_corpus", bin=BIN).success
    with dg.instance_for_test() as instance:
        assert tick(instance) == []
        shown = instance.get_latest_materialization_event(
            dg.AssetKey("status")
        ).asset_materialization.metadata
        assert [shown["plan"].records[0].data[name] for name in ("table", "bins", "state")] == [
            "cleaned_corpus",
            BIN,
            "failed",
        ]
        assert tick(instance) == []


def test_telemetry_is_off_and_the_history_lasts_whatever_the_path(built_copy):
    lineage = Lineage(load_project(built_copy))
    with dagster_home(lineage.project) as home, open_history(lineage.store, home) as instance:
        assert not instance.telemetry_enabled
        assert instance.get_latest_materialization_event(dg.AssetKey("embeddings"))


def test_only_runs_whose_process_is_gone_are_closed():
    alive = _identity(psutil.Process())
    dead = f"{alive.rsplit(' ', 1)[0]} 1"  # this process's id, started at another time
    with dg.instance_for_test() as instance:
        for name, tag in (("alive", alive), ("dead", dead)):
            instance.add_run(dg.DagsterRun(name, status=dg.DagsterRunStatus.STARTED, tags={PROCESS_TAG: tag}))
        close_dead_runs(instance)
        assert {run.job_name: run.status.value for run in instance.get_runs()} == {
            "alive": "STARTED", "dead": "FAILURE",
        }  # fmt: skip


def test_one_bins_pass_hides_no_other_bins_warning(built_copy):
    edit_settings(built_copy, "draws = 25", "draws = 25\nmax_author_share = 0.1")
    materialize(built_copy, "process_bin", "to_death/collocate_samples", bin=BIN)
    result = materialize(built_copy, "process_bin", "to_death/collocate_samples", bin="1850-1899")
    check = checks(result)["collocate_samples", "author_cap_met"]
    assert not check.passed
    assert check.description.startswith(f"{BIN}: One author")
