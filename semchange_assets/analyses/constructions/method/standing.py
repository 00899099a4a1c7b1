"""Where a construction stands among ordinary frames, in each measure and overall."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from math import sqrt

import polars as pl

from semchange_assets.analyses.constructions.method.change import Row
from semchange_assets.analyses.constructions.method.evidence import Evidence
from semchange_assets.analyses.constructions.method.measures import OVERALL, SCORED
from semchange_assets.inference.yardstick import spread_of
from semchange_assets.project.errors import SemchangeError

FEWEST_FRAMES = 20


def movements(evidence: Evidence) -> Iterator[tuple[str, float]]:
    for name in evidence.names:
        with suppress(SemchangeError):  # a fault in the user's measure is reported by the study's own test
            if not evidence.lacking(name):
                yield name, evidence.measure(name).movement()


def standing(study: Mapping[str, float], frames: pl.DataFrame) -> pl.DataFrame:
    """`phrase`, `measure`, `movement` and `score`; the study's rows have no `phrase`.

    A score is (movement - the frames' median) / their standard deviation as the quartiles give it, so the
    frames that really changed hardly bear on it. The overall score is the sum of those in SCORED, over √2.
    """
    own = pl.DataFrame(list(study.items()), {"measure": pl.String, "movement": pl.Float64}, orient="row")
    frames = frames.join(own, on="measure", how="semi").filter(pl.len().over("measure") >= FEWEST_FRAMES)
    movement = pl.col("movement")
    usual = frames.group_by("measure").agg(median=movement.median(), spread=spread_of(movement))
    rows = (
        pl.concat([own, frames], how="diagonal")
        .join(usual, on="measure")
        .select("phrase", "measure", "movement", score=((movement - pl.col("median")) / pl.col("spread")))
    )
    parts = rows.filter(pl.col("measure").is_in(SCORED)).sort("measure")
    overall = (
        parts.filter(pl.len().over("phrase") == pl.col("measure").n_unique())
        .group_by("phrase")
        .agg(measure=pl.lit(OVERALL), score=pl.sum("score") / sqrt(len(SCORED)))
    )
    return pl.concat([rows, overall], how="diagonal").sort("phrase", "measure")


def place(measure: str, standings: pl.DataFrame) -> Row:
    """The columns of `change_tests` that set one measure among the frames; none if those are too few."""
    rows = standings.filter(measure=measure)
    for own in rows.filter(pl.col("phrase").is_null()).to_dicts():
        frames = rows.drop_nulls("phrase")
        sign, by = (1, "score") if measure == OVERALL else (-1 if own["movement"] < 0 else 1, "movement")
        behind = (sign * frames[by] < sign * own[by]).sum()
        return {
            "usual_movement": frames["movement"].median(),
            "score": own["score"],
            "frames": len(frames),
            "frames_behind": behind,
            "percentile": 100 * behind / len(frames) if len(frames) else None,
        }
    return {}
