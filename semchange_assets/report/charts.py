"""Charts that several sections use. Altair is slow to import, so only what draws imports this."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import polars as pl

ROWS = alt.NamedData("rows")  # every chart's data, attached after Altair has built it
INK, ACCENT, BAND = "#1d2329", "#1f5f8b", "#cfd8df"
# Steps of lightness, so that they can be told apart in greyscale.
SHADES = ["#0b1f30", "#e9c46a", "#3f76a6", "#faf8f2", "#6b3e17", "#8f9da7"]
DASHES = [[1, 0], [6, 3]]


def by_bin(title: str | None = None) -> alt.X:
    return alt.X("bin:O", title=title, axis=alt.Axis(labelAngle=-40, labelOverlap=True))


def over_time(height: int = 200) -> alt.Chart:
    return alt.Chart(ROWS, width=380, height=height).encode(x=by_bin())


def stacked(category: str, order: Sequence[str], amount: str, numbers: str) -> alt.Chart:
    """The legend's order is the stack's, from the bottom. The rows need a `rank` in that order."""
    shades = alt.Scale(domain=list(order), range=SHADES[: len(order)])
    return (
        over_time()
        .mark_bar(stroke=INK, strokeWidth=0.4)
        .encode(
            y=alt.Y(f"{amount}:Q", axis=alt.Axis(format=numbers)),
            color=alt.Color(f"{category}:N", scale=shades, title=None),
            order="rank:Q",
            tooltip=[f"{category}:N", "bin:O", f"{amount}:Q"],
        )
    )


def commonest(rows: pl.DataFrame, category: str, amount: str) -> tuple[pl.DataFrame, list[str]]:
    """By bin, with all but as many categories as there are shades summed as `other`."""
    order = (
        rows.group_by(category)
        .agg(pl.sum(amount).round(9))
        .sort(amount, category, descending=[True, False])[category]
        .to_list()
    )
    if len(order) > len(SHADES):
        order = [*[each for each in order if each != "other"][: len(SHADES) - 1], "other"]
    named = rows.with_columns(
        pl.when(pl.col(category).is_in(order)).then(category).otherwise(pl.lit("other")).alias(category)
    )
    summed = named.group_by("bin", category).agg(pl.sum(amount))
    rank = pl.col(category).replace_strict(order, range(len(order)), return_dtype=pl.Int32)
    return summed.with_columns(rank=rank).sort("bin", "rank"), order


def heat_map(row: str, title: str) -> alt.Chart:
    """Of `share` by bin, with the rows in the data's order."""
    return (
        alt.Chart(ROWS, width=380, height=alt.Step(20))
        .mark_rect(stroke="white", cursor="pointer")
        .encode(
            x=by_bin(),
            y=alt.Y(f"{row}:N", sort=None, title=None, axis=alt.Axis(labelLimit=240)),
            color=alt.Color(
                "share:Q",
                title=title,
                scale=alt.Scale(type="sqrt", domainMin=0, range=["#f7f9fb", SHADES[0]]),
                legend=alt.Legend(format=".0%", tickCount=3),
            ),
            tooltip=[f"{row}:N", "bin:O", alt.Tooltip("share:Q", format=".1%")],
        )
    )


def share_panels() -> Any:
    """Of `share`, `lower` and `upper` by bin, with a panel for each `label`."""
    share = alt.Y(
        "share:Q", title=None, scale=alt.Scale(domain=[0, 1]), axis=alt.Axis(format=".0%", values=[0, 0.5, 1])
    )
    base = alt.Chart(width=380, height=56).encode(x=by_bin())
    hints = [
        "label:N",
        "bin:O",
        "authors:Q",
        *(alt.Tooltip(f"{name}:Q", format=".0%") for name in ("share", "lower", "upper")),
    ]
    header = alt.Header(labelOrient="top", labelAnchor="start", labelAngle=0, labelPadding=2, labelLimit=380)
    return alt.layer(
        base.mark_bar(color=ACCENT, cursor="pointer").encode(y=share, tooltip=hints),
        base.mark_rule(color=SHADES[-1], strokeWidth=1.5, cursor="pointer").encode(y="lower:Q", y2="upper:Q"),
        data=ROWS,
    ).facet(row=alt.Row("label:N", title=None, header=header), spacing=8)
