"""The model of sufficient statistics against the plain one, with a row for each observation."""

import numpy as np
import pytest
from scipy import optimize, stats

from semchange_assets.inference.design import make_design
from semchange_assets.inference.model import draw_coefficients, from_positions, log_density, to_position
from semchange_assets.inference.observations import independent
from semchange_assets.inference.priors import Priors

PRIORS = Priors(level_mean=1, level_sd=0.7, slope_sd=0.2, size_slope_sd=0.05, sigma_scale=2)
PERIOD = np.repeat([0, 1, 3, 4, 5], [4, 9, 3, 8, 6])  # the third bin is empty
SIZE = 20 + 5 * PERIOD + np.random.default_rng(0).normal(0, 3, len(PERIOD))
Y = 0.1 * SIZE + np.random.default_rng(1).normal(size=len(PERIOD))
PRIOR_MEAN = np.array([PRIORS.level_mean, 0, 0])
PRIOR_COVARIANCE = np.diag([PRIORS.level_sd, 5 * PRIORS.slope_sd, PRIORS.size_slope_sd]) ** 2

every_form = pytest.mark.parametrize(
    ("monotonic", "size"), [(False, None), (True, None), (False, SIZE), (True, SIZE)]
)


def plain_predictors(shares, monotonic, size):
    time = np.insert(shares.cumsum(), [0, 1], [0, np.nan])[PERIOD] if monotonic else PERIOD / 5
    size = np.zeros(len(Y)) if size is None else size
    return np.column_stack([np.ones(len(Y)), time - time.mean(), size - size.mean()])


def plain_log_density(position, monotonic, size):
    sigma, shares = from_positions(position)
    x = plain_predictors(shares, monotonic, size)
    covariance = x @ PRIOR_COVARIANCE @ x.T + sigma**2 * np.eye(len(Y))
    logp = stats.multivariate_normal.logpdf(Y, x @ PRIOR_MEAN, covariance)
    logp += stats.t.logpdf(sigma, 3, scale=PRIORS.sigma_scale) + np.log(sigma)
    if monotonic:
        jacobian = optimize.approx_fprime(position, lambda point: from_positions(point)[1][:-1])[:, 1:]
        logp += stats.dirichlet.logpdf(shares, [1, 2, 1, 1]) + np.linalg.slogdet(jacobian).logabsdet
    return logp


@every_form
def test_log_density_is_the_plain_one_up_to_a_constant(monotonic, size):
    design = make_design(
        independent(Y, PERIOD, range(PERIOD.max() + 1), size), monotonic=monotonic, with_size=True
    )
    positions = np.random.default_rng(2).normal(size=(6, len(design.step_widths)))
    with log_density(design, PRIORS) as density:
        gaps = [density(point)[0] - plain_log_density(point, monotonic, size) for point in positions]
        slopes = optimize.approx_fprime(positions[0], lambda point: density(point)[0])
        assert density(positions[0])[1] == pytest.approx(slopes, abs=1e-4)
    assert np.ptp(gaps) < 1e-4


@every_form
def test_coefficients_follow_the_plain_conditional_posterior(monotonic, size):
    design = make_design(
        independent(Y, PERIOD, range(PERIOD.max() + 1), size), monotonic=monotonic, with_size=True
    )
    sigma, shares, count = 1.3, np.array([0.1, 0.5, 0.15, 0.25] if monotonic else [1.0]), 200_000
    x = plain_predictors(shares, monotonic, size)
    prior_precision = np.linalg.inv(PRIOR_COVARIANCE)
    covariance = np.linalg.inv(x.T @ x / sigma**2 + prior_precision)
    mean = covariance @ (x.T @ Y / sigma**2 + prior_precision @ PRIOR_MEAN)

    rng = np.random.default_rng(3)
    drawn = draw_coefficients(design, PRIORS, np.full(count, sigma), np.tile(shares, (count, 1)), rng)
    used = 2 if size is None else 3
    whitened = np.linalg.solve(np.linalg.cholesky(covariance), np.array(drawn) - mean[:, None])[:used]
    assert whitened.mean(axis=1) == pytest.approx(np.zeros(used), abs=0.01)
    assert np.cov(whitened) == pytest.approx(np.eye(used), abs=0.015)


def test_positions_round_trip():
    sigma, shares = from_positions(to_position(2.0, np.array([0.2, 0.7, 0.1])))
    assert [sigma, *shares] == pytest.approx([2.0, 0.2, 0.7, 0.1])
