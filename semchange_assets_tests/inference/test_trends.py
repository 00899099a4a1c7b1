import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats

from semchange_assets.inference.trends import CannotFit, fit_trends, to_inference_data

BINS = [f"{year}-{year + 49}" for year in range(1550, 1950, 50)]
PERIOD = np.repeat(np.arange(8), 1000)
NOISE = np.random.default_rng(0).normal(size=len(PERIOD))
SIZE = np.round(40 + 25 * PERIOD + np.random.default_rng(1).normal(0, 5, len(PERIOD)))
SHARES = np.array([0.05, 0.05, 0.1, 0.5, 0.2, 0.05, 0.05])
CLUSTERS = np.round(6 + 4 * np.insert(SHARES.cumsum(), 0, 0)[PERIOD] + 0.02 * (SIZE - SIZE.mean()) + NOISE)


def quick_fit(y, period, size=None, seed=1):
    return fit_trends(y, period, BINS[: period.max() + 1], size, seed=seed, draws=250, chains=2)


def summary(fits, model, parameter):
    return fits.summaries.filter(model=model, parameter=parameter).row(0, named=True)


@pytest.fixture(scope="module")
def fits():
    return fit_trends(CLUSTERS, PERIOD, BINS, SIZE, seed=1)


def test_recovers_a_planted_curve_though_size_follows_time(fits):
    planted = {"intercept": 6, "total_effect": 4, "slope": 4 / 7, "size_slope": 0.02}
    planted |= {"sigma": np.sqrt(1 + 1 / 12)}  # rounding adds a twelfth
    planted |= {f"share[{label}]": share for label, share in zip(BINS[1:], SHARES, strict=True)}
    assert set(fits.summaries.filter(model="mono+s")["parameter"]) == set(planted)
    for parameter, value in planted.items():
        row = summary(fits, "mono+s", parameter)
        assert abs(row["mean"] - value) < min(row["upper"] - row["lower"], 0.3 * value + 0.03), parameter
    assert fits.comparison["model"].to_list() == ["linear", "mono", "linear+s", "mono+s"]
    assert fits.comparison["weight"].to_list() == pytest.approx([0, 0, 0, 1], abs=1e-3)


def test_samples_cleanly(fits):
    assert fits.comparison["divergences"].sum() == 0
    assert fits.summaries["r_hat"].max() < 1.01
    assert fits.notes == []


def test_waic_is_that_of_the_stored_draws(fits):
    posterior = to_inference_data(fits.draws.filter(model="linear+s")).posterior
    intercept, slope, size_slope, sigma = (
        posterior[name].values.ravel() for name in ("intercept", "slope", "size_slope", "sigma")
    )
    waic = 0
    for rows in np.array_split(np.arange(len(PERIOD)), 40):
        mean = intercept + slope * PERIOD[rows, None] + size_slope * (SIZE[rows, None] - SIZE.mean())
        logp = stats.norm.logpdf(CLUSTERS[rows, None], mean, sigma)
        waic -= 2 * (np.log(np.exp(logp).mean(axis=1)) - logp.var(axis=1, ddof=1)).sum()
    assert fits.comparison.filter(model="linear+s")["waic"].item() == pytest.approx(waic)


def test_predictions_follow_the_data(fits):
    mono = fits.predictions.filter(model="mono")
    assert mono["bin"].to_list() == BINS
    assert mono["size"].null_count() == len(BINS)
    assert mono["mean"].to_numpy() == pytest.approx(CLUSTERS.reshape(8, -1).mean(axis=1), abs=0.02)
    half_width = (mono["upper"] - mono["lower"]).to_numpy() / 2
    assert half_width == pytest.approx(1.96 * summary(fits, "mono", "sigma")["mean"], rel=0.05)

    triptych = fits.predictions.filter(model="mono+s", bin=BINS[3])
    assert triptych["size"].to_list() == list(np.percentile(SIZE, triptych["size_percentile"].to_list()))
    rise_per_type = np.diff(triptych["mean"].to_numpy()) / np.diff(triptych["size"].to_numpy())
    assert rise_per_type == pytest.approx([summary(fits, "mono+s", "size_slope")["mean"]] * 2)


def test_draws_survive_parquet_in_any_order(fits, tmp_path):
    mono = fits.draws.filter(model="mono")
    mono.sort("value").write_parquet(tmp_path / "draws.parquet")
    sigma = to_inference_data(pl.read_parquet(tmp_path / "draws.parquet")).posterior["sigma"]
    assert sigma.shape == (4, 1000)
    assert sigma.values[2].tolist() == mono.filter(parameter="sigma", chain=2)["value"].to_list()
    with pytest.raises(ValueError, match="one model"):
        to_inference_data(fits.draws)


