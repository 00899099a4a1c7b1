"""How a construction's collocates change (Fonteyn & Manjavacas 2021). These functions are for notebooks."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import arviz as az
    import pandas as pd
    import polars as pl
    from gensim.models import KeyedVectors

    from semchange_assets.analysis import HasLineage
    from semchange_assets.coding.method.shares import Agreement


def _kept(hits: Any, by: str) -> "pl.DataFrame":
    """The kept hits, each with the `author_id` that counts as its author."""
    import polars as pl

    from semchange_assets.inference.authors import with_author_ids
    from semchange_assets.project.frames import as_polars

    rows = as_polars(hits, "hits", "collocate", by).drop_nulls(["collocate", by])
    if "author" not in rows and "doc_id" not in rows:
        raise ValueError("hits needs a column author or doc_id, since one writer's hits are not independent.")
    if "status" in rows:
        rows = rows.filter(status="kept")
    pos = pl.col("collocate_pos") if "collocate_pos" in rows else pl.lit(None)
    return with_author_ids(rows, None if by == "year" else by).with_columns(collocate_pos=pos.cast(pl.String))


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

    Takes `hits` with `collocate`, the column `by`, and `author` or `doc_id`. Trends follow `order`, which by
    default is the groups sorted. `anchors` are the rows of `polarity_anchors`, for sentiment. Gives a row
    for each measure, as in `change_tests`.

    >>> change_test(hits, project.vectors(), by="bin")
    """
    import polars as pl

    from semchange_assets.analyses.constructions.method.blocks import make_vocabulary, with_periods
    from semchange_assets.analyses.constructions.method.change import change_tests
    from semchange_assets.analyses.constructions.method.evidence import Evidence
    from semchange_assets.project.frames import as_polars
    from semchange_assets.vectors.lookup import WordVectors, poles_of

    rows = _kept(hits, by).with_columns(bin=by)
    groups = list(order or rows["bin"].unique().sort())
    rows = rows.filter(pl.col("bin").is_in(groups)).select("collocate", "collocate_pos", "bin", "author_id")
    poles = None if anchors is None else poles_of(as_polars(anchors, "anchors", "polarity", "word"))
    vocabulary = make_vocabulary(WordVectors.of_gensim(vectors, poles), rows)
    evidence = Evidence(with_periods(rows, groups, pl.col("author_id")), vocabulary, seed=seed)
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


def posterior(project: "HasLineage", study: str, outcome: str, model: str) -> "az.InferenceData":
    """One model's draws, with the log-likelihood that `az.loo` and `az.compare` need.

    Takes a built project, a study, and an outcome and a model as in `posterior_summaries`. Gives ArviZ data.

    >>> posterior(project, "to_death", "sentiment", "mono")
    """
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


def coded_hits(project: "HasLineage", study: str) -> "pd.DataFrame":
    """The study's `attestations`, with a column for each of your own.

    Takes a built project and a study. Gives a row for each hit. A column whose name is taken ends in `_code`.

    >>> coded_hits(project, "to_death").groupby("reading").size()
    """
    from semchange_assets.coding.hit_tables import Attestations
    from semchange_assets.coding.review import settings_of
    from semchange_assets.foundation.tables.codes import HitCodes

    settings_of((lineage := project.lineage()).project, study)
    scan = lineage.published(Attestations, HitCodes, study=study)
    hits, codes = scan(Attestations).collect(), scan(HitCodes).collect().remove(code="reading")
    wide = codes.pivot("code", index="attestation_id", values="value")
    return hits.join(wide, on="attestation_id", how="left", suffix="_code", maintain_order="left").to_pandas()


def distinctive_collexemes(hits: Any, *, by: str = "bin") -> "pd.DataFrame":
    """The collocates that set each group apart from the others.

    Takes `hits` as `change_test` does. Gives a row for each group and collocate, as in `period_collexemes`.

    >>> distinctive_collexemes(hits, by="bin")
    """
    import polars as pl

    from semchange_assets.analyses.constructions.method import collexemes

    rows = _kept(hits, by).with_columns(pl.col("collocate_pos").fill_null("X"), group=by)
    if rows["group"].n_unique() < 2:
        raise ValueError(f"hits needs two or more groups in {by}.")
    return collexemes.distinctive_collexemes(rows, "group").rename({"group": by}).to_pandas()


def type_curves(
    hits: Any, *, by: str = "bin", permutations: int = 999, seed: int = 1
) -> "tuple[pd.DataFrame, pd.DataFrame]":
    """Whether a group has more different collocates than random authors with as many hits.

    Takes `hits` as `change_test` does. Gives two frames, as `type_curves` and `type_standings`.

    >>> curves, standings = type_curves(hits, by="bin")
    """
    from semchange_assets.analyses.constructions.method.accumulation import accumulate

    rows = _kept(hits, by).with_columns(bin=by, size=1)
    curves, standings = accumulate(rows, rows, permutations, seed)
    return curves.to_pandas(), standings.rename({"bin": by}).to_pandas()


def suggest_periods(hits: Any, *, seed: int = 1) -> list[int]:
    """Where the collocates divide the years into periods (Gries & Hilpert 2008).

    Takes `hits` as `change_test` does, with `year` and perhaps `last_year`. Gives `edges` for `[bins]`.

    >>> suggest_periods(hits)
    """
    import polars as pl

    from semchange_assets.analyses.constructions.method.periods import edges_of, periods_by_collocates

    rows = _kept(hits, "year").with_columns(pl.col("year").cast(pl.Int64))
    last_year = pl.coalesce("^last_year$", "year").cast(pl.Int64)
    mergers = periods_by_collocates(rows.with_columns(last_year=last_year), seed)
    if mergers is None:
        raise ValueError("hits has too few authors or years to suggest periods.")
    return edges_of(mergers)


def agreement(one: Sequence[Any], other: Sequence[Any]) -> "Agreement":
    """Cohen's kappa, with a 95% interval.

    Takes two coders' values for the same hits, and passes over a hit that either left empty. Gives `hits`,
    `agreed` (a share), `kappa`, `lower` and `upper`.

    >>> agreement(["a", "b", "b"], ["a", "b", "a"]).kappa
    """
    import pandas as pd

    from semchange_assets.coding.method import shares

    both = pd.DataFrame(list(zip(one, other, strict=True)), dtype=object).dropna()
    numbers = pd.factorize(both.to_numpy().ravel())[0].tolist()  # since pandas makes 1.0 of 1 beside a gap
    return shares.agreement(numbers[::2], numbers[1::2])
