"""The variants' model, against lme4, plain integration, and known truths."""

import json

import numpy as np
import polars as pl
import pytest
from scipy.optimize import approx_fprime
from scipy.special import expit
from scipy.stats import binomtest, norm
from sklearn.linear_model import LogisticRegression

from semchange_assets.analyses.variants import fit_variants
from semchange_assets.analyses.variants.method.curves import follow_variant, follow_variants
from semchange_assets.analyses.variants.method.design import Design
from semchange_assets.analyses.variants.method.likelihood import Cells, Likelihood
from semchange_assets.analyses.variants.method.posterior import Posterior
from semchange_assets.inference.shares import shares_with_intervals
from semchange_assets_tests.variants.simulation import (
    MIDPOINT,
    STORED,
    coarsened,
    compared_set,
    s_curve,
    simulate,
)

CELLS = Cells(*map(np.array, ([0, 3, 1, 40, 0, 2], [4, 5, 1, 40, 9, 3], [0, 0, 1, 2, 3, 4], [0, 0, 1, 2, 2])))
FIXED = np.array([-1, 0.5, 0.2, 2, -2, 0])


@pytest.mark.parametrize("deviations", [(0.01, 0.01), (1, 0.5), (2.5, 2)])
def test_the_quadrature_equals_a_fine_grid(deviations):
    grid = np.linspace(-7, 7, 301)
    weights, total = norm.pdf(grid) * (grid[1] - grid[0]), 0
    for author in set(CELLS.author):
        given_author = np.ones(len(grid))
        for text in np.flatnonzero(CELLS.author == author):
            own = CELLS.text == text
            chance = expit(FIXED[own] + deviations[0] * grid[:, None, None] + deviations[1] * grid[:, None])
            given_author *= (
                chance ** CELLS.chosen[own] * (1 - chance) ** (CELLS.hits - CELLS.chosen)[own]
            ).prod(axis=-1) @ weights
        total += np.log(given_author @ weights)
    assert Likelihood(CELLS).integrate(
        FIXED, deviations[0], np.full(5, deviations[1])
    ).log_likelihood == pytest.approx(total, abs=0.03)


def test_the_scores_are_the_derivatives():
    dating = np.random.default_rng(1).normal(0, 0.3, (5, 6))
    posterior, position = Posterior(CELLS, np.eye(6), dating, np.full(6, 4.0)), np.append(FIXED, [1, 0.7])
    slopes = approx_fprime(position, posterior.log_density, 2e-3)
    assert posterior._gradient(position, posterior.integrate(position)) == pytest.approx(slopes, abs=0.04)


@pytest.mark.parametrize("width", [10, 50, 100])
def test_a_range_does_not_count_as_its_first_year(width):
    exact = simulate(6, authors=80, sizes=0.5, last_born=1880)
    known, found = s_curve(exact)["midpoint"], s_curve(coarsened(exact, width))["midpoint"]
    assert found["mean"] == pytest.approx(known["mean"], abs=width / 8)
    assert found["lower"] < MIDPOINT < found["upper"]
    assert found["upper"] - found["lower"] > 0.37 * width  # texts might crowd to one end


def test_a_notebook_gives_a_range_as_text_or_by_its_last_year():
    hits = coarsened(simulate(3, authors=20, sizes=0), 20).rename({"author_id": "author"})
    written = hits.with_columns(year=pl.format("{}-{}", "year", "last_year")).drop("last_year")
    assert fit_variants(written).summaries.equals(fit_variants(hits).summaries)
    with pytest.raises(ValueError, match="holds no year"):
        fit_variants(written.with_columns(year=pl.lit("n.d.")))


