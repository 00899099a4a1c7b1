"""A construction study's figures. Each takes one study's rows of a table."""

from collections.abc import Iterator
from dataclasses import replace

import altair as alt
import numpy as np
import polars as pl

from semchange_assets.analyses.constructions.method.measures import (
    CHANGED_FROM,
    MEASURES,
    OVERALL,
    SCORED,
    measure_named,
)
from semchange_assets.analyses.constructions.tables.change import (
    ChangeCurves,
    ChangeTests,
    ClusterShares,
    ConsensusClusters,
    FrameStandings,
)
from semchange_assets.analyses.constructions.tables.counts import ConstructionFrequencies
from semchange_assets.analyses.constructions.tables.hits import (
    BootstrapClusterStats,
    CollocateSentiment,
)
from semchange_assets.analyses.constructions.tables.models import PosteriorPredictions, PosteriorSummaries
from semchange_assets.engine.scan import Scan
from semchange_assets.engine.table import Table
from semchange_assets.report.charts import (
    ACCENT,
    BAND,
    DASHES,
    INK,
    ROWS,
    by_bin,
    commonest,
    heat_map,
    over_time,
    stacked,
)
from semchange_assets.report.parts import Figure

MOST_CLUSTERS, MOST_PANELS, LABELS = 15, 8, 14
_TITLES = {name: measure_named(name).words.title for name in MEASURES}
_FREE = alt.Scale(zero=False)
TOO_NARROW = "That regression counts replicates or types as evidence, so its intervals are far too narrow."


def frequency(counts: pl.DataFrame) -> Figure:
    has_rates = counts.filter(pl.col("hits") > 0)["hits_per_million"].null_count() == 0
    column = "hits_per_million" if has_rates else "hits"
    chart = (
        over_time()
        .transform_calculate(group="'all'")
        .mark_bar(color=ACCENT, cursor="pointer")
        .encode(y=alt.Y(f"{column}:Q", title=column.replace("_", " ")), tooltip=["bin:O", "hits:Q"])
    )
    caption = (
        "Hits kept, before sampling."
        if has_rates
        else "Raw counts, which depend on how much text was searched."
    )
    return Figure(
        "frequency", "Frequency", caption, chart, counts.select("bin", "words", "hits", "hits_per_million")
    )


def standing(standings: pl.DataFrame, study: str) -> Figure:
    scores = (
        pl.col("score").filter(pl.col("measure") == name).first().alias(name) for name in (*SCORED, OVERALL)
    )
    rows = (
        standings.group_by("phrase")
        .agg(scores)
        .drop_nulls([*SCORED, OVERALL])
        .select(pl.col("phrase").fill_null(study), *SCORED, OVERALL, is_study=pl.col("phrase").is_null())
        .sort(OVERALL, "phrase", descending=[True, False])
    )
    frames, needed = rows.filter(~pl.col("is_study")), CHANGED_FROM * np.sqrt(len(SCORED))
    base = alt.Chart(ROWS, width=340, height=260)
    x = alt.X("frequency:Q", title="growth in frequency (SD above the frames' median)")
    y = alt.Y("meaning:Q", title="shift of its own word (SD)")
    points = base.encode(x=x, y=y, tooltip=["phrase:N", alt.Tooltip(f"{OVERALL}:Q", format=".1f")])
    chart = alt.layer(
        base.transform_calculate(meaning=needed - alt.datum.frequency)
        .mark_line(color=INK, strokeDash=DASHES[1], strokeWidth=1)
        .encode(x=x, y=y),
        points.transform_filter(~alt.datum.is_study).mark_circle(color=INK, opacity=0.4, size=40),
        points.transform_filter(alt.datum.is_study).mark_point(
            color=ACCENT, shape="diamond", filled=True, opacity=1, size=160
        ),
        points.transform_filter(alt.datum.is_study).mark_text(dy=-14).encode(text="phrase:N"),
    )
    caption = (
        f"The study, and the {len(frames)} frames whose meaning was measured. A change must lie above the "
        f"line, as {(frames[OVERALL] >= CHANGED_FROM).sum()} of the frames do; the highest are "
        f"{', '.join(map(repr, frames['phrase'][:3]))}."
    )
    return Figure("standing", "Among ordinary frames", caption, chart, rows)


