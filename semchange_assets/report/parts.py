"""What a section of the report is made of."""

import io
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import polars as pl

from semchange_assets.engine.exports import write_csv
from semchange_assets.inference.verdicts import (
    QUALIFIED,
    label,
)
from semchange_assets.report.lines import Sources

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
    periods: Sequence[str] = ()  # for a slider that sets the chart's parameter `period`, from 1

    def spec(self, for_paper: bool = False) -> dict[str, Any]:
        chart = chart_spec((for_paper and self.on_paper) or self.chart)
        chart |= {"usermeta": {"periods": self.periods}} if self.periods else {}
        datasets = chart.get("datasets", {}) | {"rows": self.rows.to_dicts()}
        return _drawable(
            json.loads(json.dumps(chart | {"datasets": datasets}, default=str), parse_constant=lambda _: None)
        )

    def svg(self) -> str:
        import vl_convert

        return vl_convert.vegalite_to_svg(self.spec(for_paper=True), allowed_base_urls=[])

    def png(self) -> bytes:
        import vl_convert

        return vl_convert.vegalite_to_png(self.spec() | {"title": self.title}, allowed_base_urls=[])

    def csv(self) -> str:
        text = io.StringIO()
        write_csv(text, self.rows.columns, self.rows.iter_rows())
        return text.getvalue()


def chart_spec(chart: Any) -> dict[str, Any]:
    """Of Altair's chart, or of one that is a specification already."""
    return (chart if isinstance(chart, dict) else chart.to_dict(validate=False)) | {"config": _LOOK}


Opens = Mapping[
    str, str
]  # what a button shows: `key`, `keys` or `group`, and perhaps `bin`; or what a script knows


@dataclass(frozen=True)
class Listing:
    """A table. With `opens`, each row's first cell is a button."""

    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[object]]
    caption: str = ""
    opens: Sequence[Opens] = ()


class Headline(NamedTuple):
    """A finding at the top of the report."""

    sentence: str
    verdict: str = ""
    style: str = ""  # by default the verdict's own
    word: str = ""
    word_opens: Opens | None = None
    caveat: str = ""
    opens: Opens | None = None
    figure: Figure | None = None

    @property
    def label(self) -> str:
        return label(self.verdict)

    @property
    def look(self) -> str:
        return self.style or ("qualified" if self.verdict in QUALIFIED else self.verdict)


class Gloss(NamedTuple):
    """What the reading aid says of a word."""

    word: str  # a lemma, or a lemma and its class: train/NOUN
    then: str
    line: Mapping[str, Any] | None  # an example from that time
    since: Sequence[str]


@dataclass
class Section:
    anchor: str
    title: str
    figures: list[Figure] = field(default_factory=list)
    listings: list[Listing] = field(default_factory=list)
    hint: str = ""
    # Its part of the findings at the top.
    headlines: list[Headline] = field(default_factory=list)
    statistics: list[Headline] = field(default_factory=list)  # folded away beneath them
    terms: Mapping[str, str] = field(default_factory=dict)  # and what their words mean
    summary: str = ""  # their heading; by default the title
    remark: str = ""
    caveat: str = ""
    menu: str = ""
    # Concordance lines by key, and the texts that they come from.
    lines: dict[str, Any] = field(default_factory=dict)
    sources: Sources = field(default_factory=Sources)
    totals: dict[str, dict[str, int]] = field(default_factory=dict)  # all hits, by key and bin
    groups: dict[str, list[str]] = field(default_factory=dict)  # of keys
    notes: Sequence[Sequence[str]] = ()  # bins and message
    # For a section with controls of its own.
    html: str = ""
    script: str = ""
    data: Any = None
    figure_files: list[Figure] = field(default_factory=list)

    def has_body(self) -> bool:
        return bool(self.hint or self.html or self.figures or self.listings or not self.headlines)

    def all_figures(self) -> list[Figure]:
        return [*(each.figure for each in self.headlines if each.figure), *self.figures]

    def add_lines(self, lines: pl.DataFrame, key: str, every: pl.DataFrame) -> None:
        """`lines` are some of `every`, which has the `key` and `bin`."""
        self.lines |= self.sources.lines(lines, key)
        for name, bin, count in every.group_by(key, "bin").len().sort(key, "bin").rows():
            self.totals.setdefault(name, {})[bin] = count

    def add(self, parts: Iterable[Figure | Listing | str]) -> "Section":
        """Leaves out what is empty."""
        for part in parts:
            if isinstance(part, Figure) and len(part.rows):
                self.figures.append(part)
            elif isinstance(part, Listing) and part.rows:
                self.listings.append(part)
            elif isinstance(part, str) and part.strip():
                self.headlines.append(Headline(part))
        return self


def listing(title: str, frame: pl.DataFrame, caption: str = "", opens: Sequence[Opens] = ()) -> Listing:
    return Listing(title, [name.replace("_", " ") for name in frame.columns], frame.rows(), caption, opens)


def percent(share: str | pl.Expr) -> pl.Expr:
    return (100 * (pl.col(share) if isinstance(share, str) else share)).round(1).cast(pl.String) + "%"