@pytest.mark.parametrize(
    ("predictors", "named"),
    [
        (["born"], ["born"]),
        (["age", "period"], ["period"]),
        (["age"], []),
        (["age", "cohort"], ["age", "cohort"]),
    ],
)
def test_predictors_that_give_the_year_are_named(predictors, named):
    year, age = pl.col("year"), pl.col("year") * 37 % 150
    columns = {"born": year - 30, "period": year // 50, "age": age, "cohort": year - age}
    hits = simulate(1).with_columns(columns[name].alias(f"by {at}") for at, name in enumerate(predictors))
    assert Design(hits, "new", predictors).confounded() == named


def test_the_estimates_agree_with_glmer():
    theirs, hits = json.loads(STORED.read_text()), compared_set()
    ours = s_curve(hits, ["form"])
    for name, term, scale in (("slope", "time", 100), ("form: verse, against prose", "by.0verse", 1)):
        estimate, error = theirs[term]
        assert scale * ours[name]["mean"] == pytest.approx(estimate, abs=0.25 * error)
        assert scale * (ours[name]["upper"] - ours[name]["lower"]) == pytest.approx(3.92 * error, rel=0.12)
    assert ours["author_sd"]["mean"] == pytest.approx(theirs["author_id"][0], abs=0.06)
    assert ours["year_sd"]["mean"] == pytest.approx(theirs["author_id:year"][0], abs=0.06)
    verse = hits.group_by("author_id").agg((pl.col("by 0") == "verse").mean())["by 0"].mean()
    midpoint = 1700 - 100 * (theirs["(Intercept)"][0] + verse * theirs["by.0verse"][0]) / theirs["time"][0]
    assert ours["midpoint"]["mean"] == pytest.approx(midpoint, abs=0.5)


def test_an_s_curve_is_dated_and_its_leader_named():
    early = pl.DataFrame(
        {"author_id": "pioneer", "year": [1630, 1635, 1640] * 40, "variant": "new", "by 0": "prose"}
    ).with_columns(last_year="year")
    courses = follow_variants(pl.concat([simulate(1), early]), ["new", "old"], [], 1)
    assert [(own.verdict["shape"], own.verdict["direction"]) for own in courses.values()] == [
        ("s_curve", "up"),
        ("s_curve", "down"),
    ]
    new, old = ({row["parameter"]: row for row in own.summaries.to_dicts()} for own in courses.values())
    assert new["midpoint"]["lower"] < MIDPOINT < new["midpoint"]["upper"]
    assert new["duration"]["lower"] < 2 * np.log(9) / 0.04 < new["duration"]["upper"]
    assert (old["midpoint"], old["slope"]["upper"]) == (new["midpoint"], -new["slope"]["lower"])
    for own in courses.values():
        assert own.authors.sort("years_ahead")["author"][-1] == "pioneer"


@pytest.mark.parametrize(
    ("course", "shape"),
    [
        (lambda year: 2 - ((year - 1700) / 40) ** 2, "reversal"),
        (lambda year: 4 * np.tanh((year - 1680) / 15), "uneven"),
        (lambda year: 0.5, "no_evidence"),
    ],
)
def test_other_courses_are_not_forced_into_an_s(course, shape):
    found = follow_variant(simulate(2, course=course), "new", [], 1)
    assert found.verdict["shape"] == shape
    midpoints = found.summaries.filter(parameter="midpoint")["mean"].to_list()
    assert shape == "no_evidence" or midpoints == pytest.approx([1680] * (shape == "uneven"), abs=6)


def test_one_hit_from_each_author_gives_plain_logistic_regression():
    hits = simulate(5, authors=400, sizes=0).unique("author_id", keep="first", maintain_order=True)
    plain = LogisticRegression(C=1e6, tol=1e-8).fit(
        hits.select(pl.col("year") - 1700), hits["variant"] == "new"
    )
    assert s_curve(hits)["slope"]["mean"] == pytest.approx(plain.coef_[0, 0], rel=0.04)


def test_a_notebook_gets_frames_and_too_few_authors_no_curve():
    hits = (
        simulate(3, authors=30)
        .rename({"author_id": "author", "variant": "kind"})
        .with_row_index("age")
        .with_columns(pl.col("age") % 50)
    )
    fit = fit_variants(hits.to_pandas(), variant="kind", predictors=["age"])
    assert list(fit.shapes["direction"]) == ["up", "down"]
    assert (
        fit.summaries.set_index("parameter")["mean"]["age"].abs() < 0.02
    ).all()  # by the year, as a number
    few = fit_variants(hits.filter(pl.col("author") < "author 12"), variant="kind")
    assert (set(few.shapes["shape"]), len(few.summaries)) == ({"too_little_data"}, 0)


@pytest.mark.parametrize("each", [1, 3])
def test_a_shares_interval_is_wilsons_on_authors_who_never_vary(each):
    rows = pl.DataFrame(
        {"bin": "b", "author_id": np.arange(20).repeat(each), "kind": np.repeat(["a"] * 15 + ["b"] * 5, each)}
    )
    row = shares_with_intervals(rows, "kind", ["bin"]).row(1, named=True)
    assert (row["share"], row["authors"]) == (0.25, 20)
    assert (row["lower"], row["upper"]) == pytest.approx(binomtest(5, 20).proportion_ci(method="wilson"))


def test_a_shares_interval_covers_with_unequal_authors():
    rng, parts = np.random.default_rng(1), []
    for trial in range(300):
        sizes = 1 + rng.lognormal(2, 1.2, 15).astype(int)
        has = rng.random(sizes.sum()) < rng.beta(2, 4, 15).repeat(sizes)
        parts.append(pl.DataFrame({"bin": trial, "author_id": np.arange(15).repeat(sizes), "has": has}))
    found = shares_with_intervals(pl.concat(parts), "has", ["bin"]).filter("has")
    assert 0.93 <= ((found["lower"] < 1 / 3) & (found["upper"] > 1 / 3)).mean() < 1