def trends(predictions: pl.DataFrame, shares: pl.DataFrame) -> Figure:
    labels = {
        f"cluster_{number}": f"Share of {label}" for number, label in shares.select("cluster", "label").rows()
    }
    rows = predictions.filter(~pl.col("outcome").str.starts_with("paper_"), model="mono").select(
        "outcome",
        "bin",
        "mean",
        "mean_lower",
        "mean_upper",
        panel=pl.col("outcome").replace(_TITLES | labels),
    )
    base = alt.Chart(width=200, height=120).encode(x=by_bin())
    layers = alt.layer(
        base.mark_area(color=BAND).encode(
            y=alt.Y("mean_lower:Q", title=None, scale=_FREE), y2="mean_upper:Q"
        ),
        base.mark_line(color=INK).encode(y="mean:Q"),
        data=ROWS,
    )
    chart = layers.facet(
        alt.Facet("panel:N", title=None, sort=rows["panel"].unique(maintain_order=True).to_list()), columns=3
    ).resolve_scale(y="independent")
    caption = "The monotonic models' means and 95% intervals, for a typical author, genre and source."
    return Figure("trends", "Posterior trends", caption, chart, rows, is_wide=True)


def shares(name: str, title: str, caption: str, rows: pl.DataFrame, category: str) -> Figure:
    rows, order = commonest(rows, category, "share")
    return Figure(name, title, caption, stacked(category, order, "share", ".0%"), rows)


def measures(curves: pl.DataFrame, tests: pl.DataFrame) -> Iterator[Figure]:
    for measure in MEASURES:
        words = measure_named(measure).words
        rows = curves.filter(measure=measure).select("bin", "value", "lower", "upper")
        mark = (
            over_time().mark_area(color=BAND) if len(rows) > 1 else over_time().mark_bar(color=BAND, size=30)
        )
        band = mark.encode(y=alt.Y("lower:Q", scale=_FREE, title=words.axis, stack=None), y2="upper:Q")
        line = (
            over_time()
            .mark_line(color=INK, point={"color": INK})
            .encode(y="value:Q", tooltip=["bin:O", alt.Tooltip("value:Q", format=".3~f")])
        )
        caption = (
            "The band holds 95% of the values with the dates shuffled, bin by bin. The test is of the "
            "whole series."
        ) + _beside_the_finding(rows, tests.filter(measure=measure))
        file = words.file or measure.replace("_", "-")
        yield Figure(file, f"{words.title} against shuffled dates", caption, band + line, rows)


def _beside_the_finding(curve: pl.DataFrame, test: pl.DataFrame) -> str:
    values = curve.drop_nulls("value").sort("bin")
    for row in test.drop_nulls(["effect", "direction"]).to_dicts() if len(values) else ():
        effect = f"The finding's {row['effect'] if row['change_bin'] else abs(row['effect']):.3g}"
        if at_the_cut := values.filter(pl.col("bin").eq_missing(row["change_bin"]))["value"].to_list():
            return (
                f" {effect} is the {at_the_cut[0]:.3g} at {row['change_bin']}, less its mean under shuffling."
            )
        way = "fall" if row["effect"] < 0 else "rise"
        return (
            f" {effect} is the {way} of a straight line through these points, less its mean under shuffling."
        )
    return ""


def triptych(predictions: pl.DataFrame) -> Figure:
    rows = predictions.filter(outcome="paper_optimal_k")
    model = "mono+s" if "mono+s" in rows["model"] else "mono"
    panel = pl.format("{} types", pl.col("size").round().cast(pl.Int32)).fill_null("all samples")
    rows = rows.filter(model=model).select(
        "bin", "size_percentile", "mean", "mean_lower", "mean_upper", "lower", "upper", panel=panel
    )
    base = alt.Chart(width=220, height=200).encode(x=by_bin())
    layers = alt.layer(
        base.mark_area(color=BAND).encode(
            y=alt.Y("lower:Q", title="best number of clusters", scale=_FREE), y2="upper:Q"
        ),
        base.mark_line(color=INK, point={"color": INK}).encode(y="mean:Q"),
        data=ROWS,
    )
    chart = layers.facet(
        column=alt.Column("panel:N", title=None, sort=rows["panel"].unique(maintain_order=True).to_list())
    )
    caption = (
        f"The monotonic model's mean and 95% predictive interval, at the quartiles of the number of types. "
        f"{TOO_NARROW}"
    )
    return Figure("triptych", "Predicted number of clusters", caption, chart, rows, is_wide=True)


