"""The years of a sense's rise or fall."""

import numpy as np
import polars as pl
import pytest
from scipy.optimize import minimize
from scipy.special import expit

from semchange_assets.analyses.usages.method.dating import date_change, fit_ramps


def uses_of(years, has, width=1):
    first = years // width * width
    return pl.DataFrame(
        {
            "year": first,
            "last_year": first + width - 1,
            "bin": years // 50,
            "author_id": np.arange(len(years)),
            "has": has,
        }
    )


def test_ramps_fit_as_a_general_optimiser_does():
    times, authors = np.array([0.0, 4, 5, 9, 15, 16, 30]), np.array([9, 12.5, 7, 10, 14, 8, 11])
    doers = np.array([2, 1.5, 2, 5, 10, 5, 9])
    for start, end, fit in zip(*fit_ramps(times, doers, authors), strict=True):

        def deviance(levels, knots=times[[start, end]]):
            shares = np.interp(times, knots, levels)
            return -2 * (doers @ np.log(shares) + (authors - doers) @ np.log(1 - shares))

        best = minimize(deviance, [0.3, 0.6], bounds=[(1e-6, 1 - 1e-6)] * 2)
        assert fit == pytest.approx(-best.fun, abs=0.01)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(("middle_half", "widest"), [(0.01, 25), (30, 80), (100, 200)])
def test_the_range_holds_the_middle_of_a_quick_or_slow_change(sign, middle_half, widest):
    rng, held, widths = np.random.default_rng(7), [], []
    for _ in range(50):
        years, midpoint = rng.integers(1550, 1950, 600), rng.integers(1700, 1850) + 0.5
        shares = 0.02 + 0.6 * expit(sign * (years - midpoint) * 2 * np.log(3) / middle_half)
        found = date_change(uses_of(years, rng.random(len(years)) < shares), sign)
        held += [
            found["earliest"] - 1 <= midpoint + side * middle_half / 2 <= found["latest"] for side in (-1, 1)
        ]
        widths.append(found["latest"] - found["earliest"])
    assert np.mean(held) >= 0.9
    assert np.mean(widths) <= widest


@pytest.mark.parametrize("width", [10, 50])
@pytest.mark.parametrize("middle_half", [1, 40])
def test_dates_that_are_ranges_do_not_date_a_change_early(width, middle_half):
    rng, held, errors = np.random.default_rng(7), [], []
    for midpoint in range(1690, 1790, 2):
        years = rng.integers(1550, 1950, 600)
        shares = 0.02 + 0.6 * expit((years - midpoint) * 2 * np.log(3) / middle_half)
        found = date_change(uses_of(years, rng.random(len(years)) < shares, width), 1)
        held.append(found["earliest"] <= midpoint <= found["latest"])
        errors.append((found["earliest"] + found["latest"]) / 2 - midpoint)
        assert found["earliest"] <= found["year"] <= found["latest"]
    assert np.mean(held) >= 0.94
    assert abs(np.mean(errors)) < 6


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("has", [[False, True], [True, True], [False, False], [True, False]])
def test_two_years_leave_the_gap_between_them(has):
    found = date_change(uses_of(np.repeat([1700, 1800], 5), np.repeat(has, 5)), 1)
    assert (found["earliest"], found["year"], found["latest"]) == (1701, 1800, 1800)
