"""Varying effects, against generalised least squares with the whole covariance matrix."""

import numpy as np
import polars as pl
import pytest
from scipy.optimize import minimize

from semchange_assets.inference.observations import observe_rows
from semchange_assets.inference.trends import fit_observations

BINS = list("abcd")


def made_up(seed, trend=0.0, fiction=0.0):
    """Authors write in two bins, and fiction grows."""
    rng = np.random.default_rng(seed)
    author = np.arange(60).repeat(2)
    period = author % 3 + np.tile([0, 1], 60)
    genre = np.where(rng.random(120) < 0.1 + 0.8 * period / 3, 0, rng.integers(1, 3, 120))
    value = trend * period / 3 + fiction * (genre == 0) + rng.normal(size=60)[author] + rng.normal(size=120)
    rows = pl.DataFrame({"bin": np.array(BINS)[period], "author": author, "genre": genre, "value": value})
    return rows.with_columns(source=pl.lit(None, pl.String), corpus=pl.lit("one"))


def test_the_bins_means_are_those_of_restricted_maximum_likelihood():
    rows = made_up(0, 1, 3)
    y, bins = rows["value"].to_numpy(), rows["bin"].to_dummies().to_numpy().astype(float)
    alike = [rows[name].to_numpy()[:, None] == rows[name].to_numpy() for name in ("author", "genre")]

    def fit(log_ratios):
        covariance = np.eye(len(y)) + np.tensordot(np.exp(log_ratios), alike, 1)
        precision = np.linalg.inv(covariance)
        information = bins.T @ precision @ bins
        means = np.linalg.solve(information, bins.T @ precision @ y)
        squares = (y - bins @ means) @ precision @ (y - bins @ means)
        spread = np.linalg.slogdet(covariance)[1] + np.linalg.slogdet(information)[1]
        return spread + (len(y) - 4) * np.log(squares), means, information

    _, means, information = fit(minimize(lambda at: fit(at)[0], [0, 0], method="Nelder-Mead").x)
    ours = observe_rows(rows, BINS)
    assert np.linalg.lstsq(ours.exposure, ours.y)[0] == pytest.approx(means, abs=0.01)
    assert ours.exposure.T @ ours.exposure == pytest.approx(information, rel=0.02)


def test_a_change_of_genre_is_no_trend_and_a_trend_is_found():
    def effect(rows):
        fits = fit_observations(observe_rows(rows, BINS), seed=1, draws=200, chains=2)
        return fits.summaries.filter(parameter="total_effect", model="linear").select("lower", "upper").row(0)

    lower, upper = effect(made_up(2, fiction=5))
    assert lower < 0 < upper
    assert effect(made_up(2, fiction=5).with_columns(genre=0))[0] > 1
    assert effect(made_up(2, trend=3, fiction=5)) == pytest.approx((lower + 3, upper + 3), abs=0.3)
