"""What the UI and `run` say of the project as a whole."""

import dagster as dg
import pytest

from semchange_assets.analysis import Lineage
from semchange_assets.defs.assembly import build_definitions, with_warning_assets
from semchange_assets.defs.own_definitions import join_own_definitions
from semchange_assets.defs.server import needing_other_bins
from semchange_assets.defs.status import STATUS, show_status
from semchange_assets.project.errors import SettingsError
from semchange_assets.registry import load_project
from semchange_assets_tests.extending.manual import example_files, save
from semchange_assets_tests.small_project import build, edit_settings, semchange


def report(root):
    return (root / "data/report/index.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("width = 50", "width = ", "semchange.toml is not valid TOML"),
        ('phrase = "to death"', "query = '[pos='", "cannot be read"),
        ("[senses]", '[automation]\nschedule = "often"\n[senses]', "is not a cron line"),
        ("constructions.unheard", f"constructions.{'a' * 300}", "may have 150 characters"),
        ("width = 50", "width = 25", "The project has changed"),
    ],
)
def test_status_speaks_of_the_settings_in_the_folder(project, old, new, said):
    lineage, instance = Lineage(load_project(project)), dg.DagsterInstance.ephemeral()
    edit_settings(project, old, new)
    show_status(instance, lineage)
    shown = instance.get_latest_materialization_event(STATUS).asset_materialization.metadata
    assert said in shown["summary"].value
    assert [row.data["state"] for row in shown["plan"].records] == ["failed"]


def test_a_copy_of_the_settings_is_never_named(project):
    (copy := project / "trial.toml").write_text("width = ")
    with pytest.raises(SettingsError, match=r"semchange\.toml is not valid"):
        load_project(project, copy)


def test_a_group_lacks_an_asset_while_it_has_a_warning(project):
    instance, key = dg.DagsterInstance.ephemeral(), dg.AssetKey(["corpus", "no_warnings"])

    def is_green():
        show_status(instance, build(project, "documents"))
        return bool(instance.get_latest_materialization_event(key))

    assert is_green()
    (project / "texts/undated.txt").write_text("A text that the table does not know.")
    assert not is_green()
    (project / "texts/undated.txt").unlink()
    assert is_green()


def test_a_backfill_of_some_bins_is_not_given_what_needs_the_others(project):
    lineage = Lineage(load_project(project))
    left_out = {key.to_user_string() for key in needing_other_bins(lineage, lineage.graph.bins[:2])}
    assert {"embeddings", "to_death/change_tests", "report"} <= left_out
    assert not {"documents", "tagged_tokens", "to_death/attestations"} & left_out
    assert not needing_other_bins(lineage, lineage.graph.bins)


def test_the_automation_follows_on_to_the_users_assets(project):
    save(project, {"definitions.py": example_files()["definitions.py"]})
    edit_settings(project, "[senses]", "[automation]\nenabled = true\n[senses]")
    lineage = Lineage(load_project(project))
    defs = join_own_definitions(with_warning_assets(lineage), lineage.project)
    sensor, instance, cursor = (
        defs.resolve_sensor_def("build_your_assets"),
        dg.DagsterInstance.ephemeral(),
        None,
    )
    assert sensor.default_status == dg.DefaultSensorStatus.RUNNING

    def after(asset, bins):
        nonlocal cursor
        for bin in bins:
            instance.report_runless_asset_event(dg.AssetMaterialization(asset, partition=bin))
        tick = sensor.evaluate_tick(dg.build_sensor_context(instance, cursor, definitions=defs))
        cursor = tick.cursor
        return [key.to_user_string() for run in tick.run_requests for key in run.asset_selection]

    hits = ["to_death", "attestations"]
    assert after(hits, lineage.graph.bins) == ["earliest_hit"]
    assert after("earliest_hit", [None]) == []
    assert after(hits, lineage.graph.bins[:1]) == ["earliest_hit"]
    assert after(hits, []) == []


def test_materializing_all_writes_the_report_though_a_study_fails(built_copy):
    edit_settings(built_copy, 'phrase = "out of kilter"', 'hits = "gone.csv"')
    lineage = Lineage(load_project(built_copy))
    job = build_definitions(lineage).resolve_implicit_global_asset_job_def()
    chosen = [key for key in job.asset_layer.executable_asset_keys if key.path[0] in ("unheard", "report")]
    result = job.execute_in_process(partition_key="1700-1749", asset_selection=chosen, raise_on_error=False)
    assert not result.success
    assert dg.AssetKey("report") in [each.asset_key for each in result.get_asset_materialization_events()]
    assert "could not be built. There is no file gone.csv" in report(built_copy)


def test_running_one_study_puts_it_in_the_report(built_copy):
    name = "n" * 150
    edit_settings(built_copy, "constructions.unheard", f"constructions.{name}")
    edit_settings(built_copy, "draws = 25", "draws = 26")
    build(built_copy, name)
    assert "The report lacks these results" in semchange(built_copy, "findings", name).stdout
    assert "The report is" in semchange(built_copy, "run", name).stderr
    assert "out of kilter" in report(built_copy)
    assert "semchange run to_death" in report(built_copy)
    assert "The report is" in semchange(built_copy, "findings", name).stdout
    assert "Nothing to do" in semchange(built_copy, "run", name).stderr