@pytest.mark.parametrize("direction", [1, -1])
def test_a_valley_is_fitted_by_its_steeper_side(direction):
    y = direction * np.array([2, 0, -2, -3, -3, -2, 0, 3])[PERIOD] + NOISE
    fits = quick_fit(y[::8], PERIOD[::8])
    effect = summary(fits, "mono", "total_effect")
    assert effect["mean"] == pytest.approx(direction * 4.33, abs=0.3)
    assert effect["r_hat"] < 1.05


def test_a_symmetric_valley_is_not_given_a_direction():
    half = np.array([3, 1, 0, 0])[PERIOD[:4000]] + NOISE[:4000]
    fits = quick_fit(np.concatenate([half, half[::-1]]), PERIOD)
    effect = summary(fits, "mono", "total_effect")
    assert effect["lower"] < 0 < effect["upper"]
    assert effect["r_hat"] > 1.5
    assert any("not monotonic" in note for note in fits.notes)


def test_a_rise_across_an_empty_bin_is_divided_by_the_prior():
    period = np.repeat([0, 2], 200)
    fits = quick_fit(period + NOISE[:400], period)
    share = summary(fits, "mono", f"share[{BINS[1]}]")
    assert (share["lower"], share["upper"]) == pytest.approx((0.025, 0.975), abs=0.02)
    assert any(f"No data in {BINS[1]}" in note for note in fits.notes)


@pytest.mark.parametrize("size", [np.full(20, 7), np.repeat([7, 9], 10)])
def test_two_bins_and_an_uninformative_size(size):
    fits = quick_fit(NOISE[:20], np.repeat([0, 1], 10), size)
    assert fits.comparison["model"].to_list() == ["linear", "mono"]
    assert set(fits.summaries["parameter"]) == {"intercept", "slope", "total_effect", "sigma"}
    assert np.isfinite(fits.summaries.drop("model", "parameter").to_numpy()).all()
    assert any("+s are left out" in note for note in fits.notes)


def test_the_seed_decides_the_draws():
    first, again, other = (quick_fit(NOISE[::100], PERIOD[::100], seed=seed) for seed in (1, 1, 2))
    assert_frame_equal(first.draws, again.draws, check_exact=True)
    assert_frame_equal(first.predictions, again.predictions, check_exact=True)
    assert not first.draws.equals(other.draws)


@pytest.mark.parametrize("unit", [1e-4, 1e4])
def test_units_do_not_matter(unit):
    y, period = CLUSTERS[::100], PERIOD[::100]
    plain, scaled = (summary(quick_fit(y * factor, period), "mono", "slope") for factor in (1, unit))
    assert scaled["mean"] / unit == pytest.approx(plain["mean"], abs=5 * plain["mcse"])


@pytest.mark.parametrize(
    ("y", "period", "size", "reason"),
    [
        ([], [], None, "fewer than two bins"),
        (NOISE[:20], PERIOD[:20], None, "fewer than two bins"),
        (NOISE[:8], np.arange(8), None, "only 8 observations"),
        (np.full(8000, 2), PERIOD, None, "is 2 in every observation"),
        (np.where(PERIOD < 3, 5, 2), PERIOD, None, "exactly from the bin,"),
        (SIZE / 3, PERIOD, SIZE, "exactly from the bin and the number of types"),
    ],
)
def test_degenerate_data_is_refused_with_a_reason(y, period, size, reason):
    with pytest.raises(CannotFit, match=reason):
        fit_trends(y, period, BINS, size, seed=1)


@pytest.mark.parametrize(
    ("y", "period"), [(NOISE[1:], PERIOD), (NOISE, PERIOD + 1), (np.append(NOISE[1:], np.nan), PERIOD)]
)
def test_malformed_arguments_are_refused(y, period):
    with pytest.raises(ValueError, match="must"):
        fit_trends(y, period, BINS, None, seed=1)


@pytest.mark.slow
def test_prints_nothing_where_there_is_no_compiler(tmp_path):
    script = (
        "import numpy as np; from semchange_assets.inference.trends import fit_trends;"
        "fit_trends(np.sin(np.arange(30)), np.arange(30) % 3, 'abc', None, seed=1, draws=50, chains=2)"
    )
    # ArviZ gives its notice once a day, unless it finds an empty cache.
    environment = os.environ | {"PATH": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    result = subprocess.run(
        [sys.executable, "-c", script], env=environment, cwd=Path(__file__).parents[2], capture_output=True
    )
    assert (result.returncode, result.stdout, result.stderr) == (0, b"", b"")
