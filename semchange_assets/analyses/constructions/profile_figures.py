"""Figures of all a study's kept hits: collocates, collexemes, types, periods and codes."""

from collections.abc import Iterator

import altair as alt
import polars as pl

from semchange_assets.analyses.constructions.tables.profile import (
    Collexemes,
    PeriodMergers,
    TypeCurves,
    TypeStandings,
)
from semchange_assets.analyses.constructions.wording import state_edges
from semchange_assets.coding.tables import CodeShares, ReadingShares
from semchange_assets.engine.scan import Scan
from semchange_assets.engine.table import Table
from semchange_assets.inference.significance import ALPHA
from semchange_assets.report.charts import ACCENT, BAND, DASHES, INK, ROWS, heat_map, share_panels
from semchange_assets.report.parts import Figure

MOST_COLLOCATES, MOST_COLLEXEMES, MOST_LABELS = 12, 15, 10


def collocates(hits: pl.DataFrame) -> Figure:
    shares = (
        hits.group_by("bin", "collocate")
        .len("hits")
        .with_columns(share=pl.col("hits") / pl.sum("hits").over("bin"))
    )
    weight = pl.col("share") * pl.col("hits").sum().over("bin").clip(
        0, 30
    )  # a bin of two hits should not choose
    chosen = (
        shares.with_columns(weight=weight, turn=pl.col("bin").rank("dense"))
        .group_by("collocate")
        .agg(pl.sum("weight").round(6), when=(pl.col("turn").dot("share") / pl.sum("share")).round(6))
        .sort("weight", "collocate", descending=True)
        .head(MOST_COLLOCATES)
    )
    rows = shares.join(chosen, on="collocate").sort("when", "collocate", "bin").select(shares.columns)
    chart = heat_map("collocate", "share of the hits").transform_calculate(key="datum.collocate")
    return Figure(
        "collocates",
        "The commonest collocates",
        "The commonest collocates. A cell opens its sentences.",
        chart,
        rows,
    )


def collexemes(strengths: pl.DataFrame) -> Figure:
    rows = (
        strengths.filter(pl.col("p_adjusted") <= ALPHA, pl.col("lower") > 0)
        .head(MOST_COLLEXEMES)
        .unique("collocate", keep="first", maintain_order=True)
        .select("collocate", "hits", "authors", "log_odds_ratio", "lower", "upper")
    )
    base = alt.Chart(ROWS, width=380, height=alt.Step(16)).encode(
        y=alt.Y("collocate:N", sort=None, title=None)
    )
    chart = alt.layer(
        base.mark_rule(color=INK).encode(x="lower:Q", x2="upper:Q"),
        base.transform_calculate(key="datum.collocate")
        .mark_circle(color=ACCENT, opacity=1, size=70, cursor="pointer")
        .encode(
            x=alt.X("log_odds_ratio:Q", title="log odds ratio"),
            tooltip=["collocate:N", "hits:Q", "authors:Q"],
        ),
    )
    caption = (
        "Collexemes are the words that the construction takes more often than their frequency would suggest. "
        "Strongest first, with a 95% interval that counts authors."
    )
    return Figure("collexemes", "Collexemes", caption, chart, rows)


