"""Ordinary frames, and the verdicts that rest on them."""

import json
import random

import numpy as np
import polars as pl
import pytest

from semchange_assets.analyses.constructions.method.standing import standing, with_verdict
from semchange_assets.analyses.constructions.wording import _judgement
from semchange_assets.cli.findings import print_findings
from semchange_assets.registry import load_project
from semchange_assets_tests.small_project import FEELING, HARM, build, rows

PLACES = [
    "door",
    "window",
    "table",
    "bridge",
    "river",
    "garden",
    "market",
    "church",
    "castle",
    "harbour",
    "mill",
    "tower",
    "gate",
    "forest",
    "meadow",
    "village",
    "kitchen",
    "stable",
    "chapel",
    "tavern",
    "cottage",
    "fountain",
    "prison",
    "school",
    "shore",
    "valley",
    "road",
    "lake",
    "station",
    "theatre",
]
WORK = ["worked", "walked", "waited", "laboured", "rested", "marched"]


def frames_of(rng, measures):
    return pl.DataFrame(
        [(f"frame {at}", f"m{each}", rng.normal()) for at in range(99) for each in range(measures)],
        ["phrase", "measure", "movement"],
        orient="row",
    )


@pytest.mark.parametrize("measures", [1, 7])
def test_more_measures_bring_no_more_false_alarms(measures):
    rng, alarms = np.random.default_rng(measures), 0
    for _ in range(150):
        placed = standing({f"m{each}": rng.normal() for each in range(measures)}, frames_of(rng, measures))
        alarms += placed.filter(pl.col("phrase").is_null())["percentile"].max() >= 90
    assert 7 <= alarms <= 24


def test_a_verdict_needs_chance_frames_and_controls():
    frames, beyond = frames_of(np.random.default_rng(0), 1), {"measure": "m0", "verdict": "beyond_chance"}
    failed = [{"measure": "m0", "control": "without_top_collocate", "outcome": "fails", "collocate": "put"}]

    def judged(movement, frames=frames, controls=(), test=beyond):
        row = with_verdict(test, controls, standing({"m0": movement}, frames))
        return row["verdict"], row.get("reason")

    assert judged(5.0) == judged(-5.0) == ("changed", None)
    assert judged(0.5)[0] == "drift"
    assert judged(5.0, controls=failed) == ("drift", "it does not hold without 'put'")
    assert judged(5.0, frames[:19])[0] == "beyond_chance"
    assert judged(5.0, test=beyond | {"verdict": "no_evidence"}) == ("no_evidence", None)
    assert judged(0.01, frames.with_columns(pl.col("movement") - 9))[0] == "changed"
    assert judged(-0.01, frames.with_columns(pl.col("movement") - 9))[0] == "drift"


@pytest.mark.parametrize("movement", [1.5, -1.5])
def test_a_printed_share_of_frames_is_the_share_that_it_names(movement):
    frames = frames_of(np.random.default_rng(0), 7).with_columns(hits=30)
    standings = standing({f"m{each}": movement for each in range(7)}, frames)
    test = with_verdict({"measure": "m0", "verdict": "beyond_chance", "direction": "up"}, [], standings)
    behind = (frames.filter(measure="m0")["movement"] / movement < 1).sum()
    unusual = standings.drop_nulls("phrase").group_by("phrase").agg(pl.max("score"))["score"]
    unusual = (unusual >= standings.filter(pl.col("phrase").is_null(), measure="m0")["score"][0]).sum()
    assert behind > 85 > test["percentile"]
    reason, share = _judgement(test, frames)
    assert f"further than {int(100 * behind / 99)}% of 99 ordinary frames" in share
    assert f"but {unusual} of 99 ordinary frames stand out as much" in reason


def text(year, rng):
    """Everywhere people come to work, and only at the door do they come to feel."""
    sentences = [f"The widow {verb} the man with a cruel knife." for verb in HARM]
    sentences += [f"The story {verb} her happy heart." for verb in FEELING]
    sentences += [f"All day they {verb} hard and long." for verb in WORK]
    for place in PLACES:
        for _ in range(rng.randint(1, 4)):
            later = FEELING if place == "door" else WORK if rng.random() < 0.4 else HARM
            sentences.append(f"They {rng.choice(later if year >= 1800 else HARM)} them at the {place}.")
    rng.shuffle(sentences)
    return "\n\n".join(sentences)


@pytest.mark.slow
def test_only_what_outdoes_the_common_drift_has_changed(tmp_path, capsys):
    rng = random.Random(1)
    texts = (
        {
            "id": year,
            "year": year,
            "author": f"Author{year}",
            "source": "AB"[year % 2],
            "text": text(year, rng),
        }
        for year in range(1700, 1900, 3)
    )
    (tmp_path / "texts.jsonl").write_text("\n".join(map(json.dumps, texts)))
    (tmp_path / "semchange.toml").write_text(
        'workers = 1\n[bins]\nstart = 1700\nend = 1899\nwidth = 50\n[corpora.tales]\npath = "texts.jsonl"\n'
        "[cleaning]\ndrop_duplicates = false\n[vectors]\ndimensions = 8\n"
        + "".join(
            f'[constructions.{place}]\nphrase = "at the {place}"\ncollocate = "VERB"\nposterior_draws = 100\n'
            for place in ("door", "mill")
        )
    )
    build(tmp_path, "change_tests")
    assert rows(tmp_path, "select study, verdict from change_tests where measure = 'shift' order by 1") == [
        ("door", "changed"),
        ("mill", "drift"),
    ]
    frames = {
        phrase for (phrase,) in rows(tmp_path, "select phrase from ordinary_frames where study = 'door'")
    }
    assert len(frames) >= 25
    assert frames <= {f"at the {place}" for place in PLACES[1:]}
    shared = tmp_path.glob("data/store/*.ordinary_frames/all/*/frame_movements.parquet")
    assert len({path.parent.name for path in shared}) == 1

    build(tmp_path, "door")
    print_findings(load_project(tmp_path), ["door"])
    said = " ".join(capsys.readouterr().out.split())
    assert f"% of {len(frames)} ordinary frames such as 'at the " in said
    assert "It holds within sources" in said
