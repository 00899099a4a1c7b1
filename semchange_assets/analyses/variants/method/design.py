"""From hits to the model's cells and columns."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.interpolate import CubicSpline

from semchange_assets.analyses.variants.method.likelihood import Cells
from semchange_assets.corpus.numbers import MOST_LEVELS, read_numbers

KNOTS = 12
TIME_SD, PREDICTOR_SD = 10.0, 4.0  # of the priors, in log-odds
UNCODED, RARE = "(empty)", "(other)"
MIDDLE = (pl.col("year") + pl.col("last_year")) / 2
MOST_EXPLAINED = 0.8  # of the years' variance, by predictors: a variance inflation factor of 5


class Term(NamedTuple):
    predictor: str
    name: str
    values: np.ndarray  # by cell
    unit: float = 1.0  # what one of `values` is in the column's own unit


class Design:
    """`hits` has `variant`, `year`, `last_year`, `author_id` and `by 0`, `by 1`, ... for the predictors."""

    def __init__(self, hits: pl.DataFrame, variant: str, predictors: Sequence[str]) -> None:
        columns = [f"by {number}" for number in range(len(predictors))]
        key = ["author_id", "year", "last_year", *columns]
        self.rows = rows = (
            hits.with_columns(_levels(hits[name]) for name in columns)
            .group_by(key)
            .agg(hits=pl.len().cast(pl.Int64), chosen=(pl.col("variant") == variant).sum().cast(pl.Int64))
            .sort(key)
            .with_columns(
                text=pl.struct("author_id", "year", "last_year").rle_id().cast(pl.Int64),
                author=pl.col("author_id").rle_id().cast(pl.Int64),
                weight=pl.col("hits") / pl.sum("hits").over("author_id"),
                middle=MIDDLE,
            )
        )
        texts = rows.unique("text", maintain_order=True)
        self.cells = Cells(
            *(each.to_numpy() for each in (*rows.select("chosen", "hits", "text"), texts["author"]))
        )
        self.years, self.weights = rows["middle"].to_numpy(), rows["weight"].to_numpy()
        self.first, self.last = rows["year"].to_numpy(), rows["last_year"].to_numpy()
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

    def matrix(self, knots: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The columns, the dating and the priors' deviations. The first coefficients are log-odds at knots.

        A text may be of any year in its range. Its columns give the curve's mean there, by Simpson's rule,
        and its dating the curve's standard deviation, (f(last) - f(first)) / sqrt(12).
        """
        first, middle, last = (spline(knots, years) for years in (self.first, self.years, self.last))
        columns = np.column_stack([(first + 4 * middle + last) / 6, *(term.values for term in self.terms)])
        of_texts = np.unique(self.cells.text, return_index=True)[1]
        dating = np.pad((last - first)[of_texts] / np.sqrt(12), [(0, 0), (0, len(self.terms))])
        # A quick change in a long span reaches great log-odds at its ends.
        at_knots = np.full(len(knots), TIME_SD * (5 if len(knots) == 2 else 1))
        return columns, dating, np.append(at_knots, np.full(len(self.terms), PREDICTOR_SD))

    def confounded(self) -> list[str]:
        """The predictors that all but give the year, alone or together: a year of birth, or a period."""
        names = [*dict.fromkeys(term.predictor for term in self.terms)]
        if not self._give_the_year(names):
            return []
        alone = [name for name in names if self._give_the_year([name])]
        needed = [name for name in names if not self._give_the_year(set(names) - {name})]
        return alone or needed or names

    def _give_the_year(self, predictors: Collection[str]) -> bool:
        if not (columns := [term.values for term in self.terms if term.predictor in predictors]):
            return False
        roots = np.sqrt(self.weights)
        years = (self.years - np.average(self.years, weights=self.weights)) * roots
        known = np.column_stack(columns) * roots[:, None]
        fitted = known @ np.linalg.lstsq(known, years)[0]
        return bool(fitted @ fitted > MOST_EXPLAINED * years @ years)


def spline(knots: np.ndarray, years: np.ndarray) -> np.ndarray:
    """Year x knot: the natural cubic spline's weights. It goes straight on beyond its ends."""
    curve, within = CubicSpline(knots, np.eye(len(knots)), bc_type="natural"), years.clip(knots[0], knots[-1])
    return curve(within) + (years - within)[:, None] * curve(within, 1)


def _levels(column: pl.Series) -> pl.Series:
    """Numbers, if it has many; or else its commonest values."""
    if column.dtype.is_numeric():
        column = column.set(~column.is_finite(), None)
        if column.drop_nulls().n_unique() > MOST_LEVELS:
            return column.cast(pl.Float64)
    written = column.cast(pl.String)
    if numbers := read_numbers(written.drop_nulls()).values:
        return written.replace_strict(numbers, default=None, return_dtype=pl.Float64)
    written = written.fill_null(UNCODED)
    counted = written.alias("level").value_counts().sort("count", "level", descending=[True, False])
    return written.set(~written.is_in(counted["level"].head(MOST_LEVELS).implode()), RARE)


def _terms(name: str, column: pl.Series, hits: pl.Series) -> Iterator[Term]:
    if column.dtype.is_numeric():
        unit = float(np.std(column.drop_nulls().to_numpy()))
        yield Term(name, name, column.fill_null(strategy="mean").to_numpy() / unit, unit)
        if column.null_count():
            yield Term(name, f"{name}: {UNCODED}", column.is_null().to_numpy().astype(float))
        return
    sizes = pl.DataFrame({"level": column, "hits": hits}).group_by("level").sum()
    commonest, *others = sizes.sort("hits", "level", descending=[True, False])["level"]
    for level in others:
        yield Term(name, f"{name}: {level}, against {commonest}", (column == level).to_numpy().astype(float))