def sample_sizes(
    replicates: pl.DataFrame, column: str = "n_types", title: str = "distinct collocates in a replicate"
) -> Figure:
    ends = {"lowest": 0, "lower_quartile": 0.25, "median": 0.5, "upper_quartile": 0.75, "highest": 1}
    rows = (
        replicates.group_by("bin")
        .agg(**{name: pl.col(column).quantile(at) for name, at in ends.items()})
        .sort("bin")
    )
    chart = alt.layer(
        over_time().mark_rule(color=INK).encode(y=alt.Y("lowest:Q", title=title), y2="highest:Q"),
        over_time()
        .mark_bar(color=BAND, stroke=INK, size=14)
        .encode(y="lower_quartile:Q", y2="upper_quartile:Q"),
        over_time().mark_tick(color=INK, size=14, thickness=2, opacity=1).encode(y="median:Q"),
    )
    return Figure(
        "sample-sizes",
        "Sample sizes",
        "Range, quartiles and median over the bootstrap replicates.",
        chart,
        rows,
    )


def sentiment(scores: pl.DataFrame, predictions: pl.DataFrame) -> Figure:
    fitted = predictions.filter(outcome="paper_sentiment", model="mono").select(
        "bin", "mean", "lower", "upper"
    )
    rows = (
        scores.drop_nulls("sentiment")
        .select("collocate", "sentiment", bin="first_bin")
        .join(fitted, on="bin", how="left")
        .sort("bin", "collocate")
    )
    once = over_time().transform_aggregate(
        groupby=["bin"], mean="max(mean)", lower="max(lower)", upper="max(upper)"
    )
    chart = alt.layer(
        once.mark_area(color=BAND).encode(y=alt.Y("lower:Q", title="sentiment (SD)"), y2="upper:Q"),
        over_time()
        .transform_calculate(key="datum.collocate")
        .mark_circle(color=ACCENT, opacity=0.5, size=36, cursor="pointer")
        .encode(y="sentiment:Q", tooltip=["collocate:N"]),
        once.mark_line(color=INK).encode(y="mean:Q"),
    )
    model = f", with the monotonic model and its 95% predictive interval. {TOO_NARROW}"
    caption = f"Each collocate in its first bin{model if len(fitted) else '.'}"
    return Figure("collocate-sentiment", "Sentiment of collocates", caption, chart, rows)


def clusters(counts: pl.DataFrame) -> Figure:
    rows = counts.filter(pl.col("cluster") <= MOST_CLUSTERS).select(
        "cluster", "label", "bin", "hits", "share"
    )
    caption = (
        f"The {rows['cluster'].n_unique()} most used of {counts['cluster'].n_unique()} clusters, named by "
        f"their commonest members."
    )
    return Figure(
        "clusters",
        "Consensus clusters over time",
        caption,
        heat_map("label", "share of the sample").transform_calculate(group="'cluster ' + datum.cluster"),
        rows,
        is_wide=True,
    )


