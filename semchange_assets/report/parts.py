"""What a section of the report is made of."""

import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import altair as alt
import polars as pl
import vl_convert

from semchange_assets.warehouse.exports import write_csv

ROWS = alt.NamedData("rows")  # every chart's data, attached after Altair has built it
INK, ACCENT, BAND = "#1d2329", "#1f5f8b", "#cfd8df"
# Steps of lightness, so that they can be told apart in greyscale.
SHADES = ["#0b1f30", "#e9c46a", "#3f76a6", "#faf8f2", "#6b3e17", "#8f9da7"]
DASHES = [[1, 0], [6, 3]]

_LOOK = {
    "font": "Liberation Sans, Arial, Helvetica, sans-serif",
    "view": {"stroke": None, "continuousWidth": 380, "continuousHeight": 200},
    "axis": {"labelFontSize": 11, "titleFontSize": 12, "titleFontWeight": "normal", "gridColor": "#eceff1"},
    "legend": {"orient": "top", "labelFontSize": 11, "titleFontWeight": "normal", "columns": 3},
    "header": {"labelFontSize": 12},
    "axisY": {"tickCount": 5},
}


_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def _drawable(spec: Any) -> Any:
    """A character that SVG cannot hold makes vl-convert abort the process."""
    if isinstance(spec, dict):
        return {key: _drawable(value) for key, value in spec.items()}
    if isinstance(spec, list):
        return [_drawable(value) for value in spec]
    return _NOT_IN_XML.sub("", spec) if isinstance(spec, str) else spec


@dataclass(frozen=True)
class Figure:
    name: str  # of its files
    title: str
    caption: str
    chart: Any
    rows: pl.DataFrame
    on_paper: Any = None  # the chart for the files, if the page's has controls
    is_wide: bool = False

    def spec(self, for_paper: bool = False) -> dict[str, Any]:
        chart = chart_spec((for_paper and self.on_paper) or self.chart)
        return _drawable(chart | {"datasets": {"rows": self.rows.to_dicts()}})

    def svg(self) -> str:
        return vl_convert.vegalite_to_svg(self.spec(for_paper=True), allowed_base_urls=[])

    def csv(self) -> str:
        text = io.StringIO()
        write_csv(text, self.rows.columns, self.rows.iter_rows())
        return text.getvalue()


def chart_spec(chart: Any) -> dict[str, Any]:
    return chart.to_dict(validate=False) | {"config": _LOOK}


@dataclass(frozen=True)
class Listing:
    """A table. A row's first cell may be a button, for the lines of the collocates in `opens` or its own."""

    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[object]]
    caption: str = ""
    opens: Sequence[Sequence[str]] = ()
    has_lines: bool = False


@dataclass
class Section:
    anchor: str
    title: str
    figures: list[Figure] = field(default_factory=list)
    listings: list[Listing] = field(default_factory=list)
    study: str | None = None
    name: str = "Corpus"  # in the menu, if it is no study's
    hint: str = ""

    def add(self, parts: Iterable[Figure | Listing]) -> "Section":
        """Leaves out what is empty."""
        for part in parts:
            if isinstance(part, Figure) and len(part.rows):
                self.figures.append(part)
            elif isinstance(part, Listing) and part.rows:
                self.listings.append(part)
        return self


def listing(
    title: str, frame: pl.DataFrame, caption: str = "", opens: Sequence[Sequence[str]] = ()
) -> Listing:
    return Listing(title, [name.replace("_", " ") for name in frame.columns], frame.rows(), caption, opens)


def percent(share: str | pl.Expr) -> pl.Expr:
    return (100 * (pl.col(share) if isinstance(share, str) else share)).round(1).cast(pl.String) + "%"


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