def type_curves(curves: pl.DataFrame, standings: pl.DataFrame) -> Iterator[Figure]:
    for against in curves["against"].unique().sort():
        points = standings.filter(against=against).select("bin", "size", "types", "direction")
        every = curves.filter(against=against).sort("size")
        band = every.head(int(every["size"].search_sorted(int(1.2 * max(points["size"])))) + 1)
        rows = pl.concat([band.select("size", "lower", "median", "upper"), points], how="diagonal")
        base = alt.Chart(ROWS, width=380, height=220).encode(
            x=alt.X("size:Q", title=against, axis=alt.Axis(format="~s", tickCount=5))
        )
        of_bins = base.transform_filter("datum.bin").encode(y="types:Q")
        chart = alt.layer(
            base.transform_filter("!datum.bin")
            .mark_area(color=BAND)
            .encode(y=alt.Y("lower:Q", title="different collocates"), y2="upper:Q"),
            of_bins.transform_calculate(group="'all'")
            .mark_circle(color=ACCENT, opacity=1, size=60, cursor="pointer")
            .encode(tooltip=["bin:O", "types:Q", "size:Q"]),
            of_bins.transform_filter(f"datum.direction || {len(points)} <= {MOST_LABELS}")
            .transform_calculate(label="slice(datum.bin, 0, 4) + (datum.direction ? '*' : '')")
            .mark_text(align="left", dx=7, fontSize=10)
            .encode(text="label:N"),
        )
        caption = (
            f"The band holds 95% of random sets of authors with so many {against}. A point is a "
            "period, with a "
            "star if it lies outside beyond chance."
        )
        yield Figure(f"types-by-{against}", f"Types against {against}", caption, chart, rows)


def periods(mergers: pl.DataFrame) -> Iterator[Figure]:
    for own in mergers.sort("basis", "step").partition_by("basis"):
        tops: dict[tuple[int, int], tuple[float, float]] = {}
        strokes = []
        heights = own["cost"].cum_sum() / (own["cost"].sum() or 1)
        for (first, edge, last), height in zip(
            own.select("first_year", "edge", "last_year").rows(), heights, strict=True
        ):
            (left, low), (right, other) = (
                tops.get(span, (sum(span) / 2, 0.0)) for span in ((first, edge), (edge, last + 1))
            )
            strokes += [
                (left, left, low, height),
                (right, right, other, height),
                (left, right, height, height),
            ]
            tops[first, last + 1] = ((left + right) / 2, height)
        drawn = pl.DataFrame(strokes, ["year", "to_year", "height", "to_height"], orient="row")
        base = alt.Chart(ROWS, width=380, height=200)
        years = alt.X(
            "year:Q",
            title=None,
            scale=alt.Scale(zero=False, nice=False, padding=8),
            axis=alt.Axis(format="d", tickCount=6, grid=False),
        )
        chart = alt.layer(
            base.mark_rule(color=INK).encode(
                x=years,
                x2="to_year:Q",
                y=alt.Y("height:Q", title="variability, summed", axis=alt.Axis(format=".0%")),
                y2="to_height:Q",
            ),
            base.mark_rule(color=ACCENT, strokeDash=DASHES[1]).encode(x="edge:Q"),
        )
        rows, basis = (
            pl.concat([drawn, own.filter("suggested").select("edge")], how="diagonal"),
            own["basis"][0],
        )
        caption = f"Neighbouring years are joined, the most alike first. {state_edges(own)}"
        yield Figure(f"periods-by-{basis}", f"Periods by {basis}", caption, chart, rows)


def codes(shares: pl.DataFrame) -> Iterator[Figure]:
    for number, own in enumerate(shares.sort("code", "value", "bin").partition_by("code"), start=1):
        rows = own.select("bin", "hits", "authors", "share", "lower", "upper", label="value", key=code_key())
        caption = f"Among {own['hits'].sum():,} coded hits, with a 95% interval that counts authors."
        name = "readings" if own["code"][0] == "reading" else f"code-{number}"
        yield Figure(name, f"Your column {own['code'][0]}", caption, share_panels(), rows)


def code_key() -> pl.Expr:
    return pl.format("{}: {}", "code", "value")


def previews(table: type[Table], scan: Scan) -> Iterator[Figure]:
    if table is Collexemes:
        yield collexemes(scan(table).collect())
    elif table in (TypeCurves, TypeStandings):
        yield from type_curves(scan(TypeCurves).collect(), scan(TypeStandings).collect())
    elif table is PeriodMergers:
        yield from periods(scan(table).collect())
    elif table in (CodeShares, ReadingShares):
        yield from codes(scan(CodeShares).collect())
