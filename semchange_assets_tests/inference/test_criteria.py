import json
from dataclasses import astuple

import numpy as np
import polars as pl
import pytest
from scipy import stats

from semchange_assets.inference.criteria import akaike_weights, information_criteria


@pytest.fixture
def log_likelihood():
    """Observations x draws, with one outlier."""
    rng = np.random.default_rng(0)
    y = np.append(rng.normal(size=29), 7)
    return stats.norm.logpdf(y[:, None], rng.normal(0, 0.2, 2000), rng.lognormal(0.2, 0.13, 2000))


def test_waic_matches_the_loo_package(reference_data):
    gold = reference_data / "gold" / "bayes"
    published = json.loads((gold / "published_values.json").read_text())["loo_package_waic"]
    matrix = pl.read_csv(gold / "loo_example_loglik.csv").to_numpy().T
    criteria = information_criteria([matrix], np.ones(len(matrix), dtype=int))
    assert criteria.waic / -2 == pytest.approx(published["elpd_waic"], abs=1e-5)
    assert criteria.waic_se / 2 == pytest.approx(published["se_elpd_waic"], abs=1e-6)
    assert criteria.p_waic == pytest.approx(published["p_waic"], abs=0.05)


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")
def test_criteria_match_arviz(log_likelihood):
    import arviz as az

    n, draws = log_likelihood.shape
    data = az.from_dict(log_likelihood={"y": log_likelihood.T[None]})
    waic = az.waic(data, scale="deviance")
    loo = az.loo(data, scale="deviance", reff=1, pointwise=True)
    criteria = information_criteria([log_likelihood], np.ones(n, dtype=int))

    # ArviZ divides variances by n, where loo and brms divide by n - 1.
    assert criteria.p_waic == pytest.approx(waic.p_waic * draws / (draws - 1))
    assert criteria.waic == pytest.approx(waic.elpd_waic + 2 * waic.p_waic / (draws - 1))
    assert criteria.waic_se == pytest.approx(waic.se * np.sqrt(n / (n - 1)), rel=1e-3)
    assert criteria.looic == pytest.approx(loo.elpd_loo)
    assert criteria.looic_se == pytest.approx(loo.se * np.sqrt(n / (n - 1)))
    assert criteria.max_pareto_k == pytest.approx(float(loo.pareto_k.max()))
    assert criteria.max_pareto_k > 0.7


def test_grouping_and_blocks_change_nothing(log_likelihood):
    counts = np.arange(len(log_likelihood)) % 4 + 1
    plain = information_criteria([log_likelihood.repeat(counts, axis=0)], np.ones(counts.sum(), dtype=int))
    grouped = information_criteria(np.array_split(log_likelihood, 4), counts)
    assert astuple(grouped) == pytest.approx(astuple(plain))


def test_akaike_weights_survive_large_deviances():
    weights = akaike_weights(np.array([30_000, 30_000 + 2 * np.log(3), 90_000]))
    assert weights == pytest.approx([0.75, 0.25, 0])
