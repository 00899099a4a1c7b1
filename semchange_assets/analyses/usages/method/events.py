"""A sense's rise or fall: proposed on half of the authors, and tested on the others."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from semchange_assets.analyses.usages.method.dating import FEWEST_BLOCKS, date_change
from semchange_assets.analyses.usages.method.induction import join_groups
from semchange_assets.analyses.usages.method.ordinary import Ordinary
from semchange_assets.inference.blocks import Blocks, group_bins, make_blocks
from semchange_assets.inference.exact_tests import step_fit
from semchange_assets.inference.lots import lots
from semchange_assets.inference.permutation import permutation_test
from semchange_assets.inference.significance import ALPHA, benjamini_hochberg
from semchange_assets.vectors.geometry import unit
from semchange_assets.vectors.ordinary import centres_of, numbered

RISES = ("novel_unrelated", "novel_related", "broadening")
ABSENT = 0.05  # a share that misread uses could make up
LEAST_ODDS_RATIO, LEAST_OVERLAP = 4, 1 / 3
RELATED = 0.75  # the cosine of two senses' centres
WIDEST_DATE = 0.5  # of the years that the uses span
BY_GENRE = "it cannot be told from a change of genre"


class Halves(NamedTuple):
    is_held_out: np.ndarray
    senses: np.ndarray  # each use's, when the groups are joined by the other half alone

    @classmethod
    def of(
        cls,
        uses: pl.DataFrame,
        vectors: np.ndarray,
        groups: np.ndarray,
        families: np.ndarray,
        variety: float,
        seed: int,
    ) -> "Halves":
        is_seen = (
            uses.select(lots(seed, pl.lit("half"), "author_id").rank("dense") % 2 == 1).to_series().to_numpy()
        )
        count, periods = uses["group"].n_unique(), numbered(uses["bin"])[is_seen]
        senses = join_groups(
            vectors[is_seen], groups[is_seen], families, periods, variety, len(families), count
        )
        return cls(~is_seen, senses[groups])

    def like(self, is_own: np.ndarray) -> np.ndarray | None:
        """The uses of its senses that lie largely within the given one, if they make up enough of it."""
        inside = np.bincount(self.senses, is_own) / np.bincount(self.senses).clip(1)
        found = (inside >= LEAST_OVERLAP)[self.senses]
        return found if found[is_own].mean() >= LEAST_OVERLAP else None


def find_events(
    uses: pl.DataFrame, vectors: np.ndarray, halves: Halves, ordinary: Ordinary, permutations: int, seed: int
) -> Iterator[dict[str, Any]]:
    """One for each `sense`."""
    labels = uses["sense"].to_numpy() - 1
    centres = centres_of(vectors, labels)
    dated, periods = group_bins(uses.select("bin", "author_id", "genre", size=1))
    dated, blocks = make_blocks(dated, "size")
    whose = dated["block"].to_numpy()
    is_tested = np.bincount(whose, halves.is_held_out) > 0
    for sense in range(len(centres)):
        is_own = labels == sense
        event: dict[str, Any] = {"sense": sense + 1, "kind": "existing", "year": uses["year"].min()}
        if len(centres) == 1:
            yield event | {"reason": "it is the only sense"}
            continue
        if (alike := halves.like(is_own)) is None:
            yield event | {"reason": "half of the authors alone do not show the sense"}
            continue
        shares = np.bincount(whose, alike) / np.bincount(whose)
        if not (proposal := _propose(blocks["period"].to_numpy()[~is_tested], shares[~is_tested])):
            yield event | {"reason": "there are too few authors for a test"}
            continue
        cut, sign = proposal
        sided = blocks.with_columns(period=(pl.col("period") >= cut).cast(pl.Int64))
        p_value = _test(sided.filter(is_tested), sign * shares[is_tested], False, permutations, seed)
        within = (
            _test(sided, sign * shares, True, permutations, seed) if blocks["genre"].n_unique() > 1 else None
        )
        step = date_change(uses.with_columns(has=is_own), sign)
        if sign * (step["share_after"] - step["share_before"]) <= 0:
            yield event | {"reason": "the difference could be chance"}
            continue
        # Uses were assigned by their bins, which draws a step to a bin's edge. The groups know no bins.
        blind = date_change(uses.with_columns(has=alike), sign)
        event |= step | {
            name: wider(step[name], blind[name]) for name, wider in (("earliest", min), ("latest", max))
        }
        apart = centres[sense] - vectors[~is_own].mean(axis=0)
        nearest = np.sort(unit(centres) @ unit(centres[sense]))[-2]
        yield event | {
            "kind": _kind(event["share_before"], event["share_after"], sign, nearest),
            "is_dated": event["latest"] - event["earliest"] <= WIDEST_DATE * np.ptp(uses["year"].to_numpy()),
            "p_value": p_value,
            "within_genre": "untestable" if within is None else "holds" if within <= ALPHA else "fails",
            # What this sense's rise or fall alone adds to the word's shift.
            "shift": float((event["share_after"] - event["share_before"]) ** 2 * (apart @ apart) / 2),
            "ordinary_shift": ordinary.shift(periods["bin"][cut]),
            "reason": "there are too few authors for a test" if p_value is None else None,
        }


def _propose(periods: np.ndarray, shares: np.ndarray) -> tuple[int, int] | None:
    """The first period after the likeliest step, and whether the step is up (1) or down (-1)."""
    present, places, authors = np.unique(periods, return_inverse=True, return_counts=True)
    has_room = np.minimum(authors.cumsum(), authors.sum() - authors.cumsum())[:-1] >= FEWEST_BLOCKS
    if not has_room.any():
        return None
    doers = np.bincount(places, shares)
    fits = np.where(has_room, [step_fit(doers, authors), step_fit(authors - doers, authors)], -np.inf)
    falls, cut = np.unravel_index(fits.argmax(), fits.shape)
    return int(present[cut + 1]), -1 if falls else 1


def _test(
    blocks: pl.DataFrame, values: np.ndarray, within_genre: bool, permutations: int, seed: int
) -> float | None:
    """How often shuffled dates give period 1 as much of the values."""
    if (sided := Blocks.of(blocks, within_genre)).lacking():
        return None
    rng = np.random.default_rng([seed, within_genre])
    return permutation_test(lambda is_later: is_later @ values[:, None], sided, permutations, rng).p_value


def _kind(before: float, after: float, sign: int, nearest: float) -> str:
    if sign < 0:
        return "lost" if after <= ABSENT else "narrowing"
    return "broadening" if before > ABSENT else "novel_related" if nearest >= RELATED else "novel_unrelated"


def with_confirmation(events: pl.DataFrame) -> pl.DataFrame:
    """Of the events of all the words."""
    high, low = (each("share_before", "share_after") for each in (pl.max_horizontal, pl.min_horizontal))
    reason = (
        pl.when(pl.col("p_value").is_null())
        .then("reason")
        .when(pl.col("p_adjusted") > ALPHA)
        .then(pl.lit("the difference could be chance"))
        .when(high * (1 - low) < LEAST_ODDS_RATIO * low * (1 - high))
        .then(pl.lit("its share has only grown or shrunk somewhat"))
        .when(pl.col("shift") <= pl.col("ordinary_shift"))
        .then(pl.lit("ordinary words move as much"))
        .when(pl.col("within_genre") == "fails")
        .then(pl.lit(BY_GENRE))
    )
    adjusted = events.with_columns(p_adjusted=benjamini_hochberg(events["p_value"]))
    return adjusted.with_columns(reason=reason, confirmed=reason.is_null())
