"""Where a construction stands among ordinary frames, and the verdicts that follow."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

import polars as pl

from semchange_assets.analyses.constructions.method.change import Row
from semchange_assets.analyses.constructions.method.evidence import Evidence
from semchange_assets.inference.verdicts import BEYOND_CHANCE, judge
from semchange_assets.inference.yardstick import AMONG_FRAMES, percentile
from semchange_assets.project.errors import SemchangeError

FEWEST_FRAMES = 20
QUARTILE = 0.6745  # in standard deviations

_ORDINARY = "{as_unusual} of {all_frames} ordinary frames stand out as much, in this measure or another"
_FAILURES = {
    "within_genre": "it does not hold within genres",
    "within_source": "it does not hold within sources",
    "within_corpus": "it does not hold within corpora",
    "without_top_collocate": "it does not hold without '{collocate}'",
}


def movements(evidence: Evidence) -> Iterator[tuple[str, float]]:
    for name in evidence.names:
        with suppress(SemchangeError):  # a fault in the user's measure is reported by the study's own test
            if not evidence.lacking(name):
                yield name, evidence.measure(name).movement()


def standing(study: Mapping[str, float], frames: pl.DataFrame) -> pl.DataFrame:
    """`phrase`, `measure`, `movement`, `score` and `percentile`; the study's rows have no `phrase`.

    A score is a movement's distance from the frames' median, in their robust standard deviations. Its
    percentile is among the frames' highest scores, so that more measures bring no more false alarms.
    """
    own = pl.DataFrame(list(study.items()), {"measure": pl.String, "movement": pl.Float64}, orient="row")
    frames = frames.join(own, on="measure", how="semi").filter(pl.len().over("measure") >= FEWEST_FRAMES)
    movement = pl.col("movement")
    quartiles = {"low": 0.25, "middle": 0.5, "high": 0.75}
    usual = frames.group_by("measure").agg(
        least=movement.std() / 4,  # for a measure in which most frames do not move at all
        **{name: movement.quantile(at, "linear") for name, at in quartiles.items()},
    )
    rows = pl.concat([own, frames], how="diagonal").join(usual, on="measure").sort("phrase", "measure")
    # Each side has its own spread. Standing still while the others move is no change.
    side = pl.when(movement > pl.col("middle")).then("high").otherwise("low") - pl.col("middle")
    spread = pl.max_horizontal(side.abs() / QUARTILE, "least") + 1e-9
    beyond = (movement - pl.col("middle")) * movement.sign() / spread
    rows = rows.with_columns(score=beyond.clip(0).round(9))
    highest = rows.drop_nulls("phrase").group_by("phrase").agg(pl.max("score"))["score"].to_numpy()
    return rows.drop("least", *quartiles).with_columns(
        percentile=percentile(rows["score"].to_numpy(), highest)
    )


def with_verdict(test: Row, controls: Sequence[Row], standings: pl.DataFrame) -> Row:
    """A row of `change_tests`, judged against its controls and the frames."""
    place = _place(test["measure"], standings)
    if test["verdict"] != BEYOND_CHANCE:
        return test | place
    failed = (row for row in controls if row["measure"] == test["measure"] and row["outcome"] == "fails")
    reasons = [_FAILURES[row["control"]].format_map(row) for row in failed]
    if place and place["percentile"] < AMONG_FRAMES:
        reasons.insert(0, _ORDINARY.format_map(place))
    if not reasons and not place:
        return test | {"reason": f"there are not {FEWEST_FRAMES} ordinary frames to compare it with"}
    return (
        test | place | {"verdict": judge(True, is_unusual=not reasons), "reason": "; ".join(reasons) or None}
    )


def _place(measure: str, standings: pl.DataFrame) -> Row:
    """Among the frames in this measure, and among their most extreme measures."""
    for own in standings.filter(pl.col("phrase").is_null(), measure=measure).to_dicts():
        frames, sign = standings.drop_nulls("phrase"), -1 if own["movement"] < 0 else 1
        others = frames.filter(measure=measure)["movement"]
        return {
            "percentile": own["percentile"],
            "frames": len(others),
            "frames_behind": (sign * others < sign * own["movement"]).sum(),
            "all_frames": frames["phrase"].n_unique(),
            "as_unusual": frames.filter(pl.col("score") >= own["score"])["phrase"].n_unique(),
        }
    return {}
