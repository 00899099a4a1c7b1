import grimp
import networkx as nx


def test_no_imports_run_in_a_circle():
    """Those for typing and those within functions count too."""
    found = grimp.build_graph("semchange_assets", cache_dir=None)
    imports = nx.DiGraph(
        {module: found.find_modules_directly_imported_by(module) for module in found.modules}
    )
    assert imports.has_edge("semchange_assets.engine.query", "semchange_assets.engine.pipeline")
    assert [circle for circle in nx.strongly_connected_components(imports) if len(circle) > 1] == []
