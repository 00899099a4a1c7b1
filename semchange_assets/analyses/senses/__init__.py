"""When nouns gain and lose senses (Tahmasebi & Risse 2017). These functions are for notebooks."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import networkx as nx

    from semchange_assets.analysis import HasLineage


def slice_graph(project: "HasLineage", first: int, last: int) -> "nx.Graph":
    """The nouns that are listed together in some years.

    Takes a built project with `[senses]`, and the first and last year. Gives a networkx graph of the terms,
    in which an edge's `weight` is its number of lists.

    >>> sorted(slice_graph(project, 1800, 1849)["rock"])
    """
    import networkx as nx
    import polars as pl

    from semchange_assets.analyses.senses.method.graph import count_edges
    from semchange_assets.analyses.senses.tables import Coordinations
    from semchange_assets.foundation.tables.corpus import Documents

    scan = project.lineage().published(Coordinations, Documents)
    texts = scan(Documents).filter(pl.col("year").is_between(first, last), status="kept", studied=True)
    edges = count_edges(scan(Coordinations).join(texts.select("doc_id", "year"), on="doc_id").collect())
    graph = nx.Graph()
    graph.add_weighted_edges_from(
        edges.group_by("first", "second", maintain_order=True).agg(pl.sum("count")).rows()
    )
    return graph
