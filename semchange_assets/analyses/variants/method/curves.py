"""One variant's course against the others': an S-curve, unless a free curve fits clearly better."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy.special import chdtrc, expit, logit

from semchange_assets.analyses.variants.method.design import MIDDLE, Design, spline
from semchange_assets.analyses.variants.method.posterior import Posterior
from semchange_assets.inference.caveats import MAX_R_HAT, MIN_ESS
from semchange_assets.inference.summaries import INTERVAL, summarise
from semchange_assets.inference.verdicts import NO_EVIDENCE, TOO_LITTLE_DATA

FEWEST_AUTHORS, FEWEST_YEARS, FEWEST_USERS = 5, 3, 2
FREE_ALPHA = 0.01
LEAST_SWING, SURE_SWING = 0.05, 0.99  # a rise or a fall is of so much of the share, in so many draws
FIRST_DRAWS, MOST_DRAWS = 400, 3200  # in each chain
POINTS, EFFECT_DRAWS, Z = 101, 40, 1.959964
EARLY, LATE = logit(0.1), logit(0.9)
RATIOS = ("midpoint", "duration")  # they have no mean where the slope may be near zero
# Texts may crowd towards one end of their ranges, which no data can show. If their density is a line, of any
# slope that keeps it positive, their mean is off the middle by this deviation, in widths of the range.
CROWDING_SD = 1 / (6 * np.sqrt(3))


class Course(NamedTuple):
    verdict: dict[str, Any]
    summaries: pl.DataFrame | None = None
    curves: pl.DataFrame | None = None
    authors: pl.DataFrame | None = None


class Curve:
    def __init__(self, design: Design, knots: np.ndarray) -> None:
        self.knots, self.posterior = knots, Posterior(design.cells, *design.matrix(knots))
        self.is_free = len(knots) > 2
        ends = (knots[0], knots[-1]) if self.is_free else (design.first.min(), design.last.max())
        self.years = np.linspace(ends[0], ends[1], POINTS)
        self.shift_sd = CROWDING_SD * np.average(design.last - design.first, weights=design.weights)

    def shifts(self, positions: np.ndarray, seed: int = 0) -> np.ndarray:
        """For each draw, the years by which texts are later than the middles of their ranges."""
        return np.random.default_rng(seed).normal(0, self.shift_sd, positions.shape[:-1])

    def log_odds(self, positions: np.ndarray) -> np.ndarray:
        """At each of `years`."""
        return positions[..., : len(self.knots)] @ spline(self.knots, self.years).T

    def band(self, positions: np.ndarray) -> pl.DataFrame:
        log_odds = self.log_odds(positions)
        log_odds -= self.shifts(positions)[:, None] * np.gradient(log_odds, self.years, axis=1)
        lower, share, upper = np.quantile(expit(log_odds), [INTERVAL[0], 0.5, INTERVAL[1]], axis=0)
        curve = "free" if self.is_free else "s_curve"
        return pl.DataFrame(
            {"curve": curve, "year": self.years, "share": share, "lower": lower, "upper": upper}
        )

    def swings(self, positions: np.ndarray) -> tuple[bool, bool]:
        """Whether it surely rises somewhere, and whether it surely falls."""
        if not self.is_free:
            rising = (positions[:, 1] > positions[:, 0]).mean()
            return rising >= SURE_SWING, 1 - rising >= SURE_SWING
        shares = expit(self.log_odds(positions[:: -(-len(positions) // 1000)])[:, ::4])
        gains = (shares[:, None, :] - shares[:, :, None])[:, *np.triu_indices(shares.shape[1], 1)]
        rises, falls = (
            ((sign * gains > 0).mean(axis=0) >= SURE_SWING) & (sign * np.median(gains, axis=0) >= LEAST_SWING)
            for sign in (1, -1)
        )
        return bool(rises.any()), bool(falls.any())

    def parameters(self, positions: np.ndarray, design: Design) -> dict[str, np.ndarray]:
        log_odds = self.log_odds(positions)
        slope = (log_odds[..., -1] - log_odds[..., 0]) / np.ptp(self.years)
        if self.is_free:
            rising = log_odds * np.sign(slope.mean())
            early, middle, late = (self._year_of(rising, level) for level in (EARLY, 0, LATE))
        else:
            early, middle, late = (
                self.years[0] + (level - log_odds[..., 0]) / slope for level in (EARLY, 0, LATE)
            )
        # A corpus thins out at its ends, so the first range and the last may be off in opposite ways.
        stretch = np.exp(2 * self.shifts(positions, seed=1) / np.ptp(self.knots))
        timing = {"midpoint": middle + self.shifts(positions), "duration": np.abs(late - early) * stretch}
        return {
            # A free curve says nothing of a year that it may not reach within the texts.
            **{
                name: np.where(np.isnan(own), np.nanmedian(own), own)
                for name, own in timing.items()
                if np.isnan(own).mean() < INTERVAL[0] / 2
            },
            "slope": slope / stretch,
            "author_sd": positions[..., -2] ** 2,
            "year_sd": positions[..., -1] ** 2,
            **{
                term.name: positions[..., len(self.knots) + at] / term.unit
                for at, term in enumerate(design.terms)
            },
        }

    def _year_of(self, rising: np.ndarray, level: float) -> np.ndarray:
        """The start, and all the time that is spent below the level, so that a wobble does no harm."""
        low, high = (each(rising[..., :-1], rising[..., 1:]) for each in (np.minimum, np.maximum))
        below = ((level - low) / (high - low + 1e-12)).clip(0, 1).mean(axis=-1)
        return np.where((below > 0) & (below < 1), self.years[0] + below * np.ptp(self.years), np.nan)


def follow_variant(hits: pl.DataFrame, variant: str, predictors: Sequence[str], seed: int) -> Course:
    """`hits` is as `Design` takes it."""
    verdict: dict[str, Any] = {
        "hits": (hits["variant"] == variant).sum(),
        "authors": hits["author_id"].n_unique(),
    }
    if lacking := next(_lacking(hits, variant), None):
        return Course(verdict | {"shape": TOO_LITTLE_DATA, "reason": lacking})
    design, rng = Design(hits, variant, predictors), np.random.default_rng(seed)
    if confounded := design.confounded():
        verdict["confounded"] = " and ".join(confounded)
    chosen, other = Curve(design, design.knots(2)), Curve(design, design.knots())
    if other.is_free:
        gain = 2 * (other.posterior.log_likelihood - chosen.posterior.log_likelihood)
        verdict["p_free"] = float(chdtrc(len(other.knots) - 2, max(gain, 0)))
        if verdict["p_free"] < FREE_ALPHA:
            chosen, other = other, chosen
    chains, summaries = sample_until_settled(chosen, design, rng)
    positions, slope = (
        chains.reshape(-1, chains.shape[-1]),
        summaries.row(by_predicate=pl.col("parameter") == "slope", named=True),
    )
    rises, falls = chosen.swings(positions)
    if rises and falls:
        verdict["shape"], summaries = "reversal", summaries.filter(~pl.col("parameter").is_in(RATIOS))
    elif rises or falls:
        verdict |= {
            "shape": "uneven" if chosen.is_free else "s_curve",
            "direction": "up" if rises else "down",
        }
    else:
        verdict["shape"] = NO_EVIDENCE
    bands = [chosen.band(positions).with_columns(is_chosen=True)]
    if "p_free" in verdict:
        bands.append(other.band(other.posterior.gaussian(len(positions), rng)).with_columns(is_chosen=False))
    authors = _authors(design, chosen, positions)
    if verdict["shape"] == "s_curve":
        authors = authors.with_columns(years_ahead=pl.col("effect") / slope["mean"])
    return Course(verdict, summaries, pl.concat(bands), authors)


def _lacking(hits: pl.DataFrame, variant: str) -> Iterator[str]:
    if hits["author_id"].n_unique() < FEWEST_AUTHORS:
        yield f"there are fewer than {FEWEST_AUTHORS} authors"
    if hits.select(MIDDLE).n_unique() < FEWEST_YEARS:
        yield f"the hits have fewer than {FEWEST_YEARS} different dates"
    for own, what in (
        (pl.col("variant") == variant, "it"),
        (pl.col("variant") != variant, "another variant"),
    ):
        if hits.filter(own)["author_id"].n_unique() < FEWEST_USERS:
            yield f"fewer than {FEWEST_USERS} authors use {what}"


def sample_until_settled(
    curve: Curve, design: Design, rng: np.random.Generator
) -> tuple[np.ndarray, pl.DataFrame]:
    chains = curve.posterior.sample(FIRST_DRAWS, rng)
    while True:
        parameters = curve.parameters(chains, design)
        medians = {name: np.median(parameters[name]) for name in RATIOS if name in parameters}
        summaries = summarise("", parameters).with_columns(
            mean=pl.col("parameter").replace_strict(medians, default=pl.col("mean"), return_dtype=pl.Float64)
        )
        if not len(summaries.filter(is_unsettled())) or chains.shape[1] >= MOST_DRAWS:
            return chains, summaries.drop("model", "mcse")
        chains = np.concatenate([chains, curve.posterior.sample(chains.shape[1] // 2, rng)], axis=1)


def is_unsettled() -> pl.Expr:
    return (pl.col("r_hat") > MAX_R_HAT) | (pl.col("ess") < MIN_ESS)


def _authors(design: Design, curve: Curve, positions: np.ndarray) -> pl.DataFrame:
    effect, sd = curve.posterior.author_effects(positions[:: len(positions) // EFFECT_DRAWS])
    return (
        design.rows.group_by("author_id", maintain_order=True)
        .agg(pl.sum("hits"), year=pl.col("middle").dot("weight"), share=pl.sum("chosen") / pl.sum("hits"))
        .with_columns(
            effect=effect, lower=effect - Z * sd, upper=effect + Z * sd, years_ahead=pl.lit(None, pl.Float64)
        )
        .rename({"author_id": "author"})
    )


def mirrored(course: Course, hits: int) -> Course:
    """The course of the other of two variants."""
    verdict = course.verdict | {"hits": hits}
    if direction := verdict.get("direction"):
        verdict["direction"] = "down" if direction == "up" else "up"
    if course.summaries is None or course.curves is None or course.authors is None:
        return Course(verdict)
    lower, upper, share = pl.col("lower"), pl.col("upper"), 1 - pl.col("share")
    stays = pl.col("parameter").is_in([*RATIOS, "author_sd", "year_sd"])
    opposites = {"mean": "mean", "lower": "upper", "upper": "lower"}
    return Course(
        verdict,
        course.summaries.with_columns(
            pl.when(stays).then(name).otherwise(-pl.col(other)).alias(name)
            for name, other in opposites.items()
        ),
        course.curves.with_columns(share=share, lower=1 - upper, upper=1 - lower),
        course.authors.with_columns(share=share, effect=-pl.col("effect"), lower=-upper, upper=-lower),
    )


def follow_variants(
    hits: pl.DataFrame, variants: Sequence[str], predictors: Sequence[str], seed: int
) -> dict[str, Course]:
    """Each against all the others."""
    courses: dict[str, Course] = {}
    for variant in variants:
        first = next(iter(courses.values()), None)
        if len(variants) == 2 and first and first.summaries is not None:
            courses[variant] = mirrored(first, len(hits) - first.verdict["hits"])
        else:
            courses[variant] = follow_variant(hits, variant, predictors, seed)
    return courses
