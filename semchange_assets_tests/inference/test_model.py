"""The model of sufficient statistics against the plain one, with a row for each observation."""

import numpy as np
import pytest
from scipy import optimize, stats

from semchange_assets.inference.design import least_squares, make_design
from semchange_assets.inference.model import from_positions, log_density, to_position
from semchange_assets.inference.observations import independent
from semchange_assets.inference.priors import Priors

PRIORS = Priors(level_mean=1, level_sd=0.7, slope_sd=0.2, size_slope_sd=0.05, sigma_scale=2)
PERIOD = np.repeat([0, 1, 3, 4, 5], [4, 9, 3, 8, 6])  # the third bin is empty
SIZE = 20 + 5 * PERIOD + np.random.default_rng(0).normal(0, 3, len(PERIOD))
Y = 0.1 * SIZE + np.random.default_rng(1).normal(size=len(PERIOD))


def design_of(monotonic, size):
    return make_design(independent(Y, PERIOD, range(6), size), monotonic=monotonic, with_size=True)


def plain_log_density(position, monotonic, size):
    level, total_effect, size_slope, sigma, shares = from_positions(position)
    time = np.insert(shares.cumsum(), [0, 1], [0, np.nan])[PERIOD] if monotonic else PERIOD / 5
    expected = level + total_effect * (time - time.mean())
    if size is not None:
        size_slope = size_slope - total_effect * stats.linregress(size, time).slope
        expected += size_slope * (size - size.mean())
    logp = stats.norm.logpdf(Y, expected, sigma).sum()
    logp += stats.norm.logpdf([level, total_effect, size_slope], [1, 0, 0], [0.7, 5 * 0.2, 0.05]).sum()
    logp += stats.t.logpdf(sigma, 3, scale=2) + np.log(sigma)
    if monotonic:
        jacobian = optimize.approx_fprime(position, lambda point: from_positions(point).shares[:-1])[:, 4:]
        logp += stats.dirichlet.logpdf(shares, [1, 2, 1, 1]) + np.linalg.slogdet(jacobian).logabsdet
    return logp


@pytest.mark.parametrize("size", [None, SIZE])
@pytest.mark.parametrize("monotonic", [False, True])
def test_log_density_is_the_plain_one_up_to_a_constant(monotonic, size):
    density = log_density(design_of(monotonic, size), PRIORS)
    positions = np.random.default_rng(2).normal(0, 0.5, size=(6, 7 if monotonic else 4))
    gaps = [density(point)[0] - plain_log_density(point, monotonic, size) for point in positions]
    assert np.ptp(gaps) < 1e-4
    slopes = optimize.approx_fprime(positions[0], lambda point: density(point)[0])
    assert density(positions[0])[1] == pytest.approx(slopes, rel=1e-4, abs=1e-4)


@pytest.mark.parametrize("direction", [1, -1])
def test_least_squares_are_those_of_the_rows(direction):
    steps = direction * (PERIOD[:, None] >= [1, 3, 4, 5])
    columns = np.column_stack([np.ones(len(Y)), SIZE, steps])
    plain = optimize.lsq_linear(columns, Y, ([-np.inf] * 2 + [0] * 4, np.inf), method="bvls")
    fit = least_squares(design_of(True, SIZE), direction)
    assert fit.step_heights == pytest.approx(plain.x[2:])
    assert fit.residual_squares == pytest.approx(2 * plain.cost)


def test_positions_round_trip():
    position = np.random.default_rng(3).normal(size=7)
    assert to_position(from_positions(position)) == pytest.approx(position)
