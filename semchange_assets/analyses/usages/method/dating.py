"""When a sense's share moved: the likeliest step, and the years that a slow or a quick change may span."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from semchange_assets.inference.blocks import MIDDLE_YEAR
from semchange_assets.inference.exact_tests import SAME_DATE, step_fit
from semchange_assets.inference.significance import TIE

FEWEST_BLOCKS = 3  # on each side of a step
KNOTS, STEPS = 40, 15
SAME_RAMP = 3.84  # the 95% point of the likelihood ratio for one parameter
TAIL = 0.25  # of a ramp at each end, where a real change tapers off and has no date


class Ramps(NamedTuple):
    """Shares that are level, move in a straight line from one knot to a later one, and are level again."""

    starts: np.ndarray
    ends: np.ndarray
    fits: np.ndarray  # twice the log-likelihood


def fit_ramps(times: np.ndarray, doers: np.ndarray, authors: np.ndarray) -> Ramps:
    """Each rising ramp's two levels, by expectation-maximisation."""
    starts, ends = np.triu_indices(len(times), 1)
    progress = ((times - times[starts, None]) / (times[ends] - times[starts])[:, None]).clip(0, 1)
    parts, level = np.array([1 - progress, progress]), doers.sum() / authors.sum()
    levels, others = np.full((2, len(starts)), level), (authors - doers).clip(0)

    def shares() -> np.ndarray:
        return np.einsum("lr,lrk->rk", levels, parts).clip(TIE, 1 - TIE)

    for _ in range(STEPS):
        expected = shares()
        own = levels * np.einsum("lrk,rk->lr", parts, doers / expected)
        levels = own / (own + (1 - levels) * np.einsum("lrk,rk->lr", parts, others / (1 - expected)))
    levels[:, levels[0] > levels[1]] = level
    return Ramps(starts, ends, 2 * (np.log(shares()) @ doers + np.log1p(-shares()) @ others))


def _span(years: np.ndarray, doers: np.ndarray, authors: np.ndarray) -> tuple[int, int]:
    """The middle parts of all the ramps that fit. Neighbouring years share a knot, for speed."""
    knots = (authors.cumsum() - authors) * KNOTS // authors.sum()
    firsts = np.unique(knots, return_index=True)[1] if len(years) > KNOTS else np.arange(len(years))
    dated, own, everyone = np.add.reduceat([years * authors, doers, authors], firsts, axis=1)
    starts, ends, fits = fit_ramps(times := dated / everyone, own, everyone)
    is_near, tails = fits >= fits.max() - SAME_RAMP, TAIL * (times[ends] - times[starts])
    earliest, latest = (times[starts] + tails)[is_near].min(), (times[ends] - tails)[is_near].max()
    return round(earliest), round(latest)


def date_change(uses: pl.DataFrame, sign: int) -> dict[str, Any]:
    """Of a rise (1) or fall (-1) in the column `has`. An author in a bin weighs one.

    A date that is a range, from `year` to `last_year`, counts as its middle.
    """
    weight = 1 / pl.len().over("bin", "author_id")
    by_year = (
        uses.with_columns(authors=weight, doers=weight * pl.col("has"))
        .group_by(middle=MIDDLE_YEAR)
        .agg(pl.min("year"), pl.sum("authors", "doers"))
    )
    years, firsts, authors, doers = (each.to_numpy() for each in by_year.sort("middle"))
    rising = doers if sign > 0 else authors - doers
    fits = step_fit(rising, authors)
    room = np.minimum(authors.cumsum(), authors.sum() - authors.cumsum())[:-1]
    fits[room < min(FEWEST_BLOCKS, room.max()) - TIE] = -np.inf
    best, near = int(fits.argmax()) + 1, np.flatnonzero(fits >= fits.max() - SAME_DATE)
    # Steps alone would date a slow change to a few years, and ever more sharply with more texts.
    earliest, latest = _span(years, rising, authors)
    return {
        "year": int(max(firsts[best], years[best - 1] + 1)),
        "earliest": min(earliest, int(years[near[0]]) + 1),
        "latest": max(latest, int(years[near[-1] + 1])),
        "share_before": float(doers[:best].sum() / authors[:best].sum()),
        "share_after": float(doers[best:].sum() / authors[best:].sum()),
    }
