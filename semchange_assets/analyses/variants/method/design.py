"""From hits to the model's cells and columns."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.interpolate import CubicSpline

from semchange_assets.analyses.variants.method.likelihood import Cells

MOST_LEVELS, KNOTS = 12, 12
TIME_SD, PREDICTOR_SD = 10.0, 4.0  # of the priors, in log-odds
UNCODED, RARE = "(empty)", "(other)"


class Term(NamedTuple):
    name: str
    values: np.ndarray  # by cell
    unit: float = 1.0  # what one of `values` is in the column's own unit


class Design:
    """`hits` has `variant`, `year`, `voice` and a column `by 0`, `by 1`, ... for each predictor."""

    def __init__(self, hits: pl.DataFrame, variant: str, predictors: Sequence[str]) -> None:
        columns = [f"by {number}" for number in range(len(predictors))]
        key = ["voice", "year", *columns]
        self.rows = rows = (
            hits.with_columns(_levels(hits[name]) for name in columns)
            .group_by(key)
            .agg(hits=pl.len().cast(pl.Int64), chosen=(pl.col("variant") == variant).sum().cast(pl.Int64))
            .sort(key)
            .with_columns(
                text=pl.struct("voice", "year").rle_id().cast(pl.Int64),
                author=pl.col("voice").rle_id().cast(pl.Int64),
                weight=pl.col("hits") / pl.sum("hits").over("voice"),
            )
        )
        texts = rows.unique("text", maintain_order=True)
        self.cells = Cells(
            *(each.to_numpy() for each in (*rows.select("chosen", "hits", "text"), texts["author"]))
        )
        self.years, self.weights = rows["year"].to_numpy(), rows["weight"].to_numpy()
        self.terms = [
            term._replace(values=term.values - np.average(term.values, weights=self.weights))
            for name, column in zip(predictors, columns, strict=True)
            for term in _terms(name, rows[column], rows["hits"])
        ]

    def knots(self, most: int = KNOTS) -> np.ndarray:
        """Evenly spaced among the authors. With two, the curve is a line in log-odds, and so an S.

        Many authors get many knots, or the curve's stiffness would show in a narrow interval.
        """
        count = int(np.clip(np.cbrt(self.cells.author[-1] + 1) + 2, 3, most))
        places = np.linspace(0, 1, count)
        return np.unique(np.quantile(self.years, places, weights=self.weights, method="inverted_cdf"))

    def matrix(self, knots: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The columns, and their priors' standard deviations. The first are the log-odds at the knots."""
        columns = np.column_stack([spline(knots, self.years), *(term.values for term in self.terms)])
        # A quick change in a long span reaches great log-odds at its ends.
        at_knots = np.full(len(knots), TIME_SD * (5 if len(knots) == 2 else 1))
        return columns, np.append(at_knots, np.full(len(self.terms), PREDICTOR_SD))


def spline(knots: np.ndarray, years: np.ndarray) -> np.ndarray:
    """Year x knot: the natural cubic spline's weights."""
    return CubicSpline(knots, np.eye(len(knots)), bc_type="natural")(years)


def _levels(column: pl.Series) -> pl.Series:
    """Numbers, if it has many and nothing else; or else its commonest values."""
    written = column.cast(pl.String)
    numbers = written.str.replace(",", ".").cast(pl.Float64, strict=False)
    if numbers.is_finite().sum() == written.count() and numbers.n_unique() > MOST_LEVELS:
        return numbers
    written = written.fill_null(UNCODED)
    counted = written.alias("level").value_counts().sort("count", "level", descending=[True, False])
    return written.set(~written.is_in(counted["level"].head(MOST_LEVELS).implode()), RARE)


def _terms(name: str, column: pl.Series, hits: pl.Series) -> Iterator[Term]:
    if column.dtype.is_numeric():
        unit = float(np.std(column.drop_nulls().to_numpy()))
        yield Term(name, column.fill_null(strategy="mean").to_numpy() / unit, unit)
        if column.null_count():
            yield Term(f"{name}: {UNCODED}", column.is_null().to_numpy().astype(float))
        return
    sizes = pl.DataFrame({"level": column, "hits": hits}).group_by("level").sum()
    commonest, *others = sizes.sort("hits", "level", descending=[True, False])["level"]
    for level in others:
        yield Term(f"{name}: {level}, against {commonest}", (column == level).to_numpy().astype(float))
