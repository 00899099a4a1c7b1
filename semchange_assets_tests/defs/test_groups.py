import networkx as nx

from semchange_assets.analysis import Lineage
from semchange_assets.defs.assembly import with_warning_assets
from semchange_assets.registry import load_project
from semchange_assets_tests.small_project import SETTINGS, write_project

EVERY_ANALYSIS = f"""{SETTINGS}
[discovery]
[usages]
words = "rock"
[variants.on]
queries = {{ upon = "upon", on = "on" }}
"""


def test_no_arrow_between_collapsed_groups_runs_backwards(tmp_path):
    project = load_project(write_project(tmp_path, EVERY_ANALYSIS))
    specs = with_warning_assets(Lineage(project)).resolve_all_asset_specs()
    group = {spec.key: spec.group_name for spec in specs}
    arrows = {(group[dep.asset_key], spec.group_name) for spec in specs for dep in spec.deps}
    graph = nx.DiGraph((start, end) for start, end in arrows if start != end)
    assert list(nx.simple_cycles(graph)) == []
    assert nx.descendants(graph, "corpus") == set(group.values()) - {"corpus"}