def collocate_map(samples: pl.DataFrame, vectors: pl.DataFrame, seed: int) -> Figure:
    """`vectors` has a `collocate` and its `vector` on each row, three rows at least."""
    from sklearn.manifold import TSNE

    matrix = np.array(vectors["vector"].to_list())
    layout = TSNE(
        perplexity=min(20, len(matrix) / 3),
        metric="cosine",
        init="random",
        random_state=seed,
        method="exact",
        max_iter=500,
    )
    x, y = layout.fit_transform(matrix).astype(float).round(2).T
    rows = (
        samples.group_by("bin", "collocate")
        .len("hits")
        .with_columns(share=(pl.col("hits") / pl.sum("hits").over("bin")).round(4))
        .join(vectors.select("collocate", x=pl.Series(x), y=pl.Series(y)), on="collocate")
        .sort("bin", "hits", "collocate", descending=[False, True, False])
        .with_columns(period=pl.col("bin").rank("dense"))
    )
    rows = rows.with_columns(
        rank=pl.Series(
            [rank for own in rows.partition_by("bin") for rank in _label_ranks(own, np.ptp(x), np.ptp(y))]
        )
    )

    def layers(base: alt.Chart, labels: int) -> list[alt.Chart]:
        placed = base.transform_calculate(key="datum.collocate").encode(
            x=alt.X("x:Q", axis=None, scale=_span(x)), y=alt.Y("y:Q", axis=None, scale=_span(y))
        )
        area = alt.Size(
            "share:Q", legend=None, scale=alt.Scale(domain=[0, max(rows["share"])], range=[25, 100 * labels])
        )
        return [
            placed.mark_circle(
                color=ACCENT, opacity=0.4, stroke=INK, strokeWidth=0.5, cursor="pointer"
            ).encode(size=area, tooltip=["collocate:N", "hits:Q"]),
            placed.transform_filter(alt.datum.rank < labels)
            .mark_text(dy=-10, fontSize=12, cursor="pointer")
            .encode(text="collocate:N"),
        ]

    periods = rows["period"].n_unique()
    slider = alt.param(name="period", value=periods)
    whole = alt.Chart(ROWS, width=640, height=420)
    now = whole.transform_filter(alt.datum.period == slider)
    page = alt.layer(
        whole.transform_aggregate(groupby=["x", "y"])
        .mark_circle(color=BAND, size=12)
        .encode(x=alt.X("x:Q", axis=None), y=alt.Y("y:Q", axis=None)),
        *layers(now, LABELS),
        now.transform_filter(alt.datum.rank == 0)
        .mark_text(align="left", fontSize=18, x=0, y=8)
        .encode(text="bin:N"),
    ).add_params(slider)
    shown = np.unique(np.linspace(1, periods, MOST_PANELS).round()).tolist()
    panels = alt.layer(*layers(alt.Chart(width=260, height=200, view={"stroke": BAND}), 4), data=ROWS)
    paper = panels.transform_filter(alt.FieldOneOfPredicate("period", shown)).facet(
        alt.Facet("bin:N", title=None), columns=2
    )
    caption = (
        f"The {len(matrix)} commonest collocates by t-SNE: neighbours are alike, but long distances mean "
        f"nothing. Area shows the share of the sample."
    )
    return Figure(
        "map",
        "Map of the collocates",
        caption,
        page,
        rows,
        on_paper=paper,
        is_wide=True,
        periods=rows["bin"].unique().sort().to_list(),
    )


def _label_ranks(points: pl.DataFrame, width: float, height: float) -> Iterator[int]:
    """The order in which to label them. One that would cover an earlier label comes last."""
    labelled: list[tuple[float, float]] = []
    for x, y in points.select("x", "y").rows():
        is_free = all(abs(x - at) > 0.15 * width or abs(y - up) > 0.06 * height for at, up in labelled)
        yield len(labelled) if is_free else LABELS + len(points)
        labelled += [(x, y)] if is_free else []


def _span(values: np.ndarray) -> alt.Scale:
    margin = 0.08 * float(np.ptp(values)) + 0.01
    return alt.Scale(domain=[float(values.min()) - margin, float(values.max()) + margin], nice=False)


def previews(table: type[Table], scan: Scan) -> Iterator[Figure]:
    def rows(of: type[Table] = table) -> pl.DataFrame:
        return scan(of).collect()

    if table is ConstructionFrequencies:
        yield frequency(rows())
    elif table is BootstrapClusterStats:
        yield replace(sample_sizes(rows(), "optimal_k", "best number of clusters"), title="Replicates")
    elif table is CollocateSentiment:
        yield sentiment(rows(), PosteriorPredictions.frame())
    elif table in (PosteriorSummaries, PosteriorPredictions):
        yield trends(rows(PosteriorPredictions), ClusterShares.frame())
    elif table is FrameStandings:
        yield standing(rows(), "the study")
    elif table in (ChangeTests, ChangeCurves):
        yield from measures(rows(ChangeCurves), rows(ChangeTests))
    elif table in (ConsensusClusters, ClusterShares):
        yield clusters(rows(ClusterShares))
