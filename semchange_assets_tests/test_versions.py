import copy
import json

from semchange_assets_tests.versions import RECORDED, outputs, unversioned_changes


def test_no_result_changes_without_a_new_version(built):
    recorded, now = json.loads(RECORDED.read_text()), outputs(built)
    assert unversioned_changes(recorded, now) == [], "raise their `version`"
    versions = [{key: each["version"] for key, each in stages.items()} for stages in (recorded, now)]
    assert versions[0] == versions[1], "run python -m semchange_assets_tests.versions"


def test_the_guard_blames_the_stage_and_not_its_dependants():
    old = json.loads(RECORDED.read_text())
    new = copy.deepcopy(old)
    for key in ("tagged_tokens", "coordinations"):
        new[key]["gives"][0][0] = "other"
    assert unversioned_changes(old, new) == ["tagged_tokens"]
    new["tagged_tokens"]["version"] = "raised"
    assert unversioned_changes(old, new) == []
