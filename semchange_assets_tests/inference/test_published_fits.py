"""The models against fits that brms published."""

import json

import polars as pl
import pytest

from semchange_assets.inference.trends import Priors, fit_trends


@pytest.fixture(scope="module")
def gold(reference_data):
    return reference_data / "gold" / "bayes"


@pytest.fixture(scope="module")
def published(gold):
    return json.loads((gold / "published_values.json").read_text())


def estimate(fits, model, parameter):
    row = fits.summaries.filter(model=model, parameter=parameter)
    return row.select("mean", "lower", "upper").row(0)


@pytest.fixture(scope="module")
def pain_fits(gold):
    data = pl.read_csv(gold / "cwp.csv")
    y = data["phcs"].to_numpy()
    # The slope's prior is the published one; the others stand in for brms's wide defaults.
    priors = Priors(level_mean=y.mean(), level_sd=10, slope_sd=2.5, size_slope_sd=1, sigma_scale=10)
    return fit_trends(y, data["d455"].to_numpy(), list("01234"), None, seed=1, draws=2000, priors=priors)


def test_monotonic_fit_matches_brms(pain_fits, published):
    brms = published["cwp_gaussian_mo"]
    # With 60,000 draws the upper limit is 0.10 from brms's, and these 8,000 add an error of about 0.03.
    assert estimate(pain_fits, "mono", "intercept") == pytest.approx(brms["intercept"], abs=0.18)
    assert estimate(pain_fits, "mono", "slope") == pytest.approx(brms["slope"], abs=0.06)
    for level, share in enumerate(brms["simo"], start=1):
        assert estimate(pain_fits, "mono", f"share[{level}]") == pytest.approx(share, abs=0.025)


def test_looic_matches_brms(pain_fits, published):
    brms = published["cwp_gaussian_mo"]["loo"]
    expected = {"linear": brms["linear"]["looic"], "mono": brms["mo"]["looic"]}
    assert dict(pain_fits.comparison.select("model", "looic").rows()) == pytest.approx(expected, abs=0.4)


def test_linear_fit_and_waic_match_brms(gold, published):
    brms = published["cars_waic"]
    speed, distance = pl.read_csv(gold / "cars.csv").to_numpy().T
    bins = [str(value) for value in range(speed.min(), speed.max() + 1)]
    # A very wide prior on sigma equals the published Uniform(0, 30), since no draw comes near 30.
    priors = Priors(level_mean=0, level_sd=100, slope_sd=10, size_slope_sd=1, sigma_scale=1e4)
    fits = fit_trends(distance, speed - speed.min(), bins, None, seed=1, priors=priors)

    slope = estimate(fits, "linear", "slope")[0]
    at_no_speed = estimate(fits, "linear", "intercept")[0] - slope * speed.min()
    assert slope == pytest.approx(brms["speed"], abs=0.04)
    assert at_no_speed == pytest.approx(brms["intercept"], abs=0.6)
    assert estimate(fits, "linear", "sigma")[0] == pytest.approx(brms["sigma"], abs=0.2)
    row = fits.comparison.filter(model="linear").row(0, named=True)
    assert row["waic"] == pytest.approx(brms["waic"], abs=0.5)
    assert row["waic_se"] == pytest.approx(brms["waic_se"], abs=0.5)
    assert row["p_waic"] == pytest.approx(brms["p_waic"], abs=0.3)
