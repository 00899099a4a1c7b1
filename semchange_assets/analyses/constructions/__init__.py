"""How a construction's collocates change (Fonteyn & Manjavacas 2021). These functions are for notebooks."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import arviz as az
    import pandas as pd
    from gensim.models import KeyedVectors

    from semchange_assets.notebook import OpenProject


def change_test(
    hits: Any,
    vectors: "KeyedVectors",
    *,
    by: str = "bin",
    order: Sequence[Any] | None = None,
    anchors: Any = None,
    permutations: int = 999,
    seed: int = 1,
) -> "pd.DataFrame":
    """Whether the collocates differ from group to group, beyond what dealing the authors anew gives.

    `hits` has `collocate`, the column `by`, and `author` or `doc_id`. Trends follow `order`, which by
    default is the groups sorted. `anchors` are the rows of `polarity_anchors`, for sentiment.
    """
    import polars as pl

    from semchange_assets.analyses.constructions.method.blocks import make_vocabulary, with_periods
    from semchange_assets.analyses.constructions.method.change import change_tests
    from semchange_assets.analyses.constructions.method.evidence import Evidence
    from semchange_assets.inference.blocks import RUNS_IN_A_BIN
    from semchange_assets.project.frames import as_polars
    from semchange_assets.vectors.lookup import WordVectors, poles_of

    rows = as_polars(hits, "hits", "collocate", by).drop_nulls(["collocate", by])
    if not (sources := [name for name in ("author", "doc_id") if name in rows]):
        raise ValueError("hits needs a column author or doc_id, since one writer's hits are not independent.")
    if "status" in rows:
        rows = rows.filter(status="kept")
    groups = list(order or rows[by].unique().sort())
    if "year" in rows:
        since = pl.col("year") - pl.min("year").over(by)
        anonymous = since * RUNS_IN_A_BIN // (since.max().over(by) + 1)
    else:
        anonymous = pl.col(sources[-1])
    author = pl.col("author").cast(pl.String) if "author" in rows else pl.lit(None, pl.String)
    rows = rows.filter(pl.col(by).is_in(groups)).select(
        "collocate",
        collocate_pos=pl.col("collocate_pos").cast(pl.String)
        if "collocate_pos" in rows
        else pl.lit(None, pl.String),
        bin=by,
        voice=pl.coalesce(author, pl.format("anonymous {}", anonymous), pl.lit("")),
    )
    poles = None if anchors is None else poles_of(as_polars(anchors, "anchors", "polarity", "word"))
    vocabulary = make_vocabulary(WordVectors.of_gensim(vectors, poles), rows)
    evidence = Evidence(with_periods(rows, groups, pl.col("voice")), vocabulary, seed=seed)
    tests = [
        row | {"change_at": None if row.get("period") is None else groups[row["period"]]}
        for row in change_tests(evidence, permutations)
    ]
    names = (
        "measure",
        "effect",
        "lower",
        "upper",
        "direction",
        "change_at",
        "p_value",
        "p_adjusted",
        "verdict",
        "reason",
    )
    return pl.DataFrame([{name: row.get(name) for name in names} for row in tests]).to_pandas()


def posterior(project: "OpenProject", study: str, outcome: str, model: str) -> "az.InferenceData":
    """One model's draws, with the log-likelihood that `az.loo` and `az.compare` need."""
    from semchange_assets.analyses.constructions.stages.posteriors import OBSERVED, OF_THE_PAPER, observations
    from semchange_assets.analyses.constructions.tables.models import PosteriorDraws
    from semchange_assets.inference.draws import add_log_likelihood, to_inference_data

    lineage = project.lineage()
    tables = [OF_THE_PAPER[outcome]] if outcome in OF_THE_PAPER else OBSERVED
    scan = lineage.published(PosteriorDraws, *tables, study=study)
    draws = scan(PosteriorDraws).collect()
    if (outcome, model) not in (
        fitted := draws.select("outcome", "model").unique(maintain_order=True).rows()
    ):
        raise ValueError(
            f"The study {study} has no such model. Its outcomes and models are: {fitted or 'none'}."
        )
    data = to_inference_data(draws.filter(outcome=outcome, model=model))
    add_log_likelihood(data, observations(outcome, scan, lineage.graph.bins))
    return data
